import { Polynomial } from "@x/base";
import { all, equal, type Formula, inIteration, isErratic, mapForms, not, TRUE } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import {
  type Block,
  type Instruction,
  type InstructionOf,
  type Loop,
  type Phi,
  terminator,
  type Value,
} from "@x/ir";

/** A place in an iteration, and when it concerns the value in question. */
export interface Occurrence {
  readonly instruction: Instruction;
  readonly when: Formula;
  /** `when` holds more often than that. */
  readonly isLoose?: boolean;
}

/** What becomes of the value that a variable has when an iteration starts. */
export interface ScalarFlow {
  /** Where it is read. */
  readonly reads: readonly Occurrence[];
  /** Where it is left for the next iteration, because nothing replaced it. */
  readonly survives: readonly Occurrence[];
  /** Where the value for the next iteration is made. */
  readonly writes: readonly Occurrence[];
  readonly isReadAfterLoop: boolean;
  /** It may be printed on the way to ending the process. */
  readonly isReadOnError: boolean;
}

/** After this many joins, a value is taken to flow through the others unconditionally. */
const MAX_JOINS = 48;

/** The phis that a value is merged from within a loop, and the other values that enter them. */
function sourcesOf(
  value: Value,
  from: Block,
  loop: Loop,
  isOwn: (phi: Value) => boolean,
): { phis: Set<Value>; leaves: { value: Value; from: Block }[] } {
  const phis = new Set<Value>();
  const leaves: { value: Value; from: Block }[] = [];
  const pending = [{ value, from }];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const phi = next.value;
    if (
      phi.kind !== "instruction" ||
      phi.op !== "phi" ||
      !loop.contains(phi.block) ||
      phi.block === loop.header ||
      !isOwn(phi)
    )
      leaves.push(next);
    else if (!phis.has(phi)) {
      phis.add(phi);
      pending.push(...phi.operands.map((operand, index) => ({ value: operand, from: phi.incoming[index]! })));
    }
  }
  return { phis, leaves };
}

/** Follows a header phi through the joins of one iteration. */
export function scalarFlow(domains: FunctionDomains, loop: Loop, start: InstructionOf<Phi>): ScalarFlow {
  const { prepared, terms, symbols, values } = domains;
  const [reads, survives]: [Occurrence[], Occurrence[]] = [[], []];
  let [isReadAfterLoop, isReadOnError] = [false, false];
  let joins = 0;
  const loosened = new Set<Instruction>();
  // Taking the value of another variable's phi is an assignment.
  const isOwn = (phi: Value): boolean => prepared.localOf(phi) === prepared.localOf(start);

  /** A value that an inner loop holds only in its first iteration leaves that loop only if there is no second. */
  const leaving = (held: Occurrence, to: Block): Occurrence => {
    let { when, isLoose } = held;
    for (
      let inner = prepared.loops.loopOf(held.instruction.block)!;
      inner !== loop && !inner.contains(to);
      inner = inner.parent!
    ) {
      const scope = symbols.scopeOf(inner);
      const stops = all(when, not(domains.continues(inner)));
      isLoose ||= isErratic(terms, stops, scope);
      when = isLoose ? TRUE : mapForms(stops, inIteration(terms, scope, 0n));
    }
    return { ...held, when, isLoose };
  };

  const enter = (
    phi: InstructionOf<Phi>,
    from: Block,
    { when, isLoose }: Occurrence,
  ): Occurrence | undefined => {
    const inner = prepared.loops.loopOf(phi.block)!;
    const loose = loosened.has(phi) ? undefined : { instruction: phi, when: TRUE, isLoose: true };
    const goesRound =
      inner.header === phi.block &&
      inner.latches.some((latch) =>
        sourcesOf(phi.operands[phi.incoming.indexOf(latch)]!, latch, inner, () => true).leaves.some(
          ({ value }) => value === phi,
        ),
      );
    if (isLoose || goesRound || ++joins > MAX_JOINS || (inner.header === phi.block && inner.contains(from))) {
      loosened.add(phi);
      return loose;
    }
    const arrives =
      inner.header === phi.block
        ? equal(Polynomial.variable(symbols.scopeOf(inner).counter), 0n)
        : values.paths.arrival(from, phi.block);
    return { instruction: phi, when: all(when, arrives) };
  };

  const pending: Occurrence[] = [{ instruction: start, when: TRUE }];
  for (let held = pending.pop(); held !== undefined; held = pending.pop()) {
    for (const user of prepared.users(held.instruction)) {
      if (!loop.contains(user.block) && symbols.structure.joins.isErrorPath(user.block)) {
        isReadOnError = true;
        reads.push({ ...held, isLoose: true });
      } else if (!loop.contains(user.block)) isReadAfterLoop = true;
      else if (user.op !== "phi") reads.push({ ...leaving(held, user.block), instruction: user });
      else {
        for (const from of user.incoming.filter((_, index) => user.operands[index] === held!.instruction)) {
          const arriving = leaving(held, user.block);
          if (user.block === loop.header)
            (user === start ? survives : reads).push({ ...arriving, instruction: terminator(from) });
          else pending.push(...[enter(user, from, arriving)].filter((next) => next !== undefined));
        }
      }
    }
  }

  const writes = loop.latches
    .flatMap((latch) => sourcesOf(start.operands[start.incoming.indexOf(latch)]!, latch, loop, isOwn).leaves)
    .filter(({ value }) => value !== start && value.kind !== "undef" && value.kind !== "poison")
    .map(({ from }) => ({ instruction: terminator(from), when: TRUE }));
  return { reads, survives, writes, isReadAfterLoop, isReadOnError };
}
