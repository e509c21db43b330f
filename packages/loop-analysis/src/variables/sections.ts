import { Polynomial } from "@x/base";
import type { IrAccess, LoopModel } from "@x/dependence/ir";
import { any, atLeast, boundsOver } from "@x/domain";
import type { DebugType } from "@x/ir";
import { elementAt } from "./access-path";
import { type AccessPath, type Holder, identityOf, isSubscript, type MemberStep } from "./holder";
import type { SourceValues } from "./source-values";

/** Among this many accesses, those that can never run are left out first. */
const MAX_SCREENED = 64;

/** A variable, an element or a rectangular part of an array, such as `C[i][0:nj]`. It is valid just before the loop. */
export interface Section {
  readonly root: Holder;
  /** Leads to the first element. Undefined if the section is the whole of the variable `root`. */
  readonly path: AccessPath | undefined;
  /** For each subscript of the path, how many elements are taken. */
  readonly lengths: readonly Polynomial[];
  /** Its size, if that is constant. */
  readonly bytes: bigint | undefined;
  /** Of one element. */
  readonly type?: DebugType;
}

/** How many whole elements an access covers. A `long double` fills one, although its padding is not accessed. */
function lengthOf({ bytes, update }: IrAccess, width: bigint): Polynomial | undefined {
  const { quotient, remainder } =
    (update === undefined ? bytes : Polynomial.of(BigInt(update.bytes)))?.dividedBy(width) ?? {};
  return remainder?.isZero ? quotient : undefined;
}

function isAlike(a: AccessPath, b: AccessPath | undefined): b is AccessPath {
  const memberOf = (step: Polynomial | MemberStep) => (isSubscript(step) ? undefined : step.way.at(-1)!.name);
  return (
    b !== undefined &&
    identityOf(a.root) === identityOf(b.root) &&
    a.cast?.bytes === b.cast?.bytes &&
    a.steps.length === b.steps.length &&
    a.steps.every((step, index) => memberOf(step) === memberOf(b.steps[index]!))
  );
}

/** The values that one subscript takes in a run of the loop, given where it starts and ends in each access. */
function rangeOf(
  { region: { terms, prover }, nest }: LoopModel,
  subscripts: readonly { access: IrAccess; start: Polynomial; end: Polynomial }[],
): { low: Polynomial; length: Polynomial } | undefined {
  const lows: Polynomial[] = [];
  const highs: Polynomial[] = [];
  for (const { access, start, end } of subscripts) {
    const low = boundsOver(prover, start, access.domain, nest.loop)?.low;
    const high = boundsOver(prover, end, access.domain, nest.loop)?.high;
    if (low === undefined || high === undefined) return undefined;
    lows.push(low);
    highs.push(high);
  }
  const domain = any(...new Set(subscripts.map(({ access }) => access.domain.condition)));
  const simplify = (value: Polynomial): Polynomial =>
    prover.truncator(domain)(prover.simplifier(domain)(value));
  const low = simplify(lows.reduce((a, b) => terms.extreme("min", a, b)));
  const length = simplify(highs.reduce((a, b) => terms.extreme("max", a, b))).minus(low);
  // When the loop doesn't run, a length below zero would wrap around in unsigned arithmetic.
  const isUnsigned = length.mentions(
    (name) => terms.get(name).range.min === 0n && terms.get(name).range.max !== undefined,
  );
  return {
    low,
    length: isUnsigned && !prover.proves(atLeast(length, 0n)) ? terms.extreme("max", length, 0n) : length,
  };
}

/**
 * The element or array section, such as `C[i][0:nj]`, that holds some accesses to one base.
 * @param mayBeWhole Whether the whole variable will do, if the base is one.
 */
export function findSection(
  model: LoopModel,
  values: SourceValues,
  candidates: readonly IrAccess[],
  mayBeWhole: boolean,
): Section | undefined {
  const { terms, prover } = model.region;
  // Every read of a private copy or a reduction is of bytes that are written too.
  const writes = candidates.filter(({ kind }) => kind === "write");
  const accesses =
    writes.length > MAX_SCREENED ? writes : writes.filter(({ domain }) => !prover.excludes(domain));
  if (accesses.length === 0) return undefined;
  const { base, part, extent, bytes } = accesses[0]!;
  const root = base.degree === 1 ? values.holderOf(terms.get(base.variables()[0]!)) : undefined;
  // A copy of the whole variable would also take in any other accesses to it.
  const isAlone = model.nest.accesses.every(
    (access) => !access.base.equals(base) || access.part !== part || candidates.includes(access),
  );
  // Variables that share their storage can't have copies, and a common block is more than one variable.
  const isBlock = root?.kind === "global" && root.identifier === "";
  if (isBlock && root.type?.kind === "struct" && root.type.union) return undefined;
  const whole =
    root?.isObject && isAlone && !isBlock ? { root, path: undefined, lengths: [], bytes: extent } : undefined;
  if (whole !== undefined && mayBeWhole) return whole;

  const paths = accesses.map((access) => {
    const path = values.path(base, access.offset, elementAt(access));
    const mayBeNegative = (step: Polynomial | MemberStep): boolean =>
      isSubscript(step) && !prover.proves(atLeast(step, 0n), access.domain);
    return path?.steps.slice(1).some(mayBeNegative)
      ? values.path(base, access.offset, { ...elementAt(access), roundsDown: true })
      : path;
  });
  const [first] = paths;
  if (first === undefined || !paths.every((path) => isAlike(first, path))) return undefined;
  if (first.type === undefined && model.region.facts.prepared.body.function.subprogram() !== undefined)
    return undefined;
  const width = BigInt(first.type?.bytes ?? bytes?.constant ?? 0);
  if (width === 0n || accesses.some((access) => lengthOf(access, width) === undefined)) return undefined;

  const isGiven = (value: Polynomial): boolean =>
    values.isComputable(atLeast(values.rewrite(value), 0n)) || values.gives(values.asWritten(value));
  const steps = [...first.steps];
  const lengths: Polynomial[] = [];
  let isComplete = true;
  for (const [position, step] of first.steps.entries()) {
    if (!isSubscript(step)) continue;
    const subscripts = accesses.map((access, index) => {
      const start = paths[index]!.steps[position] as Polynomial;
      return {
        access,
        start,
        end: start.plus(position === steps.length - 1 ? lengthOf(access, width)! : 1n),
      };
    });
    const range = rangeOf(model, subscripts);
    isComplete &&= range !== undefined && isGiven(range.low) && isGiven(range.length);
    if (range === undefined) continue;
    steps[position] = range.low;
    lengths.push(range.length);
  }
  // Other accesses are known to avoid only the stretch from the first element to the last. A rectangle can reach past it.
  if (lengths.filter((length) => !length.equals(1n)).length > 1 && !isAlone) return undefined;
  const size = lengths.reduce((product, length) => product.times(length), Polynomial.of(width)).constant;
  if (isComplete && (whole === undefined || size !== extent))
    return { root: first.root, path: { ...first, steps }, lengths, bytes: size, type: first.type };
  return !isComplete && !steps.every(isSubscript) ? undefined : whole && { ...whole, type: first.type };
}
