import type { Polynomial } from "@x/base";
import { closedForm, type IrRegion } from "@x/dependence/ir";
import { doVariableOf, type Local, type Loop, phisOf, terminator, type Value } from "@x/ir";
import { localOfPhi } from "./holder";

/** How far back from a branch a loop's variable is looked for. */
const MAX_TEST_SIZE = 16;

/** Whether the first exit's condition is computed from the value, or the value is a `do` variable. */
export function isTestedByExit(loop: Loop, value: Value): boolean {
  if (doVariableOf(loop) === value) return true;
  const inputs = new Set(loop.exiting.slice(0, 1).flatMap((block): Value[] => terminator(block).operands));
  for (const input of inputs) {
    const isInside =
      input.kind === "instruction" &&
      loop.contains(input.block) &&
      !(input.op === "phi" && input.block === loop.header);
    if (isInside && inputs.size < MAX_TEST_SIZE) for (const operand of input.operands) inputs.add(operand);
  }
  return inputs.has(value);
}

/** The integer by which a loop's iterations go in the source. */
export interface Counter {
  readonly local: Local;
  /** Its value at the start of an iteration. */
  readonly form: Polynomial;
}

/** The induction variable that the exit tests, or else the first. */
export function counterOf({ terms, domains, facts }: IrRegion, loop: Loop): Counter | undefined {
  let first: Counter | undefined;
  for (const phi of phisOf(loop.header)) {
    const local = phi.type.kind === "int" ? localOfPhi(facts.prepared, phi) : undefined;
    const form = local?.artificial === false ? closedForm(domains, loop, phi) : undefined;
    if (form === undefined || !terms.variesIn(form, domains.symbols.scopeOf(loop))) continue;
    if (isTestedByExit(loop, phi)) return { local: local!, form };
    first ??= { local: local!, form };
  }
  return first;
}
