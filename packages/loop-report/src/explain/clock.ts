import { groupBy } from "@x/base";
import type { Instruction, Loop } from "@x/ir";
import type { Moment } from "@x/polyhedral-validate";
import type { IrProgram, IrStatement } from "@x/polyhedral-validate/ir";
import type { TransformationPlan } from "../legality/plan";
import type { NamedNest, SteppedLoop } from "./nest";
import type { Timing } from "./reorder";
import type { IterationPoint, NestInput, Occurrence } from "./types";

/** The written loops of a nest that lie around all of a program, outermost first. */
export function loopsOutside(nest: NamedNest, { region }: IrProgram): SteppedLoop[] {
  const { header, blocks } = region.irLoop!;
  const isAround = (loop: Loop): boolean =>
    blocks.every((block) => loop.contains(block)) && loop.header !== header;
  return [...nest.loops].flatMap(([loop, stepped]) => (isAround(loop) ? stepped : []));
}

/**
 * The statements that hold each instruction, by its place in the function. Arithmetic belongs to none, and is done
 * where its result is used: by the statements of its stretch that take it as an operand or as a guard.
 */
function holdersOf(
  { region: { facts }, root, stretches }: NamedNest,
  { statements, flow }: IrProgram,
): Map<number, IrStatement[]> {
  const holders = new Map<Instruction, IrStatement[]>(
    statements.flatMap((statement) =>
      statement.instructions.map((instruction) => [instruction, [statement]]),
    ),
  );
  const instructions = facts.blocksOf(root).flatMap((block) => block.instructions);
  for (const value of instructions.toReversed()) {
    if (value.op === "phi" || holders.has(value)) continue;
    const isNear = ({ block }: Instruction): boolean => stretches.get(block) === stretches.get(value.block);
    const guarded = statements.filter(({ instructions }) =>
      instructions.some((each) => isNear(each) && flow.guardsOf(each.block).includes(value)),
    );
    const using = facts.prepared
      .users(value)
      .filter(isNear)
      .flatMap((user) => holders.get(user) ?? []);
    holders.set(value, [...new Set([...guarded, ...using])]);
  }
  return new Map([...holders].map(([instruction, own]) => [facts.orderOf(instruction), own]));
}

/**
 * Tells when the parts of a run happen under a plan. A plan moves statements, while a run is made of points and
 * instructions, so each of those is traced to the statements that hold it.
 */
export class Clock implements Timing {
  readonly around: number;
  readonly #ofInstruction: ReadonlyMap<number, readonly IrStatement[]>;
  readonly #ofStretch: ReadonlyMap<string, readonly IrStatement[]>;
  readonly #parameters: Readonly<Record<string, bigint>>;
  readonly #moments = new Map<string, Moment | undefined>();

  /** @param program The plan's. */
  constructor(
    nest: NamedNest,
    readonly program: IrProgram,
    readonly plan: TransformationPlan,
    { values }: NestInput,
  ) {
    const { stretches } = nest;
    const stretchOf = ({ instructions }: IrStatement): string => `${stretches.get(instructions[0]!.block)}`;
    this.around = loopsOutside(nest, program).length;
    this.#ofStretch = new Map(groupBy(program.statements, stretchOf).map((all) => [stretchOf(all[0]!), all]));
    this.#parameters = Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name.replace(/^%/, ""), value]),
    );
    this.#ofInstruction = holdersOf(nest, program);
  }

  isMoved({ loop }: IterationPoint): boolean {
    return this.program.loops.some(({ name }) => name === loop);
  }

  ofPoint({ stretch, loop, iterations }: IterationPoint): Moment[] {
    return this.#momentsOf(this.#ofStretch.get(`${stretch}`), loop, iterations);
  }

  ofOccurrence({ instruction, loop, iterations }: Occurrence): Moment[] {
    return this.#momentsOf(this.#ofInstruction.get(instruction), loop, iterations);
  }

  #momentsOf(statements: readonly IrStatement[] = [], loop: string, iterations: readonly bigint[]): Moment[] {
    return statements.flatMap(({ name }) => {
      const key = `${name} ${iterations}`;
      if (!this.#moments.has(key))
        this.#moments.set(key, this.plan.timeOf({ loop, iterations, statement: name }, this.#parameters));
      const moment = this.#moments.get(key);
      return moment === undefined ? [] : [moment];
    });
  }
}
