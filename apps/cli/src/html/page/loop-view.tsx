import { useEffect, useRef } from "preact/hooks";
import { percent } from "../../output/numbers";
import { MEANINGS } from "../../output/verdicts";
import type { PageData } from "../data";
import { placeOf, VerdictBadge } from "./parts";
import { SourcePane } from "./source-pane";

const LINE_CLASSES: Readonly<Record<string, string>> = { "+": "added", "-": "removed" };

/** One loop: why it has its verdict, its patch, and the source around it. */
export function LoopView({ data, index }: { data: PageData; index: number }) {
  const loop = data.loops[index]!;
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => heading.current?.focus({ preventScroll: true }), []);
  return (
    <main class="loop">
      <section class="explanation">
        <a class="button" href="#overview">
          ← All loops
        </a>
        <h1 ref={heading} tabIndex={-1}>
          <code>{placeOf(data, loop)}</code>
        </h1>
        <p>
          <code>{loop.title}</code> in <code>{loop.owner}</code>
        </p>
        <p>
          <VerdictBadge loop={loop} /> {loop.hasRace ? "its threads conflict" : MEANINGS[loop.verdict]}
        </p>
        <p class="muted">
          {percent(loop.inclusive)} of the work ·{" "}
          {loop.tripCount === null ? (
            "trip count unknown"
          ) : (
            <>
              trips: <code>{loop.tripCount}</code>
            </>
          )}
        </p>
        <h2>Next step</h2>
        <p>{loop.step}</p>
        {loop.explanation.length > 0 && <h2>Why</h2>}
        {loop.explanation.map(({ text, source }, at) =>
          source === undefined ? (
            <p key={at}>{text}</p>
          ) : (
            <figure key={at}>
              <code>
                <span class="muted">{source.place} </span>
                {source.before}
                <mark>{source.marked}</mark>
                {source.after}
              </code>
              <figcaption>{text}</figcaption>
            </figure>
          ),
        )}
        {loop.hunk.length > 0 && (
          <>
            <h2>Patch</h2>
            <p class="muted">Changes of indentation are not marked.</p>
            <pre class="patch">
              {loop.hunk.map((line, at) => (
                <span key={at} class={LINE_CLASSES[line.charAt(0)]}>
                  {line}
                </span>
              ))}
            </pre>
          </>
        )}
      </section>
      <SourcePane data={data} chosen={index} />
    </main>
  );
}
