import { useMemo } from "preact/hooks";
import { percent, plural } from "../../output/numbers";
import type { PageData } from "../data";
import { linkTo, placeOf, VerdictBadge } from "./parts";

/** The summary: what to do first, races, the loops with the most work, and what blocks the most work. */
export function Overview({ data }: { data: PageData }) {
  const { loops, files, races, hot, blockers, errors } = data;
  const first = data.headline.loop;
  return (
    <>
      <header>
        <p class="muted">
          Loopscope report · {plural(loops.length, "loop")} in {plural(files.length, "file")}
        </p>
        <h1>{data.title}</h1>
      </header>
      <section class={races.length > 0 ? "first urgent" : "first"}>
        <h2>Do this first</h2>
        <p class="headline">{data.headline.text}</p>
        <p class="actions">
          {first !== undefined && (
            <a class="button primary" href={linkTo(first)}>
              Show the loop
            </a>
          )}
          {data.patch !== "" && <PatchLink patch={data.patch} isFirst={data.headline.isPatch} />}
        </p>
        <WorkBar data={data} />
      </section>
      {errors.length > 0 && (
        <details>
          <summary>{plural(errors.length, "error")}: some code was not analysed</summary>
          <pre>{errors.join("\n\n")}</pre>
        </details>
      )}
      {races.length > 0 && (
        <section>
          <h2>Races</h2>
          <ol class="ranked">
            {races.map(({ place, message, code, loop }) => (
              <li key={place + message}>
                <a href={loop === undefined ? undefined : linkTo(loop)}>
                  <span class="badge race">race</span>
                  <span>
                    <code>{place}</code>
                    <span class="message">{message}</span>
                    <code class="step muted">{code}</code>
                  </span>
                </a>
              </li>
            ))}
          </ol>
        </section>
      )}
      {hot.length > 0 && (
        <section>
          <h2>Loops with the most work</h2>
          <ol class="ranked">
            {hot.map((index) => (
              <HotLoop key={index} data={data} index={index} />
            ))}
          </ol>
        </section>
      )}
      {blockers.length > 0 && (
        <section>
          <h2>What blocks the most work</h2>
          <ol class="ranked">
            {blockers.map(({ text, share, loops: [first = 0, ...others] }) => (
              <li key={text}>
                <a href={linkTo(first)}>
                  <strong class="share">{percent(share)}</strong>
                  <span>
                    {text}
                    <span class="step muted">
                      <code>{placeOf(data, loops[first]!)}</code>
                      {others.length > 0 && ` and ${plural(others.length, "more loop")}`}
                    </span>
                  </span>
                </a>
              </li>
            ))}
          </ol>
        </section>
      )}
    </>
  );
}

function HotLoop({ data, index }: { data: PageData; index: number }) {
  const loop = data.loops[index]!;
  return (
    <li>
      <a href={linkTo(index)}>
        <strong class={`share ${loop.stage}`}>{percent(loop.share)}</strong>
        <span>
          <code>{placeOf(data, loop)}</code> <VerdictBadge loop={loop} />{" "}
          <span class="muted">in {loop.owner}</span>
          <span class="step">→ {loop.step}</span>
        </span>
      </a>
    </li>
  );
}

function WorkBar({ data: { stages, isMeasured } }: { data: PageData }) {
  if (stages.length === 0) return null;
  return (
    <>
      <div class="bar" aria-hidden="true">
        {stages.map(({ stage, share }) => (
          <span key={stage} class={stage} style={{ width: `${100 * share}%` }} />
        ))}
      </div>
      <ul class="legend">
        {stages.map(({ stage, share, label }) => (
          <li key={stage} class={stage}>
            {percent(share)} {label}
          </li>
        ))}
      </ul>
      <p class="muted">
        {isMeasured
          ? "Work is measured by the profile."
          : "Work is estimated from the code; --profile measures it."}{" "}
        The rest is in short loops, or in none.
      </p>
    </>
  );
}

function PatchLink({ patch, isFirst }: { patch: string; isFirst: boolean }) {
  const address = useMemo(
    () => URL.createObjectURL(new Blob([Uint8Array.from(atob(patch), (byte) => byte.charCodeAt(0))])),
    [patch],
  );
  return (
    <>
      <a class={isFirst ? "button primary" : "button"} href={address} download="loopscope.patch">
        Download the patch
      </a>
      <span class="muted" hidden={!isFirst}>
        Then <code>git apply loopscope.patch</code>, and build with <code>-fopenmp</code>.
      </span>
    </>
  );
}
