import type { ComponentChildren, JSX } from "preact";
import { Card, Problems, Select } from "../shell/parts";
import { useJob } from "../shell/use-job";
import { SEMIRINGS, type SparseState, VALUE_TYPES } from "../state";
import { KernelCard } from "./code";
import { kernels } from "./engine";
import type { Files } from "./files";
import { Lattices } from "./lattice";
import { RunCard } from "./run";
import { TensorSettings } from "./tensors";

const TYPING_PAUSE = 150;

export interface SparseProps {
  readonly state: SparseState;
  readonly files: Files;
  readonly lesson: ComponentChildren;
  update(part: Partial<SparseState>): void;
  updateFiles(update: (files: Files) => Files): void;
}

/** A statement, with its lattices, its code and a run. */
export function SparseView({ state, files, lesson, update, updateFiles }: SparseProps): JSX.Element {
  const { expression, formats, semiring, type, size, shapes } = state;
  const statement = { expression, formats, semiring, type };
  const request = { ...statement, size, shapes, files };
  const job = useJob(
    (signal) => kernels.run((api) => api.list(statement), signal),
    [expression, formats, semiring, type],
    { delay: TYPING_PAUSE },
  );
  const listing = job.value;
  const compiled = listing?.compiled.value;
  const run = useJob(
    (signal) => kernels.run((api) => api.run(request), signal),
    [listing, size, shapes, files],
    {
      isPaused: job.isStale || compiled === undefined,
    },
  );
  const problems = job.problems.length > 0 ? job.problems : (listing?.compiled.problems ?? []);
  const setFile = (name: string, file: File | undefined): void =>
    updateFiles((last) => {
      const others = [...last].filter(([operand]) => operand !== name);
      return new Map(file === undefined ? others : [...others, [name, file]]);
    });
  const tools = (
    <>
      <Select
        label="Arithmetic"
        options={[null, ...SEMIRINGS].map((name) => [
          name,
          name ? `${name} semiring` : "ordinary arithmetic",
        ])}
        value={semiring}
        onChange={(chosen) => update({ semiring: chosen })}
      />
      <Select
        label="Value type"
        options={[null, ...VALUE_TYPES].map((name) => [name, name ?? "type of the inputs"])}
        value={type}
        onChange={(chosen) => update({ type: chosen })}
      />
    </>
  );
  const ran = run.problems.length === 0 ? run.value : undefined;
  return (
    <div class="columns sparse">
      <div>
        <Card name="statement" title="Expression" tools={tools}>
          <input
            class="expression"
            aria-label="Expression"
            aria-invalid={job.problems.length > 0}
            value={expression}
            spellcheck={false}
            autocapitalize="off"
            autocomplete="off"
            onInput={({ currentTarget }) => update({ expression: currentTarget.value })}
          />
          <Problems problems={problems} />
          <TensorSettings tensors={listing?.tensors ?? []} state={state} update={update} />
        </Card>
        {lesson}
        {compiled && (
          <Card name="lattices" title="Iteration lattices" isStale={job.isStale}>
            <Lattices lattices={compiled.lattices} />
          </Card>
        )}
      </div>
      {listing && compiled && (
        <div>
          <RunCard
            request={request}
            inputs={listing.inputs}
            job={run}
            isStale={job.isStale}
            onSize={(chosen) => update({ size: chosen })}
            onFile={setFile}
          />
          <KernelCard
            codes={(ran ?? compiled).code}
            type={ran?.type}
            language={state.code}
            isStale={job.isStale || run.isPending}
            onLanguage={(code) => update({ code })}
          />
        </div>
      )}
    </div>
  );
}
