import type { ComponentChildren, JSX } from "preact";
import { Card, CopyButton, Problems, Segments, Select } from "../shell/parts";
import { useJob } from "../shell/use-job";
import { SEMIRINGS, type SparseState } from "../state";
import { Code } from "./code";
import { kernels } from "./engine";
import type { Files } from "./files";
import { Lattices } from "./lattice";
import { RunCard } from "./run";

const TYPING_PAUSE = 150;

/** Letters stand for levels: `d` for dense and `s` for compressed. */
function formatsOfOrder(order: number): string[] {
  if (order === 1) return ["dense", "s"];
  return order === 2
    ? ["dense", "csr", "csc", "dcsr", "coo"]
    : ["dense", "csf", "coo", "d".padEnd(order, "s")];
}

export interface SparseProps {
  readonly state: SparseState;
  readonly files: Files;
  readonly lesson: ComponentChildren;
  update(part: Partial<SparseState>): void;
  updateFiles(update: (files: Files) => Files): void;
}

/** A statement, with its lattices, its code and a run. */
export function SparseView({ state, files, lesson, update, updateFiles }: SparseProps): JSX.Element {
  const { expression, formats, semiring, size, code } = state;
  const statement = { expression, formats, semiring };
  const job = useJob(
    (signal) => kernels.run((api) => api.list(statement), signal),
    [expression, formats, semiring],
    { delay: TYPING_PAUSE },
  );
  const listing = job.value;
  const setFile = (name: string, file: File | undefined): void =>
    updateFiles((last) => {
      const others = [...last].filter(([operand]) => operand !== name);
      return new Map(file === undefined ? others : [...others, [name, file]]);
    });
  const arithmetic = (
    <Select
      label="Arithmetic"
      options={[null, ...SEMIRINGS].map((name) => [name, name ? `${name} semiring` : "ordinary arithmetic"])}
      value={semiring}
      onChange={(chosen) => update({ semiring: chosen })}
    />
  );
  const languages = listing && (
    <>
      <Segments
        label="Language of the code"
        options={[
          ["c", "C"],
          ["js", "JavaScript"],
          ["wat", "WAT"],
        ]}
        value={code}
        onChange={(chosen) => update({ code: chosen })}
      />
      <CopyButton label="Copy" text={() => listing.code[code]} />
    </>
  );
  return (
    <div class="columns sparse">
      <div>
        <Card name="statement" title="Expression" tools={arithmetic}>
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
          <Problems problems={job.problems} />
          <div class="row settings">
            {listing?.tensors
              .filter(({ order }) => order > 0)
              .map(({ name, order, format }) => (
                <span key={name} class="slider">
                  <code>{name}</code>
                  <Select
                    label={`Format of ${name}`}
                    options={[...new Set([...formatsOfOrder(order), format])].map((each) => [
                      each,
                      each === "s" ? "compressed" : each,
                    ])}
                    value={format}
                    onChange={(chosen) => update({ formats: { ...formats, [name]: chosen } })}
                  />
                </span>
              ))}
          </div>
        </Card>
        {lesson}
        {listing && (
          <Card name="lattices" title="Iteration lattices" isStale={job.isStale}>
            <Lattices lattices={listing.lattices} />
          </Card>
        )}
      </div>
      {listing && (
        <div>
          <RunCard
            request={{ ...statement, size, files }}
            listing={listing}
            isStale={job.isStale}
            onSize={(chosen) => update({ size: chosen })}
            onFile={setFile}
          />
          <Card name="code" title="Kernel" tools={languages} isStale={job.isStale}>
            <Code text={listing.code[code]} language={code} />
          </Card>
        </div>
      )}
    </div>
  );
}
