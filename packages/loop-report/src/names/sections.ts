import { abs, Polynomial } from "@x/base";
import type { IrAccess, LoopModel } from "@x/dependence/ir";
import { any, atLeast, boundsOver, equal, printExactInteger } from "@x/domain";
import type { DebugType } from "@x/ir";
import type { Storage } from "../report";
import type { Names } from "./names";
import { arrayOf, elementAt, type Path, printPath, type Step } from "./path";

/** Among this many accesses, those that can never run are left out first. */
const MAX_SCREENED = 64;

const UINT_MAX = (1n << 32n) - 1n;

/** Some storage, as OpenMP's clauses name it. */
export interface Section {
  readonly variable: string;
  readonly memory: Storage;
  /** Of one element. */
  readonly type?: DebugType;
}

/** How many whole elements an access covers. A `long double` fills one, although its padding is not accessed. */
function lengthOf({ bytes, update }: IrAccess, width: bigint): Polynomial | undefined {
  const { quotient, remainder } =
    (update === undefined ? bytes : Polynomial.of(BigInt(update.bytes)))?.dividedBy(width) ?? {};
  return remainder?.isZero ? quotient : undefined;
}

function isAlike(a: Path, b: Path | undefined): b is Path {
  const fits = (step: Path["steps"][number], index: number): boolean =>
    typeof step === "string" ? step === b!.steps[index] : typeof b!.steps[index] !== "string";
  return b !== undefined && a.root === b.root && a.steps.length === b.steps.length && a.steps.every(fits);
}

/** A short sum such as `i + 1` is written as the source would have it, and anything else so that it cannot overflow. */
function printSubscript(
  { region: { terms, prover }, nest }: LoopModel,
  names: Names,
  value: Polynomial,
): string | undefined {
  const isShort = ({ monomials, degree }: Polynomial): boolean =>
    degree <= 1 &&
    monomials.length <= 3 &&
    monomials.every(({ coefficient, factors }) => factors.length === 0 || abs(coefficient) <= 2n);
  const unwrapped = names.asWritten(value);
  const plain = names.rewrite(unwrapped);
  const variables = plain.variables().map((name) => terms.get(name));
  const isUnsigned = variables.some(({ range }) => range.min === 0n && range.max === UINT_MAX);
  // C computes the sum modulo 2³² if it is `unsigned`, and an address modulo 2⁶⁴ in any case.
  const isFaithful = (): boolean =>
    isUnsigned
      ? variables.every(({ range }) => range.max !== undefined && range.max <= UINT_MAX) &&
        prover.proves(equal(value, terms.wrap(unwrapped, 32, "unsigned")), nest.body)
      : prover.proves(equal(terms.wrap(value, 64, "signed"), terms.wrap(unwrapped, 64, "signed")), nest.body);
  const isPlain =
    isShort(plain) &&
    variables.every((variable) => names.rootOf(variable) !== undefined) &&
    !names.isHidden(plain) &&
    isFaithful();
  return isPlain ? names.print(plain) : printExactInteger(terms, names.rewrite(value), names.notation);
}

/**
 * The element or array section, such as `C[i][0:nj]`, that holds some accesses to one base.
 * @param mayBeWhole Whether the whole variable will do, if the base is one.
 */
export function describeSection(
  model: LoopModel,
  names: Names,
  candidates: readonly IrAccess[],
  mayBeWhole: boolean,
): Section | undefined {
  const { terms, prover } = model.region;
  const accesses =
    candidates.length > MAX_SCREENED
      ? candidates
      : candidates.filter(({ domain }) => !prover.excludes(domain));
  if (accesses.length === 0) return undefined;
  const { base, extent, bytes } = accesses[0]!;
  const root = base.degree === 1 ? names.rootOf(terms.get(base.variables()[0]!)) : undefined;
  // A copy of the whole variable would also take in any other accesses to it.
  const isAlone = model.nest.accesses.every(
    (access) => !access.base.equals(base) || candidates.includes(access),
  );
  const whole =
    root?.isObject && isAlone
      ? { variable: root.text, memory: { bytes: extent?.toString() ?? null } }
      : undefined;
  if (whole !== undefined && mayBeWhole) return whole;

  const paths = accesses.map((access) => {
    const path = names.path(base, access.offset, elementAt(access));
    const mayBeNegative = (step: Step): boolean =>
      typeof step !== "string" && !prover.proves(atLeast(step, 0n), access.domain);
    return path?.steps.slice(1).some(mayBeNegative)
      ? names.path(base, access.offset, { ...elementAt(access), roundsDown: true })
      : path;
  });
  const [first] = paths;
  if (first === undefined || !paths.every((path) => isAlike(first, path))) return undefined;
  if (first.type === undefined && model.region.facts.prepared.body.function.subprogram() !== undefined)
    return undefined;
  const width = BigInt(first.type?.bytes ?? bytes?.constant ?? 0);
  if (width === 0n || accesses.some((access) => lengthOf(access, width) === undefined)) return undefined;
  let elements: bigint | undefined = 1n;
  let ranges = 0;
  const print = (value: Polynomial): string | undefined => printSubscript(model, names, value);
  // The parentheses keep a container's `data()`, without which this would be no section of an array.
  const variable = printPath(
    first.root.endsWith("()") ? { ...first, root: `(${first.root})` } : first,
    (_, position) => {
      const bounds = paths.map((path, index) => {
        const { domain } = accesses[index]!;
        const start = path.steps[position] as Polynomial;
        const end =
          position === first.steps.length - 1
            ? start.plus(lengthOf(accesses[index]!, width)!)
            : start.plus(1n);
        return [
          boundsOver(prover, start, domain, model.nest.loop)?.low,
          boundsOver(prover, end, domain, model.nest.loop)?.high,
        ] as const;
      });
      if (bounds.flat().includes(undefined)) return undefined;
      const domain = any(...new Set(accesses.map((access) => access.domain.condition)));
      const simplify = (value: Polynomial): Polynomial =>
        prover.truncator(domain)(prover.simplifier(domain)(value));
      const low = simplify(bounds.map(([start]) => start!).reduce((a, b) => terms.extreme("min", a, b)));
      const length = simplify(
        bounds.map(([, end]) => end!).reduce((a, b) => terms.extreme("max", a, b)),
      ).minus(low);
      elements =
        length.constant === undefined || elements === undefined ? undefined : elements * length.constant;
      // When the loop doesn't run, a length below zero would wrap around in unsigned arithmetic.
      const isUnsigned = length.mentions(
        (name) => terms.get(name).range.min === 0n && terms.get(name).range.max !== undefined,
      );
      const safe =
        isUnsigned && !prover.proves(atLeast(length, 0n)) ? terms.extreme("max", length, 0n) : length;
      ranges += Number(!length.equals(1n));
      const parts = length.equals(1n) ? [print(low)] : [print(low), print(safe)];
      return parts.includes(undefined) ? undefined : parts.join(":");
    },
  );
  // Other accesses are known to avoid only the stretch from the first element to the last. A rectangle can reach past it.
  if (ranges > 1 && !isAlone) return undefined;
  const size = elements === undefined ? undefined : elements * width;
  if (variable !== undefined && (whole === undefined || size !== extent))
    return { variable, memory: { bytes: size?.toString() ?? null }, type: first.type };
  return variable === undefined && arrayOf(first).steps.length > 0
    ? undefined
    : whole && { ...whole, type: first.type };
}
