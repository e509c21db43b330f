import type { Polynomial } from "@x/base";
import { atLeast, type Formula } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import { type Block, Flag, type InstructionOf, type Loop, type Phi, type Value } from "@x/ir";

/** Values looked at on the way round a loop. */
const MAX_VALUES = 32;

/** The most that one iteration adds to a header's phi. Undefined unless it never takes anything away. */
function greatestStep(phi: InstructionOf<Phi>, loop: Loop): number | undefined {
  const known = new Map<Value, number | undefined>([[phi, 0]]);
  const greatest = (values: readonly Value[]): number | undefined => {
    const steps = values.map(addedTo);
    return steps.every((step) => step !== undefined) ? Math.max(...steps) : undefined;
  };
  const addedTo = (value: Value): number | undefined => {
    if (known.has(value)) return known.get(value);
    if (
      value.kind !== "instruction" ||
      !loop.contains(value.block) ||
      (value.block === loop.header && value.op === "phi")
    )
      return undefined;
    if (known.size > MAX_VALUES) return undefined;
    // A value that is met again on its own way back goes round an inner loop, any number of times.
    known.set(value, Number.POSITIVE_INFINITY);
    let step: number | undefined;
    if (value.op === "phi") step = greatest(value.operands);
    else if (value.op === "select") step = greatest(value.operands.slice(1));
    else if (value.op === "add" && (value.flags & Flag.nsw) !== 0) {
      const [rest, term] = value.operands;
      const before =
        term.kind === "int" && term.value >= 0n && term.value < 1024n ? addedTo(rest) : undefined;
      step = before === undefined || term.kind !== "int" ? undefined : before + Number(term.value);
    }
    known.set(value, step);
    return step;
  };
  return greatest(phi.operands.filter((_, index) => loop.contains(phi.incoming[index]!)));
}

/**
 * Bounds on the counts in an offset that have no closed form but only grow, as in `if (near) list[count++] = j`.
 * They hold in block `at`, and are about the loops inside `root`.
 */
export function growthFacts(domains: FunctionDomains, root: Loop, offset: Polynomial, at: Block): Formula[] {
  const { terms, symbols, values, prepared } = domains;
  return terms.support([offset]).flatMap((variable) => {
    const origin = symbols.originOf(variable);
    const phi = origin?.kind === "value" ? origin.value : undefined;
    if (phi?.kind !== "instruction" || phi.op !== "phi" || phi.type.kind !== "int") return [];
    const loop = prepared.loops.loopOf(phi.block);
    if (loop?.header !== phi.block || loop === root || !root.containsLoop(loop) || !loop.contains(at))
      return [];
    const [first, other] = phi.operands.filter((_, index) => !loop.contains(phi.incoming[index]!));
    const step = other === undefined ? greatestStep(phi, loop) : undefined;
    if (step === undefined) return [];
    const start = values.integer(first!, "signed", phi.block);
    const growth = values.integer(phi, "signed", at).minus(start);
    const counter = terms.get(symbols.scopeOf(loop).counter).self;
    return [
      atLeast(growth, 0n),
      ...(Number.isFinite(step) ? [atLeast(counter.times(BigInt(step)), growth)] : []),
      ...growthFacts(domains, root, start, phi.block.predecessors.find((block) => !loop.contains(block))!),
    ];
  });
}
