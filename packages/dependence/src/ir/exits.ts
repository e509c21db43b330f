import { type Domain, type Formula, isInside, type Valuation, type Variable } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import { type Instruction, isCall, type Loop, terminator, type Value } from "@x/ir";
import type { Nest } from "../nest";
import type { Repetition } from "./first-steps";
import type { IrRegion } from "./region";

/** An exit that depends on more than inductions and invariants. */
export interface DataExit {
  readonly branch: Instruction;
  /** The conditions that the witness satisfies. */
  readonly pairs: Domain;
  /** An iteration that goes on to the next. Undefined if the exit's data was not shown to change. */
  readonly witness: Valuation | undefined;
}

/** When an iteration leaves by each exit that is not undefined behaviour. */
export function exitConditions(
  domains: FunctionDomains,
  loop: Loop,
): { branch: Instruction; taken: Formula }[] {
  return domains.symbols.structure.joins.exitsOf(loop).map(({ from, to }) => ({
    branch: terminator(from),
    taken: domains.values.paths.reachEdge(from, to, loop),
  }));
}

/** What changes in the loop, and is no function of its inductions and invariants. */
function dataIn({ terms, domains }: IrRegion, nest: Nest, condition: Formula): Variable[] {
  return terms.support([condition]).filter((variable) => {
    const origin = domains.symbols.originOf(variable);
    return origin !== undefined && origin.kind !== "operation" && isInside(variable.scope, nest.loop);
  });
}

/** Whether the data can differ between iterations. A fixed address, or a call that only reads one, may well not. */
function surelyChanges(region: IrRegion, nest: Nest, variable: Variable): boolean {
  const { domains, terms, facts } = region;
  const origin = domains.symbols.originOf(variable)!;
  if (origin.kind === "branch") {
    // How an inner loop ends is data only if its own exits are.
    const inner = facts.prepared.loops.loopOf(origin.block);
    if (inner?.header !== origin.block || inner === region.irLoop) return true;
    return dataIn(region, nest, domains.continues(inner)).some((part) => surelyChanges(region, nest, part));
  }
  if (origin.kind !== "value" || origin.value.kind !== "instruction") return origin.kind === "content";
  const { value } = origin;
  const varies = (operand: Value): boolean =>
    terms.variesIn(domains.values.anyValue(operand, value.block), nest.loop);
  if (value.op === "phi") return true;
  if (isCall(value))
    return facts.effects.effectOf(value).obstacle !== undefined || value.operands.slice(1).some(varies);
  if (value.op !== "load") return value.operands.some(varies);
  const address = domains.values.anyValue(value.operands[0], value.block);
  const isStored = nest.accesses.some(
    ({ kind, base, offset }) => kind === "write" && base.plus(offset).equals(address),
  );
  const moves = ({ definition, scope }: Variable): boolean =>
    !("operands" in definition) && isInside(scope, nest.loop);
  const parts = terms.support([address]).filter(moves);
  return (
    value.volatile ||
    isStored ||
    parts.some((part) => part.definition.kind === "counter" || surelyChanges(region, nest, part))
  );
}

/** The exits by which one iteration's data decides whether the next runs. */
export function findDataExits(repetition: Repetition): DataExit[] {
  const { region, nest } = repetition;
  const { domains, prover } = region;
  const loop = region.irLoop!;
  const seen = new Set<Variable>();
  return exitConditions(domains, loop).flatMap(({ branch, taken }) => {
    const data = dataIn(region, nest, taken).filter((variable) => !seen.has(variable));
    if (data.length === 0 || prover.excludes(domains.iterations(loop), taken)) return [];
    for (const variable of data) seen.add(variable);
    const { pairs, found } = repetition.searched;
    if (found.kind === "none") return [];
    const isShown = data.some((variable) => surelyChanges(region, nest, variable));
    return [{ branch, pairs, witness: isShown && found.kind === "solution" ? found.values : undefined }];
  });
}
