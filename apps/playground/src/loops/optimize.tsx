import { c } from "@codemirror/legacy-modes/mode/clike";
import type { JSX } from "preact";
import { download } from "../shell/download";
import { Listing } from "../shell/listing";
import { Card, CopyButton, Problems, Select } from "../shell/parts";
import type { Job } from "../shell/use-job";
import type { LoopsState } from "../state";
import type { Rewritten } from "../workers/rewriting";

const MODES = [
  ["all", "reorder, and use threads"],
  ["serial", "reorder, on one thread"],
  ["threads", "only add threads"],
] as const;

interface OptimizeProps {
  readonly job: Job<Rewritten>;
  readonly state: LoopsState;
  update(part: Partial<LoopsState>): void;
}

function Result({
  rewritten: { patch, notes },
  state,
}: {
  readonly rewritten: Rewritten;
  readonly state: LoopsState;
}): JSX.Element {
  // Helpers come before the user's own text.
  const [firstLine = ""] = state.source.trimStart().split("\n", 1);
  return (
    <>
      <ul class="changes">
        {notes.map(({ line, message, isChanged }) => (
          <li key={`${line} ${message}`} class={isChanged ? undefined : "note"}>
            Line {line}: {message}.
          </li>
        ))}
      </ul>
      {patch === null ? (
        <p>
          Nothing is changed
          {notes.length === 0 && ": no loop here is known to gain, and to be safe to change"}.
        </p>
      ) : (
        <>
          <Listing
            label="Rewritten source"
            text={patch.text}
            parser={c}
            start={Math.max(patch.text.indexOf(firstLine), 0)}
          />
          <div class="row">
            <CopyButton label="Copy" text={() => patch.text} />
            <button type="button" onClick={() => download(new Blob([patch.diff]), "main.diff")}>
              Download the patch
            </button>
            <span class="note">
              For x86-64. Build it with -O3{state.optimize === "serial" ? "" : " -fopenmp"}.
            </span>
          </div>
        </>
      )}
    </>
  );
}

/** The source as Loopscope would rewrite it. */
export function OptimizeCard({ job, state, update }: OptimizeProps): JSX.Element {
  const { optimize, reorderFloats } = state;
  const tools = (
    <Select
      label="What to change"
      options={MODES}
      value={optimize}
      onChange={(chosen) => update({ optimize: chosen })}
    />
  );
  return (
    <Card name="optimize" title="Rewritten" tools={tools} isStale={job.isPending}>
      {optimize !== "serial" && (
        <label class="slider note">
          <input
            type="checkbox"
            checked={reorderFloats}
            onChange={() => update({ reorderFloats: !reorderFloats })}
          />
          Threads may reorder floating-point sums, which changes their rounding
        </label>
      )}
      <Problems problems={job.problems} />
      {job.value === undefined
        ? job.isPending && <p class="note">Working it out…</p>
        : job.problems.length === 0 && <Result rewritten={job.value} state={state} />}
    </Card>
  );
}
