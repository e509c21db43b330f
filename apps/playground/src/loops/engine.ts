import { proxy, type Remote } from "comlink";
import { useEffect, useState } from "preact/hooks";
import { prebuilt } from "../gallery";
import { type LoopsState, MAX_SOURCE_LENGTH } from "../state";
import type { AnalysisApi, ShownLoop } from "../workers/analysis";
import { Background } from "../workers/background";
import type { ClangApi, Code } from "../workers/clang";
import type { Outcome } from "../workers/outcome";
import type { Advice, RewriteOptions, Rewritten } from "../workers/rewriting";
import { withHints } from "./hints";

export const analysis: Background<AnalysisApi> = new Background(
  () => new Worker(new URL("../workers/analysis.ts", import.meta.url), { type: "module" }),
  300,
);

/** clang takes seconds to start, so it has a worker of its own, which is rarely replaced. */
const clang = new Background<ClangApi>(
  () => new Worker(new URL("../workers/clang.ts", import.meta.url), { type: "module" }),
  5000,
);

/** A source, analysed. */
export interface Analysed {
  readonly code: Code;
  readonly loops: readonly ShownLoop[];
}

/** The fraction that has loaded, until it is `ready` or has `failed`. */
export type ClangStatus = number | "ready" | "failed";

let status: ClangStatus = 0;
let onStatus: ((status: ClangStatus) => void) | undefined;
let loading: Promise<void> | undefined;

function setStatus(next: ClangStatus): void {
  status = next;
  onStatus?.(next);
}

function loadClang(): Promise<void> {
  const onProgress = (fraction: number): void => {
    if (typeof status === "number") setStatus(Math.floor(fraction * 100) / 100);
  };
  loading ??= clang
    .run((api) => {
      setStatus(0);
      return api.load(proxy(onProgress));
    })
    .then(({ problems }) => {
      if (problems !== undefined) loading = undefined;
      setStatus(problems === undefined ? "ready" : "failed");
    });
  return loading;
}

/** Starts to load clang once `isWanted`, and follows its progress. */
export function useClang(isWanted: boolean): ClangStatus {
  const [shown, setShown] = useState(status);
  useEffect(() => {
    onStatus = setShown;
    setShown(status);
    if (isWanted) void loadClang();
  }, [isWanted]);
  return shown;
}

async function withClang<T>(
  job: (api: Remote<ClangApi>) => Promise<Outcome<T>>,
  signal: AbortSignal,
): Promise<Outcome<T>> {
  await loadClang();
  if (status !== "failed") return clang.run(job, signal);
  return {
    problems: [{ message: "clang could not be loaded. Check the connection, then reload the page." }],
  };
}

async function compile(source: string, signal: AbortSignal): Promise<Outcome<Code>> {
  const built = await prebuilt(source);
  if (built !== undefined) return { value: built.code };
  const compiled = await withClang((api) => api.compile(source), signal);
  return compiled.problems ? { problems: withHints(compiled.problems, source) } : compiled;
}

/** What needs the syntax tree, and so comes after the verdicts. Precondition: the source compiles. */
export async function advise(source: string, signal: AbortSignal): Promise<Outcome<Advice>> {
  const built = await prebuilt(source);
  return built ? { value: built.advice } : withClang((api) => api.advise(source), signal);
}

/** Precondition: the source compiles. */
export async function rewrite(
  source: string,
  options: RewriteOptions,
  signal: AbortSignal,
): Promise<Outcome<Rewritten>> {
  const built = options.optimize === "all" && !options.reorderFloats ? await prebuilt(source) : undefined;
  return built?.rewritten
    ? { value: built.rewritten }
    : withClang((api) => api.rewrite(source, options), signal);
}

/** From text to verdicts. */
export async function analyze(
  { language, source }: LoopsState,
  signal: AbortSignal,
): Promise<Outcome<Analysed>> {
  if (source.length > MAX_SOURCE_LENGTH) {
    const message = `the playground takes up to ${MAX_SOURCE_LENGTH.toLocaleString("en")} characters. The loopscope command has no such limit.`;
    return { problems: [{ message }] };
  }
  const { value: code, problems } =
    language === "c"
      ? await compile(source, signal)
      : { value: { ir: source, isC: false }, problems: undefined };
  if (problems !== undefined) return { problems };
  const loops = await analysis.run((api) => api.analyze(code, source), signal);
  return loops.problems ? loops : { value: { code, loops: loops.value } };
}
