import { floorDiv, groupBy, Polynomial } from "@x/base";
import {
  all,
  any,
  atLeast,
  type Domain,
  type Formula,
  intersect,
  isErratic,
  less,
  mapForms,
  not,
  type Prover,
  rewriteDomain,
  type Scope,
  type Terms,
  TRUE,
} from "@x/domain";
import { inDeclaredBounds, second } from "../exact/conflict";
import { type Access, commonLoops, loopsBetween, type Nest } from "../nest";
import type { CheckFinder, RunTimeCheck } from "./checks";

/** Storage that each iteration writes before it reads, so that each can have its own. */
export interface PrivateStorage<A extends Access = Access> {
  readonly kind: "private";
  readonly accesses: readonly A[];
  /** Whether the last iteration's copy must be kept. That copy then holds all that any iteration wrote. */
  readonly last: boolean;
  /** Needed for every read to be covered. */
  readonly checks: readonly RunTimeCheck<never>[];
}

/** Arrays with more writes than this are not examined. */
const MAX_WRITES = 48;

/**
 * Array privatisation (Tu and Padua, 1993): no read is upwards exposed.
 * Precondition: these are all the nest's accesses to one base, and it doesn't change in the loop.
 * @param finder Given if a check may rule out the inputs on which a read is not covered, as in a loop that is too short.
 */
export function privatize<A extends Access>(
  nest: Nest<A>,
  prover: Prover,
  accesses: readonly A[],
  finder?: CheckFinder,
): PrivateStorage<A> | undefined {
  const writes = accesses.filter(({ kind }) => kind === "write");
  if (
    writes.length > MAX_WRITES ||
    accesses.some(({ bytes, rows }) => bytes === undefined || (rows?.length ?? 0) > 0)
  )
    return undefined;
  const sure = writes.filter(
    (write) => !write.isUncertain && !write.hasLooseDomain && write.domain.prefixes.length === 0,
  );
  if (accesses.some(({ isInExitTest }) => isInExitTest)) return undefined;
  const checks: RunTimeCheck<never>[] = [];
  for (const read of accesses.filter(({ kind }) => kind === "read")) {
    const covered = whenWritten(nest, sure, read);
    const domain = definedDomain(read);
    const informed = prover.given(...checks.map(({ condition }) => condition));
    if (informed.proves(covered, domain)) continue;
    const check = finder?.excluding(intersect(domain, not(covered)), read, covered);
    if (check === undefined) return undefined;
    checks.push(check);
  }
  // A later run of the loop that fails the checks may read what this one leaves.
  const last = checks.length > 0 || !accesses.every(({ isDeadAfter }) => isDeadAfter);
  if (last && !writes.every((write) => isRewrittenByEveryIteration(nest, prover, write, coalesced(sure))))
    return undefined;
  return { kind: "private", accesses, last, checks };
}

/** What the cover of a read depends on. */
type Iteration = Pick<Nest, "terms" | "loop">;

/**
 * That one of the writes has stored all the bytes of a read, earlier in the same iteration of the loop.
 * Precondition: they have its base, and each is sure to run throughout its domain.
 */
export function whenWritten(nest: Iteration, writes: readonly Access[], read: Access): Formula {
  const sides = [true, false].map((isEarlier) =>
    writes.filter(({ order }) => order < read.order === isEarlier),
  );
  return any(...sides.flatMap(coalesced).flatMap((write) => earlierCovers(nest, write, read)));
}

/** The same bytes in fewer writes: those that run together and adjoin, as the members of one element do, become one. */
function coalesced(writes: readonly Access[]): Access[] {
  const domains = [...new Set(writes.map(({ domain }) => domain))];
  const keyOf = ({ domain, scope, offset }: Access) =>
    `${domains.indexOf(domain)} ${scope?.counter} ${offset.minus(offset.constantTerm)}`;
  return groupBy(writes, keyOf).flatMap((group) => {
    const runs: Access[] = [];
    for (const write of group.toSorted((a, b) => Number(a.offset.constantTerm - b.offset.constantTerm))) {
      const last = runs.at(-1);
      if (last?.bytes?.constant !== undefined && last.offset.plus(last.bytes).equals(write.offset))
        runs[runs.length - 1] = {
          ...last,
          bytes: last.bytes.plus(write.bytes!),
          order: Math.max(last.order, write.order),
        };
      else runs.push(write);
    }
    return runs;
  });
}

/** The instances of an access that the language allows. */
function definedDomain(access: Access): Domain {
  const bounds = access.keepsItsBounds ? inDeclaredBounds(access) : TRUE;
  return bounds === TRUE ? access.domain : intersect(access.domain, bounds);
}

/** Whether any other iteration surely writes the bytes of this write too. */
function isRewrittenByEveryIteration(
  nest: Nest,
  prover: Prover,
  write: Access,
  sure: readonly Access[],
): boolean {
  const rename = second(nest);
  const ours = { offset: rename(write.offset), bytes: rename(write.bytes!) };
  const covers = sure.map((other) =>
    covering(nest, other, ours, loopsBetween(nest.loop, other.scope).slice(1)),
  );
  return prover
    .given(nest.body.condition)
    .proves(any(...covers), rewriteDomain(definedDomain(write), rename));
}

/** Conditions on an instance of `read` under which `write` stored all its bytes earlier in the same iteration. */
function earlierCovers(nest: Iteration, write: Access, read: Access): Formula[] {
  const common = commonLoops(nest, write, read);
  const own = loopsBetween(nest.loop, write.scope).slice(common.length);
  const covers = write.order < read.order ? [covering(nest, write, read, own)] : [];
  if (common.length > 1) {
    const shared = common.at(-1)!;
    covers.push(
      covering(nest, write, read, [shared, ...own], (guess) =>
        less(guess, Polynomial.variable(shared.counter)),
      ),
    );
  }
  return covers;
}

/** How many strides fit in an offset. Its constant may span several rows, and so may a counter that runs over all of them. */
function divide(terms: Terms, offset: Polynomial, stride: Polynomial): Polynomial {
  const size = stride.constant;
  const { quotient, remainder } = offset
    .minus(size === undefined ? 0n : offset.constantTerm)
    .dividedBy(stride);
  if (size === undefined) return quotient;
  if (size > 0n && remainder.degree > 0) return terms.floor(offset, size);
  return quotient.plus(floorDiv(offset.constantTerm, size));
}

/**
 * That some instance of `write` covers the target. The counters of the `free` loops are guessed, by dividing the
 * target's offset by their strides, largest first. A wrong guess only makes the condition false.
 */
function covering(
  { terms }: Iteration,
  write: Access,
  target: Pick<Access, "offset" | "bytes">,
  free: readonly Scope[],
  restrict: (outermost: Polynomial) => Formula = () => TRUE,
): Formula {
  const subjects = [write.offset, write.bytes!, write.domain.condition];
  if (free.length > 0 && subjects.some((subject) => isErratic(terms, subject, free[0]!))) return any();
  const strides: { counter: string; stride: Polynomial }[] = [];
  let start = write.offset;
  for (const { counter } of free) {
    const line = start.linearIn(counter);
    if (line === undefined) return any();
    strides.push({ counter, stride: line.slope });
    start = line.rest;
  }
  const size = ({ stride }: { stride: Polynomial }): bigint =>
    BigInt(stride.degree) * (1n << 64n) + stride.content;
  const guesses = new Map<string, Polynomial>();
  let rest = target.offset.minus(start);
  for (const { counter, stride } of strides.sort((a, b) => (size(a) < size(b) ? 1 : -1))) {
    const guess = stride.isZero ? stride : divide(terms, rest, stride);
    guesses.set(counter, guess);
    rest = rest.minus(guess.times(stride));
  }
  const at = terms.rewriter(({ name }) => guesses.get(name));
  const offset = at(write.offset);
  return all(
    ...[...guesses.values()].map((guess) => atLeast(guess, 0n)),
    free.length > 0 ? restrict(guesses.get(free[0]!.counter)!) : TRUE,
    mapForms(write.domain.condition, at),
    atLeast(target.offset, offset),
    atLeast(offset.plus(at(write.bytes!)), target.offset.plus(target.bytes!)),
  );
}
