// Register tiles. A kernel is an innermost perfect nest under jammed loops that only accumulates, so that a tile of
// lanes can keep its accumulators in registers from its first iteration to its last.

import { abs, type Polynomial } from "@x/base";
import {
  type Access,
  accessesOf,
  boundsOf,
  type Counter,
  distinctElements,
  excerpt,
  type Fragment,
  fragmentsOf,
  isSameElement,
  isWrite,
  type Loop,
  mentions,
  namesOf,
  pathsOf,
  perfectNest,
  type Statement,
  statementsOf,
  strideOf,
  variesWith,
  withDefinitions,
} from "../nest";
import { coefficientOf, isAffine } from "../polyhedra";
import type { Setting } from "./setting";

/** The most lanes that clang vectorises in one step. A longer tile is only a private copy. */
export const MAX_LANES: number = 64;

/** An element, with text that stands for it. */
export interface Operand {
  readonly access: Access;
  /** Missing for a scalar. */
  readonly code: Fragment | undefined;
}

/** Whether an access's elements in neighbouring lanes can be reached through a pointer to the first. */
export function isRunOfLanes(access: Access, run: readonly Statement[], counter: Counter): boolean {
  return (
    strideOf(access, counter) === "unit" &&
    coefficientOf(access.subscripts.at(-1)!, counter.name) === 1n &&
    run
      .flatMap(fragmentsOf)
      .flatMap(({ references }) => references)
      .every(({ target, isReplaceable, hasAddress }) => target !== access || (isReplaceable && hasAddress))
  );
}

/** An operand that is copied into a buffer in which the vector lanes are neighbours. */
export interface PackedOperand extends Operand {
  /** Beyond the bounds of the loops, where the kernel reads it. */
  readonly conditions: readonly Polynomial[];
  /** What some row of the block must satisfy besides, where that can't be said without the row. */
  readonly rowConditions: readonly Polynomial[];
}

/** How a tile without rows reads its operands, away from the borders at which its lanes would differ. */
export interface Stream {
  /** Their lanes are neighbours in memory, so they are read through a pointer to the first. */
  readonly operands: readonly Operand[];
  /** What each lane of such a tile satisfies. */
  readonly regularIf: readonly Polynomial[];
  /** What is left of the statements' guards there. Missing if each lane must test them. */
  readonly guards: readonly Polynomial[] | undefined;
}

export interface Kernel {
  readonly loops: readonly Loop[];
  readonly run: readonly Statement[];
  readonly vector: Loop;
  readonly row: Loop | undefined;
  /** The elements and scalars that each lane has for itself, and that outlive an iteration of the kernel. */
  readonly accumulators: readonly Operand[];
  /** With rows, each operand that differs among the vector lanes is packed, and partial tiles are padded. */
  readonly packed: readonly PackedOperand[];
  readonly stream: Stream;
  /** Padding lanes must repeat a real lane, since zeros could trap. */
  readonly mayTrap: boolean;
  /** When the kernel touches its accumulators in memory, beyond the bounds of the loops around it. */
  readonly runsIf: readonly Polynomial[];
}

/** The lanes that a statement is under. */
export function lanesOf(outer: readonly Loop[]): {
  readonly vector: Loop | undefined;
  readonly row: Loop | undefined;
} {
  return {
    vector: outer.find(({ jam }) => jam?.role === "vector"),
    row: outer.find(({ jam }) => jam?.role === "row"),
  };
}

/** The constraints that tie the rows to the vector lanes, as in a triangle. */
export function mixedBounds(vector: Loop, row: Loop | undefined): Polynomial[] {
  return row === undefined
    ? []
    : boundsOf([vector, row]).filter((form) => mentions(form, vector.counter) && mentions(form, row.counter));
}

/** The kernel that starts at a loop, if there is one and its lanes have a tile. */
export function kernelAt(setting: Setting, loop: Loop, outer: readonly Loop[]): Kernel | undefined {
  const { vector, row } = lanesOf(outer);
  const loops = perfectNest(loop);
  const { body } = loops.at(-1)!;
  if (
    vector?.jam?.tile === undefined ||
    loops.some(({ jam }) => jam) ||
    body.some(({ kind }) => kind === "loop")
  )
    return undefined;
  const run = statementsOf(loop);
  const lanes = row === undefined ? [vector] : [row, vector];
  const isInvariant = (access: Access): boolean => !loops.some(({ counter }) => variesWith(access, counter));
  const accesses = accessesOf(loop);
  // What follows compares accesses in pairs.
  setting.polyhedra.budget.spend(accesses.length + ((accesses.length ** 2) >> 4));
  // A scalar that is new in the innermost loop stays an ordinary variable.
  const lasting = accesses.filter(
    (access) => access.array.kind === "memory" || !variesWith(access, loops.at(-1)!.counter),
  );
  // Without rows nothing is packed, so a lane's scattered inputs are gathered once, beside its accumulators.
  const isGathered = (access: Access): boolean =>
    row === undefined &&
    isInvariant(access) &&
    /^(small|other)$/.test(strideOf(access, vector.counter)) &&
    isUnconditional(setting, access, [...outer, ...loops]);
  const own = distinctElements(
    lasting.filter(
      (access) =>
        isWrite(access) ||
        (access.array.kind === "scalar" ? variesWith(access, vector.counter) : isGathered(access)),
    ),
  );
  const isOwn = (access: Access): boolean => own.some((each) => isSameElement(each, access));
  const staysInLane = setting.dependences
    .within(
      [loop],
      outer.filter(({ jam }) => jam === undefined),
    )
    .every(
      ({ source, sink, directions }) =>
        isSameElement(source.access, sink.access) &&
        directions.every((each) => lanes.every(({ counter }) => each.get(counter) === 0)),
    );
  if (own.length === 0 || !own.every(isInvariant) || !staysInLane) return undefined;

  const others =
    row === undefined
      ? []
      : accesses.filter(
          (access) => access.array.kind === "memory" && !isOwn(access) && variesWith(access, vector.counter),
        );
  const references = run.flatMap(fragmentsOf).flatMap(({ references }) => references);
  if (
    references.some(
      ({ target, isReplaceable }) =>
        !isReplaceable && target.kind === "access" && (isOwn(target) || others.includes(target)),
    )
  )
    return undefined;
  const accumulators = own.flatMap((access) => operandOf(access, run, loops) ?? []);
  const packed =
    row === undefined
      ? []
      : others.flatMap(
          (access) => packedOperand(setting, access, run, [...outer, ...loops], row, vector) ?? [],
        );
  const runsIf = touchedIf(
    setting,
    own.filter(({ array }) => array.kind === "memory"),
    loops,
    outer,
  );
  if (accumulators.length < own.length || packed.length < others.length || runsIf === undefined)
    return undefined;

  // A zero could also lead a test to an element that the source never reads.
  const mayTrap =
    run.some(({ work }) => work.mayTrap) ||
    accesses.some((access) => access.array.kind === "memory" && !access.isCertain && !isOwn(access));
  // A lane outside a triangle repeats no real one. It reads only what real lanes read, which nothing may be writing.
  if (mixedBounds(vector, row).length > 0) {
    const written = accessesOf(outer.find(({ jam }) => jam)!).filter(isWrite);
    const isShared = (access: Access): boolean => access.array.kind === "memory" && !isOwn(access);
    if (
      mayTrap ||
      !isFullTriangle(setting, outer) ||
      accesses.some(
        (access) =>
          isShared(access) &&
          (written.some(({ array }) => array === access.array) ||
            !isUnconditional(setting, access, [...outer, ...loops])),
      )
    )
      return undefined;
  }
  if (row !== undefined && loops.some(({ counter }) => counter.isDescending)) return undefined;
  const stream = row === undefined ? streamOf(setting, run, vector.counter, outer, loops, isOwn) : NO_STREAM;
  return { loops, run, vector, row, accumulators, packed: distinctOperands(packed), stream, mayTrap, runsIf };
}

/** The loops of a tree that are split into an interior and edges. */
export function splitLoopsOf(setting: Setting, root: Loop): Loop[] {
  const paths = [...pathsOf([root]).values()];
  return [
    ...new Set(
      paths.flatMap((path) => (interiorOf(setting, path.at(-1)!, path.slice(0, -1)) ? path.slice(-1) : [])),
    ),
  ];
}

const NO_STREAM: Stream = { operands: [], regularIf: [], guards: undefined };

/**
 * For an innermost parallel loop whose subscripts are clamped or wrap around: its interior, where they are not. Undefined
 * if there are no such subscripts, or if one would remain.
 */
export function interiorOf(setting: Setting, loop: Loop, outer: readonly Loop[]): Stream | undefined {
  const { counter, body } = loop;
  const isIrregular = ({ regularIf = [] }: Access): boolean =>
    regularIf.some((form) => mentions(form, counter));
  const irregular = accessesOf(loop).filter(isIrregular);
  const isPlain = !loop.isThreaded && !counter.isDescending && lanesOf([...outer, loop]).vector === undefined;
  if (irregular.length === 0 || !isPlain || body.some(({ kind }) => kind === "loop")) return undefined;
  const run = statementsOf(loop);
  if (run[0]!.guards.length > 0 || setting.isShort(counter) || !setting.dependences.isParallel(loop, outer))
    return undefined;
  const stream = streamOf(setting, run, counter, [...outer, loop], [], (access) => !isIrregular(access));
  return stream.operands.length === irregular.length ? stream : undefined;
}

function streamOf(
  setting: Setting,
  run: readonly Statement[],
  counter: Counter,
  outer: readonly Loop[],
  loops: readonly Loop[],
  isOwn: (access: Access) => boolean,
): Stream {
  const { guards } = run[0]!;
  const isShared = run.every(
    (each) =>
      each.guards.length === guards.length &&
      each.guards.every((guard, depth) => guard === guards[depth] && guard.forms),
  );
  if (!isShared) return NO_STREAM;
  const tested = guards.flatMap(({ forms }) => forms!);
  const known = setting.inside([...outer, ...loops]).given(tested);
  const isStreamed = (access: Access): boolean =>
    !isOwn(access) &&
    isRunOfLanes(access, run, counter) &&
    access.isCertain &&
    access.domain.every((form) => known.proves(form)) &&
    (access.regularIf === undefined || access.keepsStep!(counter));
  const operands = accessesOf(...run)
    .filter(isStreamed)
    .flatMap((access) => operandOf(access, run, []) ?? []);
  // Each condition on the lanes must hold in every iteration of the kernel.
  const onLanes = [...tested, ...operands.flatMap(({ access }) => access.regularIf ?? [])].filter((form) =>
    mentions(form, counter),
  );
  const worst = onLanes.flatMap(
    (form) => (isAffine(form) && setting.polyhedra.rangeOf(form, boundsOf(loops), namesOf(loops))?.low) || [],
  );

  if (worst.length < onLanes.length) return NO_STREAM;
  return { operands, regularIf: worst, guards: tested.filter((form) => !mentions(form, counter)) };
}

/** Whether each row has some vector lane, and each vector lane some row. */
function isFullTriangle(setting: Setting, outer: readonly Loop[]): boolean {
  const [first, second] = outer.filter(({ jam }) => jam) as [Loop, Loop];
  const isSlanted = (form: Polynomial): boolean =>
    [first, second].some(({ counter }) => abs(coefficientOf(form, counter.name)) > 1n);
  const known = setting.inside(outer.slice(0, outer.indexOf(second)));
  const isNested = outer.indexOf(second) === outer.indexOf(first) + 1;
  return (
    isNested &&
    !boundsOf([first, second]).some(isSlanted) &&
    known.project(second.bounds, namesOf([second])).forms.every((form) => known.proves(form))
  );
}

/** Undefined if the element's text needs one of the loops that it is taken out of. */
function operandOf(access: Access, run: readonly Statement[], left: readonly Loop[]): Operand | undefined {
  if (access.array.kind === "scalar") return { access, code: undefined };
  const [code] = run
    .flatMap(fragmentsOf)
    .flatMap((fragment) =>
      fragment.references
        .filter(({ target }) => target === access)
        .map((reference) => excerpt(fragment, reference)),
    );
  const needsMore = ({ references }: Fragment): boolean =>
    references.some(
      ({ target }) =>
        target.kind === "inner" ||
        left.some(({ counter }) => counter === target) ||
        (target.kind === "access" && target.array.kind === "scalar"),
    );
  return code === undefined || withDefinitions([code]).some(needsMore) ? undefined : { access, code };
}

/** The buffer is filled once for all rows, with exactly the elements that some row reads. */
function packedOperand(
  setting: Setting,
  access: Access,
  run: readonly Statement[],
  loops: readonly Loop[],
  row: Loop,
  vector: Loop,
): PackedOperand | undefined {
  const operand =
    access.isCertain && access.regularIf === undefined && !variesWith(access, row.counter)
      ? operandOf(access, run, [row])
      : undefined;
  const known = setting.inside(loops);
  const guards = access.domain.filter((form) => !known.proves(form));
  const ofRow = guards.filter((form) => mentions(form, row.counter));
  const { forms, isExact } =
    ofRow.length === 0
      ? { forms: [], isExact: true }
      : known.project([...ofRow, ...row.bounds], namesOf([row]));
  const conditions = known.irredundant([
    ...guards.filter((form) => !ofRow.includes(form)),
    ...(isExact ? forms : []),
  ]);
  // A search of the rows finds one that reads the element, if all lanes agree on that.
  const canSearch =
    mixedBounds(vector, row).length === 0 &&
    ofRow.every((form) => form.degree <= 2 && !mentions(form, vector.counter));
  return (isExact || canSearch) && operand
    ? { ...operand, conditions, rowConditions: isExact ? [] : ofRow }
    : undefined;
}

export function isAlwaysPacked({ conditions, rowConditions }: PackedOperand): boolean {
  return conditions.length + rowConditions.length === 0;
}

/** How many guards, from the outermost on, a run's statements share and a loop's lanes agree on. */
export function uniformGuards(run: readonly Statement[], counter: Counter): number {
  const differs = ({ references }: Fragment): boolean =>
    references.some(({ target }) =>
      target.kind === "access"
        ? target.array.kind === "scalar" || variesWith(target, counter)
        : target === counter,
    );
  const isUniform = run[0]!.guards.map(
    (guard, depth) =>
      run.every(({ guards }) => guards[depth] === guard) && !withDefinitions([guard.condition]).some(differs),
  );
  return [...isUniform, false].indexOf(false);
}

/** Two reads of one element share a buffer if they happen in the same iterations. */
function distinctOperands(operands: readonly PackedOperand[]): PackedOperand[] {
  const isSame = (a: PackedOperand, b: PackedOperand): boolean =>
    isSameElement(a.access, b.access) && isAlwaysPacked(a) && isAlwaysPacked(b);
  return operands.filter(
    (operand, index) => !operands.slice(0, index).some((earlier) => isSame(earlier, operand)),
  );
}

function isUnconditional(
  setting: Setting,
  { isCertain, domain, regularIf }: Access,
  loops: readonly Loop[],
): boolean {
  const known = setting.inside(loops);
  return isCertain && regularIf === undefined && domain.every((form) => known.proves(form));
}

/** An accumulator is loaded and stored only where the source does so too. Undefined if that is not known. */
function touchedIf(
  setting: Setting,
  accumulators: readonly Access[],
  loops: readonly Loop[],
  outer: readonly Loop[],
): Polynomial[] | undefined {
  const stores = accessesOf(loops[0]!).filter(isWrite);
  const unstored = accumulators.filter((element) => !stores.some((access) => isSameElement(access, element)));
  const writes = (statements: readonly Statement[], around: readonly Loop[]) => (element: Access) =>
    accessesOf(...statements).some(
      (access) =>
        isSameElement(access, element) &&
        (isWrite(access) || unstored.includes(element)) &&
        isUnconditional(setting, access, around),
    );
  const siblings = outer.at(-1)!.body.filter((tree) => tree.kind === "statement");
  const doubtful = accumulators.filter((access) => !writes(siblings, outer)(access));
  if (doubtful.length === 0) return [];
  const { forms, isExact } = setting.polyhedra.project(boundsOf(loops), namesOf(loops));
  return isExact && doubtful.every(writes(statementsOf(loops[0]!), [...outer, ...loops]))
    ? setting.inside(outer).irredundant(forms)
    : undefined;
}
