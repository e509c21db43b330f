import { Polynomial } from "@x/base";
import { closedForm, exitConditions, type FunctionFacts, IrRegion } from "@x/dependence/ir";
import { isInside } from "@x/domain";
import { doVariableOf, type Loop, phisOf, terminator, type Value } from "@x/ir";
import type { Program, ProgramLoop } from "../program";
import type { ProgramAccess } from "./cells";
import { CellFlow } from "./flow";
import { type IrStatement, StatementBuilder } from "./statements";

/** The statements of one run of a loop, in terms of IR. */
export interface IrProgram extends Program<ProgramAccess> {
  readonly region: IrRegion;
  readonly flow: CellFlow;
  readonly statements: readonly IrStatement[];
}

/** How to read a loop. */
export interface ProgramOptions {
  /** The solver's budget for all questions about it. */
  readonly steps?: number;
  /** What transformations call a loop. */
  nameOf?(loop: Loop): string | undefined;
}

/** The values of the loop that its exits are computed from, those of the first exit first. */
function testedValues(loop: Loop): Value[] {
  return loop.exiting.flatMap((block) => {
    const inputs = new Set<Value>(terminator(block).operands);
    for (const input of inputs) {
      const isComputed = input.kind === "instruction" && input.op !== "phi" && loop.contains(input.block);
      if (isComputed) for (const operand of input.operands) inputs.add(operand);
    }
    return [...inputs];
  });
}

/**
 * The loop's variable is the induction that its exit tests. Without one that has a constant step and is an integer,
 * it is the number of the iteration.
 */
function steppedVariable(region: IrRegion, loop: Loop): Pick<ProgramLoop, "variable" | "start" | "step"> {
  const { domains, terms, facts, prover } = region;
  const { counter } = domains.symbols.scopeOf(loop);
  const unwrap = terms.rewriter(({ definition, scope }, rewrite) =>
    definition.kind === "wrap" && scope?.counter === counter ? rewrite(definition.operands[0]) : undefined,
  );
  const phis = phisOf(loop.header);
  const own = doVariableOf(loop);
  const tested = (own ? [own] : testedValues(loop)).flatMap((value) => phis.filter((phi) => phi === value));
  for (const phi of [...tested, ...phis].filter(({ type }) => type.kind === "int")) {
    const form = closedForm(domains, loop, phi);
    const line = form && unwrap(form).linearIn(counter);
    const step = line?.slope.constant;
    if (!step || terms.variesIn(line.rest, domains.symbols.scopeOf(loop))) continue;
    if (tested.length > 0 && !tested.includes(phi)) break;
    const start = prover.simplifier(domains.domainOf(loop.header, region.irLoop))(line.rest);
    return { variable: facts.prepared.localOf(phi)?.name ?? phi.name, start, step };
  }
  return { variable: `k${loop.depth}`, start: Polynomial.of(0n), step: 1n };
}

/** Precondition: the loop holds no irreducible cycle. */
export function programOfLoop(
  facts: FunctionFacts,
  root: Loop,
  { steps, nameOf }: ProgramOptions = {},
): IrProgram {
  const region = IrRegion.of(facts, root, {
    steps,
    assumesStable: true,
    explore(domains) {
      for (const loop of facts.prepared.loops.loops) {
        if (!root.containsLoop(loop) || loop.latches.length === 0) continue;
        exitConditions(domains, loop);
        for (const phi of phisOf(loop.header)) closedForm(domains, loop, phi);
      }
    },
  });
  const { terms, domains, exitTest } = region;
  const flow = new CellFlow(region);
  const builder = new StatementBuilder(flow);
  const whole = domains.symbols.scopeOf(root);
  const loops = flow.loops.map((loop): ProgramLoop => {
    const scope = domains.symbols.scopeOf(loop);
    const variable = steppedVariable(region, loop);
    const bounds = terms.support([domains.continues(loop), variable.start]);
    return {
      ...variable,
      scope,
      name: nameOf?.(loop),
      order: builder.orderOf(loop.header.instructions[0]!),
      isRectangular: bounds.every((part) => part.scope === scope || !isInside(part.scope, whole)),
      hasDataExit: flow.hasDataExit(loop),
      hasDataGuard: flow.sourcesOf(flow.guardsOf(loop.header)).size > 0,
    };
  });
  return {
    region,
    flow,
    terms,
    loops,
    loop: whole,
    entry: region.entry,
    body: domains.domainOf(exitTest?.body ?? root.header, root),
    accesses: builder.memory,
    statements: builder.build(),
    mayAlias: (a, b) =>
      a.cell === undefined && b.cell === undefined ? region.mayAlias(a, b) : a.cell === b.cell,
    forbids: (source, sink) =>
      source.cell === undefined && source.kind === "write" && region.forbids(source, sink),
    isInput: (variable) => region.isInput(variable),
  };
}
