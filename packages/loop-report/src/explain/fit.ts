import { InputError } from "@x/base";
import { type LoopIndex, subjectOf } from "@x/loop-analysis/internal";
import {
  type Band,
  parseTransformation,
  Restructurer,
  type Restructuring,
  type Tree,
} from "@x/polyhedral-validate";

/** These need each of their loops to hold nothing but the next. */
const NEEDS_PERFECT_NEST: ReadonlySet<Restructuring["kind"]> = new Set(["interchange", "permute", "tile"]);

/** For each loop, it and those around it, outermost first. */
function chainsIn(trees: readonly Tree[]): Band[][] {
  return trees.flatMap((tree) =>
    tree.kind === "loop" ? [[tree], ...chainsIn(tree.children).map((chain) => [tree, ...chain])] : [],
  );
}

/** The name of a written loop, or of the part of it that distributions have made, if the band is one of those. */
function partOf({ names }: Band, id: string): string | undefined {
  return names.find((name) => name.replace(/(\.\d+)+$/, "") === id);
}

/**
 * The loops from the outermost of some written loops to the innermost. Of a distributed loop's parts, it takes that
 * with the deepest nest. Undefined if they are not inside one another.
 */
function chainThrough(trees: readonly Tree[], ids: readonly string[]): Band[] | undefined {
  const isNamed = (band: Band): boolean => ids.some((id) => partOf(band, id));
  const [chain] = chainsIn(trees)
    .filter((bands) => ids.every((id) => bands.some((band) => partOf(band, id))))
    .sort((a, b) => b.length - a.length);
  return chain?.slice(chain.findIndex(isNamed), chain.findLastIndex(isNamed) + 1);
}

/** Applies a transformation of written loops, and adds the steps that this takes to `fitted`. */
function fit(restructurer: Restructurer, text: string, fitted: string[]): void {
  const apply = (step: string): void => {
    fitted.push(step);
    restructurer.apply(parseTransformation(step) as Restructuring);
  };
  const { kind, loops } = parseTransformation(text) as Restructuring;
  let chain = chainThrough(restructurer.trees, loops);
  while (NEEDS_PERFECT_NEST.has(kind)) {
    const name = chain?.slice(0, -1).findLast(({ children }) => children.length > 1)?.names[0];
    const before = restructurer.trees;
    if (name !== undefined) apply(`distribute(${name})`);
    if (restructurer.trees === before) break;
    chain = chainThrough(restructurer.trees, loops);
  }
  const current = (id: string): string => chain?.flatMap((band) => partOf(band, id) ?? [])[0] ?? id;
  apply(text.replace(/(?<=[(,]\s*)[^\s(),]+(?=\s*[,)])/g, current));
}

/** See `NestOrders.fit`. What it cannot fit is left for the legality check to refuse. */
export function fitTransformations(index: LoopIndex, texts: readonly string[]): string[] {
  const steps = texts.map(parseTransformation);
  const ids = new Set(steps.flatMap(({ loops }) => loops));
  const named = index.all.filter(({ heading }) => ids.has(heading.id));
  if (
    named.length === 0 ||
    named.length < ids.size ||
    steps.some(({ kind }) => kind === "schedule" || kind === "vectorize")
  )
    return [...texts];
  const subject = subjectOf(index, named);
  if (!("program" in subject)) return [...texts];
  const restructurer = new Restructurer(subject.program);
  const fitted: string[] = [];
  try {
    for (const text of texts) fit(restructurer, text, fitted);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  return fitted;
}
