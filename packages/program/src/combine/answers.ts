// Answers the questions about one function from all its instances.
import { groupBy, typeRange } from "@x/base";
import type { TableFactKind } from "@x/effects";
import type { BodyFacts } from "../facts";
import type { Analyses } from "./analyses";
import { type CallViews, Examination } from "./examination";
import type { Definition } from "./linker";
import { union } from "./ranges";

/** A function with more instances than this is answered for as if its callers were not known. */
const MAX_INSTANCES = 2000;

export function answer(
  definition: Definition,
  views: CallViews,
  analyses: Analyses,
): Omit<BodyFacts, "indirectCalls"> | undefined {
  const instances = analyses.heap.instancesOf(definition);
  if (instances.length === 0 || instances.length > MAX_INSTANCES) return undefined;
  const questions = definition.questions!;
  const examined = instances.map((instance) => new Examination(instance, questions, views, analyses));
  const keys = [...examined[0]!.sets.keys()];
  const { anything } = analyses.heap.solver;
  const known = keys.filter((key) => examined.every(({ sets }) => !sets.get(key)!.includes(anything)));
  const isStray = (key: string): boolean => /\.(read|write)$/.test(key);
  return {
    size: questions.size,
    known,
    overlaps: maximal(examined.flatMap((each) => each.overlaps(known))),
    twins: maximal(examined.flatMap((each) => each.twins())),
    harmless: known.filter(
      (key) => isStray(key) && examined.every(({ sets }) => sets.get(key)!.length === 0),
    ),
    owners: known.flatMap((key) => {
      const owners = examined.map((each) => each.ownersOf(key));
      const all = [...new Set(owners.flat())];
      return all.includes(undefined) || all.length === 0 ? [] : [[key, (all as string[]).sort()] as const];
    }),
    ranges: questions.integers.flatMap(([key, index]) => {
      const range = union(instances.map((instance) => analyses.ranges.of(instance, index)));
      const type = typeRange(definition.flow.integers[index]!.bits, "signed");
      // One that is only a little short of its type comes from arithmetic on something unknown.
      const isNarrow = range !== undefined && (range.min > type.min / 4n || range.max < type.max / 4n);
      return isNarrow ? [[key, String(range.min), String(range.max)] as const] : [];
    }),
    tables: tableFacts(examined, analyses),
  };
}

/** The distinct groups of two or more that no other holds, in a fixed order. */
function maximal(groups: readonly (readonly string[])[]): string[][] {
  const distinct = groupBy(groups, (group) => group.join()).map(([group]) => new Set(group));
  const kept: Set<string>[] = [];
  for (const group of distinct.sort((a, b) => b.size - a.size))
    if (group.size > 1 && !kept.some((other) => [...group].every((key) => other.has(key)))) kept.push(group);
  return kept.map((group) => [...group].sort()).sort((a, b) => (a.join() < b.join() ? -1 : 1));
}

function tableFacts(examined: readonly Examination[], { tables }: Analyses): BodyFacts["tables"] {
  const separate = examined.map((each) => each.separateRows());
  return [...examined[0]!.tables].flatMap(([key, { isPointer }]) => {
    const loads = examined.map((each) => each.tables.get(key)!);
    if (loads.every(({ slots }) => slots.length === 0)) return [];
    const kinds: TableFactKind[] = isPointer ? ["rows"] : ["unique", "increasing"];
    return kinds.flatMap((kind): BodyFacts["tables"] => {
      const isProved =
        kind === "rows"
          ? separate.every((keys) => keys.has(key))
          : loads.every((load) => tables.proves(kind, load));
      if (isProved) return [[key, kind, "proved"]];
      return loads.some((load) => tables.contradicts(kind, load)) ? [[key, kind, "contradicted"]] : [];
    });
  });
}
