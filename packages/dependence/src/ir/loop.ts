import type { Polynomial } from "@x/base";
import type { Formula, Valuation } from "@x/domain";
import type { Obstacle } from "@x/effects";
import { type Instruction, type Loop, phisOf } from "@x/ir";
import { judgeMemory, type MemoryJudgement } from "../judge";
import type { Nest } from "../nest";
import type { HypothesisSource } from "../remedies/hypotheses";
import type { IrAccess } from "./accesses";
import { type DataExit, exitConditions, findDataExits } from "./exits";
import { Repetition } from "./first-steps";
import type { FunctionFacts } from "./function-facts";
import { IrRegion, type RegionOptions } from "./region";
import { closedForm, judgeScalars, type ScalarDependence, type ScalarJudgement } from "./scalars";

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
export interface CallerKnowledge {
  /** Whether a condition or value can be evaluated just before the loop. */
  canState?(subject: Formula | Polynomial): boolean;
  /** Rejects a witness that no real input gives. */
  isRealistic?(source: IrAccess, sink: IrAccess, witness: Valuation): boolean;
  /** For a loop that only memory can keep sequential: a finer view of its accesses, and what may be assumed of them. */
  refine?(): { readonly nest: Nest<IrAccess>; readonly hypotheses: HypothesisSource<IrAccess> };
  /** Whether these show that the loop is carried. If so, its memory is searched for dependences but not for doubts. */
  showsCarried?(exits: readonly DataExit[], scalars: readonly ScalarDependence[]): boolean;
}

function obstaclesIn(facts: FunctionFacts, loop: Loop): PlacedObstacle[] {
  const obstacles: PlacedObstacle[] = [];
  for (const block of facts.blocksOf(loop)) {
    for (const [instruction] of facts.effectsIn(block)) {
      const obstacle = facts.effects.obstacleOf(instruction);
      if (obstacle !== undefined)
        obstacles.push({ kind: obstacle.kind, message: obstacle.message, instruction });
    }
  }
  return obstacles;
}

/** How to model a loop. One that ignores memory can show that a loop is not parallel, never that it is. */
export type ModelOptions = Pick<
  RegionOptions,
  "steps" | "ignoresMemory" | "usesHeldBases" | "usesRanges" | "checksEntry"
>;

/** Precondition: the loop is in a prepared body, and holds no irreducible cycle. */
export function modelLoop(facts: FunctionFacts, loop: Loop, options: ModelOptions = {}): LoopModel {
  const region = IrRegion.of(facts, loop, {
    steps: options.steps,
    ignoresMemory: options.ignoresMemory,
    usesHeldBases: options.usesHeldBases,
    usesRanges: options.usesRanges,
    assumesStable: true,
    ignoresErrors: true,
    checksEntry: options.checksEntry,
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
  { canState, isRealistic, showsCarried, refine }: CallerKnowledge = {},
): LoopJudgement {
  const repetition = new Repetition(region, nest);
  const scalars = judgeScalars(repetition);
  const exits = findDataExits(repetition);
  const isBlocked =
    obstacles.length > 0 ||
    exits.length > 0 ||
    scalars.dependences.some(({ remedy }) => remedy === undefined);
  const isCarried = isBlocked && showsCarried?.(exits, scalars.dependences);
  const refined = isBlocked ? undefined : refine?.();
  const memory = judgeMemory(
    { ...(refined?.nest ?? nest), canState },
    { prover: region.prover, isBlocked, isCarried, isRealistic, hypotheses: refined?.hypotheses },
  );
  const checks = [...region.presumed, ...memory.checks];
  return { scalars, exits, isBlocked, memory: region.presumed.length === 0 ? memory : { ...memory, checks } };
}
