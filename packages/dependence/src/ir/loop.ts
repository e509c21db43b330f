import type { Polynomial } from "@x/base";
import type { Formula, Valuation } from "@x/domain";
import type { Obstacle } from "@x/effects";
import { calledFunction, type Instruction, type Loop, phisOf } from "@x/ir";
import { judgeMemory, type MemoryJudgement } from "../judge";
import type { Nest } from "../nest";
import type { IrAccess } from "./accesses";
import { type DataExit, exitConditions, findDataExits } from "./exits";
import type { FunctionFacts } from "./function-facts";
import { IrRegion } from "./region";
import { closedForm, judgeScalars, type ScalarJudgement } from "./scalars";

/** An instruction whose effects rule out any reordering. */
export interface PlacedObstacle extends Obstacle {
  readonly instruction: Instruction;
}

/** A loop, modelled but not yet judged. */
export interface LoopModel {
  readonly region: IrRegion;
  /** Without the accesses to objects that are new in each iteration. */
  readonly nest: Nest<IrAccess>;
  readonly obstacles: readonly PlacedObstacle[];
}

/** Everything that ties a loop's iterations together. */
export interface LoopJudgement {
  readonly scalars: ScalarJudgement;
  readonly exits: readonly DataExit[];
  readonly memory: MemoryJudgement<IrAccess>;
  /** Whether a call, an exit or a scalar keeps the loop sequential, whatever is done about memory. */
  readonly isBlocked: boolean;
}

/** What only the caller knows. */
export interface SourceKnowledge {
  /** Whether a condition or value can be evaluated just before the loop. */
  canState?(subject: Formula | Polynomial): boolean;
  /** Rejects a witness that no real input gives. */
  isRealistic?(source: IrAccess, sink: IrAccess, witness: Valuation): boolean;
}

function obstaclesIn(facts: FunctionFacts, loop: Loop): PlacedObstacle[] {
  const obstacles: PlacedObstacle[] = [];
  for (const block of facts.blocksOf(loop)) {
    for (const [instruction, { obstacle, returns }] of facts.effectsIn(block)) {
      if (obstacle !== undefined)
        obstacles.push({ kind: obstacle.kind, message: obstacle.message, instruction });
      if (obstacle !== undefined || returns) continue;
      const callee =
        instruction.op === "call" || instruction.op === "invoke" ? calledFunction(instruction) : undefined;
      const name = callee?.subprogram()?.name ?? callee?.name ?? "this call";
      obstacles.push({ kind: "call", message: `${name} was not shown to return`, instruction });
    }
  }
  return obstacles;
}

/**
 * Precondition: the loop is in a prepared body, and holds no irreducible cycle.
 * @param ignoresMemory Leaves out the accesses. Such a model can show that a loop is not parallel, never that it is.
 */
export function modelLoop(
  facts: FunctionFacts,
  loop: Loop,
  steps?: number,
  ignoresMemory = false,
): LoopModel {
  const region = IrRegion.of(facts, loop, {
    steps,
    ignoresMemory,
    assumesStable: true,
    explore(domains) {
      exitConditions(domains, loop);
      for (const phi of phisOf(loop.header)) closedForm(domains, loop, phi);
    },
  });
  const { domains, exitTest } = region;
  const nest: Nest<IrAccess> = {
    terms: region.terms,
    loop: domains.symbols.scopeOf(loop),
    entry: region.entry,
    body: domains.domainOf(exitTest?.body ?? loop.header, loop),
    accesses: region.accesses.filter(({ origin }) => origin === undefined || !facts.isFreshIn(origin, loop)),
    mayAlias: (a, b) => region.mayAlias(a, b),
    forbids: (source, sink) => region.forbids(source, sink),
    isPointer: (variable) => domains.symbols.isPointer(variable),
    isInput: (variable) => region.isInput(variable),
  };
  return { region, nest, obstacles: obstaclesIn(facts, loop) };
}

/** Finds the dependences that a loop carries through scalars, exits and memory. */
export function judgeLoop(
  { region, nest, obstacles }: LoopModel,
  { canState, isRealistic }: SourceKnowledge = {},
): LoopJudgement {
  const loop = region.irLoop!;
  const scalars = judgeScalars(region, nest, loop);
  const exits = findDataExits(region, nest, loop);
  const isBlocked =
    obstacles.length > 0 ||
    exits.length > 0 ||
    scalars.dependences.some(({ remedy }) => remedy === undefined);
  return {
    scalars,
    exits,
    isBlocked,
    memory: judgeMemory({ ...nest, canState }, { prover: region.prover, isBlocked, isRealistic }),
  };
}

/** Whether a judgement that ignored memory already shows that the loop cannot run in parallel. */
export function isSettledWithoutMemory(
  { region, obstacles }: LoopModel,
  { scalars, exits }: LoopJudgement,
): boolean {
  if (obstacles.length > 0 || exits.some(({ witness }) => witness !== undefined)) return true;
  // A scalar may turn out to be an induction, once a load that gives its step is found to be stable.
  const mayAdvance = [...region.stability.declined].some((load) =>
    region.facts.prepared.users(load).some(({ op }) => op !== "icmp" && op !== "load"),
  );
  return scalars.dependences.some(
    ({ witness, remedy, value }) =>
      witness !== undefined && remedy === undefined && (value?.type.kind === "float" || !mayAdvance),
  );
}
