// Shows that loops end: by their counts, or by a ranking function (Floyd, "Assigning Meanings to Programs").
import { Budget, type Polynomial } from "@x/base";
import { all, any, conjuncts, equal, type Formula, less, Prover } from "@x/domain";
import { FunctionDomains } from "@x/domain/ir";
import { Flag, incomingValue, type Loop, type Prepared, phisOf, type Value } from "@x/ir";
import type { ScalarEvolution } from "@x/scev/ir";

const STEPS = 4000;

/** Larger loops are not searched for a ranking function. */
const MAX_BLOCKS = 16;

/** Whether each run of a loop ends, if each iteration does. Precondition: it has no effect outside memory. */
export function isSeenToEnd(loop: Loop, prepared: Prepared, evolution: () => ScalarEvolution): boolean {
  if (loop.mustProgress || evolution().backedgeCount(loop).symbolicMax !== undefined) return true;
  if (loop.blocks.length > MAX_BLOCKS) return false;
  const domains = new FunctionDomains(prepared);
  const continues = domains.continues(loop);
  const prover = new Prover(domains.terms, relationsIn(domains, loop), new Budget(STEPS));
  return conjuncts(continues).some((test) => {
    const next = "form" in test ? inNextIteration(domains, loop, test.form) : undefined;
    return next !== undefined && "form" in test && prover.proves(approaches(test, next), continues);
  });
}

/** The invariants such as `length = high - low`, where a phi is computed from two others on both of its edges. */
function relationsIn({ values }: FunctionDomains, { header }: Loop): Formula[] {
  const phis = phisOf(header).filter(({ type }) => type.kind === "int");
  const read = (value: Value) => values.integer(value, "signed", header);
  return phis.flatMap((phi) => {
    const sources = phi.operands.flatMap((each) =>
      each.kind === "instruction" && each.flags & Flag.nsw ? [each] : [],
    );
    const op = sources.length === phi.operands.length ? sources[0]!.op : undefined;
    if ((op !== "add" && op !== "sub") || sources.some((source) => source.op !== op)) return [];
    const [left, right] = [0, 1].map((side) =>
      phis.find((other) =>
        phi.incoming.every((from, k) => incomingValue(other, from) === sources[k]!.operands[side]),
      ),
    );
    return left && right
      ? [equal(read(phi), op === "add" ? read(left).plus(read(right)) : read(left).minus(read(right)))]
      : [];
  });
}

/** That a form which is not negative falls, or that one which is not 0 comes closer to it. */
function approaches({ kind, form }: Formula & { form: Polynomial }, next: Polynomial): Formula {
  if (kind === "nonnegative") return less(next, form);
  const opposite = form.negated();
  return any(all(less(opposite, next), less(next, form)), all(less(form, next), less(next, opposite)));
}

/** Undefined if the form depends on anything that changes in the loop, apart from the phis of its header. */
function inNextIteration(
  { terms, symbols, values }: FunctionDomains,
  loop: Loop,
  form: Polynomial,
): Polynomial | undefined {
  const scope = symbols.scopeOf(loop);
  const [latch] = loop.latches;
  let isKnown = loop.latches.length === 1;
  const next = terms.rewriterIn(scope, (variable) => {
    if ("operands" in variable.definition) return undefined;
    if (variable.name === scope.counter) return variable.self.plus(1n);
    const origin = symbols.originOf(variable);
    const phi = origin?.kind === "value" && origin.value.kind === "instruction" ? origin.value : undefined;
    if (phi?.op === "phi" && phi.block === loop.header && phi.type.kind === "int")
      return values.integer(incomingValue(phi, latch!), symbols.structure.naturalReading(phi), latch!);
    isKnown = false;
    return undefined;
  })(form);
  return isKnown ? next : undefined;
}
