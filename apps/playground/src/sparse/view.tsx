import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Card, CopyButton, Problems, Segments, Select } from "../shell/parts";
import { useJob } from "../shell/use-job";
import { SEMIRINGS, type SparseState } from "../state";
import { Code } from "./code";
import { kernels } from "./engine";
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

interface ViewProps {
  readonly state: SparseState;
  update(part: Partial<SparseState>): void;
}

/** A statement, with its lattices, its code and a run. */
export function SparseView({ state, update }: ViewProps): JSX.Element {
  const { expression, formats, semiring, size, code } = state;
  const [files, setFiles] = useState<ReadonlyMap<string, File>>(new Map());
  const statement = { expression, formats, semiring };
  const job = useJob(
    (signal) => kernels.run((api) => api.list(statement), signal),
    [expression, formats, semiring],
    { delay: TYPING_PAUSE },
  );
  const listing = job.value;
  const setFile = (name: string, file: File | undefined): void => {
    const next = new Map(files);
    if (file === undefined) next.delete(name);
    else next.set(name, file);
    setFiles(next);
  };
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
