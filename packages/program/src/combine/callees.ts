// What a call does, in the names of the file that makes it.
import type { CallEffects, CalleeFacts, Fault } from "../facts";
import { LOCAL, type Work } from "../summary/types";
import { type Atom, atomsOf, partsOf, type Result, renameGlobals, type Sum } from "../sums";
import { merge, type Touch } from "../touches";
import { typicalOf } from "../work";
import type { Analyses } from "./analyses";
import type { Definition } from "./linker";

/** What the targets of a call do, as one file sees it. */
export interface CalleeView {
  readonly facts: CalleeFacts;
  /** Those of `facts`, with the linker's names. */
  readonly touches: readonly Touch[];
  readonly result?: Result;
  /** Those that are based on globals which the file doesn't name. They count among the strays. */
  readonly hidden: readonly Touch[];
  /** The globals of `touches`, with their names in the file. */
  readonly globals: ReadonlyMap<string, string>;
}

/**
 * @param targets At least one, all with the same parameters.
 * @param names The file's names for the globals that it mentions, by the linker's.
 */
export function viewOf(
  targets: readonly Definition[],
  names: ReadonlyMap<string, string>,
  { heap, effects, captures }: Analyses,
  isDirect: boolean,
): CalleeView {
  const { sourceName: name, signature, isVariadic } = targets[0]!;
  const keeps = signature
    .slice(1)
    .map((_, k) => targets.some((target) => captures.keepsOf(target)[k] ?? true));
  const common = {
    name,
    signature,
    isVariadic,
    keeps,
    returnsNew: targets.every((target) => captures.returnsNew(target)),
  };
  const all = targets.map((target) => effects.of(target));
  const fault = all.find((each): each is Fault => "fault" in each);
  if (fault) return { facts: { ...common, effects: fault }, touches: [], hidden: [], globals: new Map() };

  const known = all as CallEffects[];
  const isNamed = (atom: Atom): boolean => atom.kind !== "global" || names.has(atom.name);
  const merged = merge(
    known
      .flatMap(({ touches }) => touches)
      .filter(({ base }) => base.kind !== "global" || !heap.linker.isConstant(base.name))
      .map((touch) => (targets.length > 1 ? { ...touch, isCertain: undefined } : touch)),
  );
  const hidden = merged.filter(({ base }) => !partsOf(base).every(isNamed));
  const touches = merged
    .filter((touch) => !hidden.includes(touch))
    .map((touch) =>
      touch.section && !atomsOf([...touch.section.start, ...touch.section.end]).every(isNamed)
        ? { ...touch, section: undefined }
        : touch,
    );
  // The targets of a call through a pointer rest on callers, which a result could not show.
  const own = isDirect ? known[0]!.result : undefined;
  const result =
    own && [...(own.base ? partsOf(own.base) : []), ...atomsOf(own.value)].every(isNamed) ? own : undefined;
  const globals = new Map<string, string>();
  const any = (test: (each: CallEffects) => boolean): boolean => known.some(test);
  const strays = (kind: Touch["kind"]): boolean =>
    any((each) => each.strays[kind]) || hidden.some((touch) => touch.kind === kind);
  const stacks = known.map(({ stackBytes }) => stackBytes);
  const callEffects: CallEffects = {
    ...renameGlobals({ touches, result }, (symbol) =>
      globals.set(symbol, names.get(symbol)!).get(symbol)!.replace(LOCAL, ""),
    ),
    strays: { read: strays("read"), write: strays("write") },
    readsAnything: any((each) => each.readsAnything),
    setsErrno: any((each) => each.setsErrno),
    allocates: any((each) => each.allocates),
    mayExit: any((each) => each.mayExit),
    ends: !any((each) => !each.ends),
    restsOnCallers: any((each) => each.restsOnCallers),
    work: rounded(
      known
        .map(({ work }) => work)
        .reduce((a, b) => (typicalOf(a.estimate) <= typicalOf(b.estimate) ? a : b)),
    ),
    threadState: [...new Set(known.flatMap(({ threadState }) => threadState))].sort(),
    stackBytes: stacks.includes(undefined)
      ? undefined
      : 2 ** Math.ceil(Math.log2(Math.max(256, ...(stacks as number[])))),
  };
  return { facts: { ...common, effects: callEffects }, touches, result, hidden, globals };
}

/** To two significant bits, so that a small edit of a callee seldom changes the facts of its callers' files. */
function rounded({ least, estimate, isBounded }: Work): Work {
  const round = (value: number): number => {
    const unit = 2 ** Math.max(0, Math.floor(Math.log2(Math.abs(value) || 1)) - 1);
    return Math.trunc(value / unit) * unit;
  };
  const terms: Sum = estimate.map(([coefficient, ...factors]) => [round(coefficient), ...factors]);
  return { least: round(least), estimate: terms, isBounded };
}
