import type { Diagnostic } from "@x/base";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { download } from "../shell/download";
import { Card, Problems, Select } from "../shell/parts";
import type { Job } from "../shell/use-job";
import { MAX_SAMPLE_SIZE } from "../state";
import type { RunRequest } from "../workers/inputs";
import type { Run } from "../workers/kernel";
import type { Pattern } from "../workers/pattern";
import { kernels } from "./engine";
import { snapshot } from "./files";

const SIZES = [6, 12, 24, 48, 128, MAX_SAMPLE_SIZE];

function printCount(value: number): string {
  return value.toLocaleString("en");
}

function printTime(milliseconds: number): string {
  const [value, unit] = milliseconds < 1 ? [milliseconds * 1000, "µs"] : [milliseconds, "ms"];
  return `${Number(value.toPrecision(2))} ${unit}`;
}

function Picture({ pattern }: { readonly pattern: Pattern }): JSX.Element {
  const { name, shape, absent, count, rows, columns, cells, first } = pattern;
  if (shape.length === 0) return <code class="scalar">{first[0]}</code>;
  const side = Math.max(rows, columns) > 32 ? 1 : 0.84;
  const squares = [...cells.keys()]
    .filter((at) => cells[at])
    .map(
      (at) =>
        `M${(at % columns) + (1 - side) / 2} ${Math.floor(at / columns) + (1 - side) / 2}h${side}v${side}h-${side}z`,
    );
  const share = (length: number): string => `${(100 * length) / Math.max(rows, columns)}%`;
  return (
    <>
      <div class={shape.length === 1 ? "frame vector" : "frame"}>
        <svg
          viewBox={`0 0 ${columns} ${rows}`}
          preserveAspectRatio="none"
          style={{ width: share(columns), height: share(rows) }}
        >
          <title>
            Where {name} is not {absent}
          </title>
          <path d={squares.join("")} />
        </svg>
      </div>
      <span class="note">
        {shape.length === 1 && "length "}
        {shape.map(printCount).join(" × ")}, {printCount(count)}{" "}
        {absent === "0" ? "nonzero" : `other than ${absent}`}
        {shape.length > 2 && ", seen along the later dimensions"}
      </span>
    </>
  );
}

interface InputProps {
  readonly name: string;
  readonly pattern: Pattern | undefined;
  readonly file: File | undefined;
  onFile(file: File | undefined): void;
}

/** An operand, which takes a file that is dropped on it or chosen. */
function Input({ name, pattern, file, onFile }: InputProps): JSX.Element {
  const [isOver, setOver] = useState(false);
  return (
    <figure
      class={isOver ? "tensor over" : "tensor"}
      data-tensor={name}
      onDragOver={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={({ dataTransfer }) => {
        setOver(false);
        if (dataTransfer?.files[0]) onFile(dataTransfer.files[0]);
      }}
    >
      <figcaption>
        <code>{name}</code> <span class="note">{file?.name ?? "sample"}</span>
      </figcaption>
      {pattern ? <Picture pattern={pattern} /> : <div class="frame" />}
      <div class="choices">
        <label class="button">
          {file === undefined ? "Choose a file" : "Choose another"}
          <input
            type="file"
            accept=".mtx,.tns,.npy"
            aria-label={`File for ${name}`}
            onChange={({ currentTarget }) => {
              const [chosen] = currentTarget.files!;
              if (chosen !== undefined) onFile(chosen);
              // So that choosing the same file again, after a change, is an event too.
              currentTarget.value = "";
            }}
          />
        </label>
        {file && (
          <button type="button" onClick={() => onFile(undefined)}>
            Use a sample
          </button>
        )}
      </div>
    </figure>
  );
}

interface RunProps {
  readonly request: RunRequest;
  /** The operands' names. */
  readonly inputs: readonly string[];
  readonly job: Job<Run>;
  /** Whether those are an earlier statement's. */
  readonly isStale: boolean;
  onSize(size: number): void;
  onFile(name: string, file: File | undefined): void;
}

/** The operands, and the result of running the kernel on them. */
export function RunCard({ request, inputs, job, isStale, onSize, onFile }: RunProps): JSX.Element {
  const [fileProblems, setFileProblems] = useState<readonly Diagnostic[]>([]);
  useEffect(() => setFileProblems([]), [inputs, request.size, request.shapes, request.files]);
  const run = job.problems.length > 0 ? undefined : job.value;
  useEffect(() => {
    // A file that misses its target would otherwise replace the page.
    const keep = (event: DragEvent): void => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    };
    const listening = new AbortController();
    for (const type of ["dragover", "drop"] as const)
      addEventListener(type, keep, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  async function save({ name, shape }: Pattern): Promise<void> {
    const extension = extensionFor(shape);
    const { value, problems = [] } = await kernels.run((api) => api.save(request, extension));
    setFileProblems(problems);
    if (value !== undefined) download(value, `${name}.${extension}`);
  }
  async function take(name: string, file: File | undefined): Promise<void> {
    const { value, problems } =
      file === undefined ? { value: undefined, problems: undefined } : await snapshot(file);
    if (problems === undefined) onFile(name, value);
    else setFileProblems(problems);
  }

  const options = [...new Set([...SIZES, request.size])].map(
    (size) => [size, `samples of size ${size}`] as const,
  );
  const tools = (
    <Select label="Size of the samples" options={options} value={request.size} onChange={onSize} />
  );
  return (
    <Card name="run" title="Run" tools={tools} isStale={job.isPending || isStale}>
      <p class="note">Drop a .mtx, .tns or .npy file on an operand. It stays on your machine.</p>
      <div class="tensors">
        {inputs.map((name) => (
          <Input
            key={name}
            name={name}
            pattern={run?.inputs.find((input) => input.name === name)}
            file={request.files.get(name)}
            onFile={(file) => take(name, file)}
          />
        ))}
        {run && (
          <figure class="tensor result">
            <figcaption>
              <code>{run.result.name}</code> <span class="note">result</span>
            </figcaption>
            <Picture pattern={run.result} />
            <button
              type="button"
              class="primary"
              aria-disabled={job.isStale || isStale}
              onClick={() => job.isStale || isStale || save(run.result)}
            >
              Download .{extensionFor(run.result.shape)}
            </button>
          </figure>
        )}
      </div>
      <Problems problems={[...job.problems, ...fileProblems]} />
      {run && (
        <dl>
          <dt>Time</dt>
          <dd>
            <strong>{printTime(run.milliseconds)}</strong>{" "}
            <span class="note">median, as WebAssembly on one thread</span>
          </dd>
          {run.result.shape.length > 0 && run.result.count > 0 && <dt>Entries</dt>}
          <dd class="entries">
            {run.result.shape.length > 0 && run.result.first.map((entry) => <code key={entry}>{entry}</code>)}
            {run.result.count > run.result.first.length && "…"}
          </dd>
          {run.result.shape.length > 0 && (
            <dd class="note">
              Coordinates count from 0 here and in subscripts, and from 1 in .mtx and .tns files.
            </dd>
          )}
        </dl>
      )}
    </Card>
  );
}

function extensionFor(shape: readonly number[]): "mtx" | "tns" {
  return shape.length === 1 || shape.length === 2 ? "mtx" : "tns";
}
