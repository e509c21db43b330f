import { InputError } from "@x/base";
import {
  addressOf,
  asWritten,
  type Datum,
  formatOperand,
  Interpreter,
  type IrFunction,
  type Iteration,
  type Loop,
  type Memory,
  type Prepared,
  type Value,
} from "@x/ir";
import { type Expr, evaluate, parse, print, type Unknown, unknownsOf } from "@x/scev";
import { ScalarEvolution } from "@x/scev/ir";
import { Random, seededMemory } from "@x/testing";

const SAMPLES = 200;
const RUNS = 24;
const STEPS = 20_000;

/** How our exact count of one loop stands beside LLVM's. */
export interface LoopResult {
  readonly name: string;
  readonly ours: string | undefined;
  readonly theirs: string | undefined;
  /** Whether the two agree on every sampled value of their unknowns, feasible or not. */
  readonly isEqual: boolean;
  /** Runs of the loop that ended, in executions without undefined behaviour. */
  readonly observed: number;
  readonly oursWrong: number;
  readonly theirsWrong: number;
}

interface Rivals {
  readonly loop: Loop;
  readonly ours: Expr | undefined;
  readonly theirs: Expr | undefined;
}

type Assignment = Map<Value, bigint>;

function sample(random: Random, width: number): bigint {
  const near = random.pick([0n, 0n, 0n, 1n << BigInt(width - 1)]);
  return BigInt.asIntN(
    width,
    near + BigInt(random.chance(0.7) ? random.between(-4, 12) : random.between(-300, 300)),
  );
}

export function compareCounts(fn: IrFunction, llvm: ReadonlyMap<string, string>): LoopResult[] {
  const code = asWritten(fn);
  const evolution = new ScalarEvolution(code);
  const random = new Random(1);
  const values = [...fn.arguments, ...code.body.blocks.flatMap((block) => block.instructions)];
  const byName = new Map<string, Value>(values.map((value) => [formatOperand(value), value]));
  const loops = code.loops.loops.map((loop) => evolution.loopOf(loop));

  /** LLVM's unknowns become our expressions of those values, so that both counts have the same leaves. */
  const read = (text: string, loop: Loop): Expr | undefined => {
    const names = (name: string, width: number): Expr | undefined => {
      const value = byName.get(name) ?? (name[0] === "@" ? fn.module.symbol(name.slice(1)) : undefined);
      return value ? evolution.expressionOf(value, loop.header) : evolution.context.unknown(name, width);
    };
    try {
      const width = evolution.backedgeCount(loop).exact?.expression.width;
      return parse(evolution.context, text, { names, loops, width }).expr;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  };
  const rivals = code.loops.loops.map((loop): Rivals => {
    const text = llvm.get(evolution.loopOf(loop).name);
    return {
      loop,
      ours: evolution.backedgeCount(loop).exact?.expression,
      theirs: text === undefined ? undefined : read(text, loop),
    };
  });

  const disputes = rivals.map((each) => disagreements(each, byName, random));
  const inputs = [
    ...Array.from({ length: RUNS }, (): Assignment => new Map()),
    ...disputes.flatMap((list) => list.slice(0, RUNS)),
  ];
  const tallies = rivals.some(({ ours }) => ours !== undefined)
    ? observe(code, evolution, rivals, inputs, random)
    : undefined;
  return rivals.map(({ loop, ours, theirs }, index) => ({
    name: `${fn.name} ${evolution.loopOf(loop).name}`,
    ours: ours && print(ours),
    theirs: llvm.get(evolution.loopOf(loop).name),
    isEqual: ours !== undefined && theirs !== undefined && disputes[index]!.length === 0,
    ...(tallies?.[index] ?? { observed: 0, oursWrong: 0, theirsWrong: 0 }),
  }));
}

/** Values of the unknowns on which the two counts differ. */
function disagreements(
  { ours, theirs }: Rivals,
  byName: ReadonlyMap<string, Value>,
  random: Random,
): Assignment[] {
  if (ours === undefined || theirs === undefined || ours === theirs) return [];
  const unknowns = [...unknownsOf(ours), ...unknownsOf(theirs)];
  return Array.from({ length: SAMPLES }, () => {
    const chosen = new Map(unknowns.map((unknown) => [unknown, sample(random, unknown.width)]));
    const iteration = BigInt(random.between(0, 3));
    const environment = { unknown: (unknown: Unknown) => chosen.get(unknown)!, iteration: () => iteration };
    if (evaluate(ours, environment, "unsigned") === evaluate(theirs, environment, "unsigned")) return [];
    return [
      new Map(
        [...chosen].flatMap(([{ name }, value]) =>
          byName.has(name) ? [[byName.get(name)!, value] as const] : [],
        ),
      ),
    ];
  }).flat();
}

/** Runs the function, and compares both counts with the backedges that each run of a loop takes. */
function observe(
  code: Prepared,
  evolution: ScalarEvolution,
  rivals: readonly Rivals[],
  inputs: readonly Assignment[],
  random: Random,
) {
  const fresh = () => rivals.map(() => ({ observed: 0, oursWrong: 0, theirsWrong: 0 }));
  const totals = fresh();
  const interpreter = new Interpreter();
  for (const [seed, input] of inputs.entries()) {
    const memory = seededMemory(seed);
    const shared = memory.buffer("shared");
    const args = code.body.function.arguments.map((argument): Datum => {
      const { type } = argument;
      if (type.kind === "int") return input.get(argument) ?? sample(random, type.bits);
      if (type.kind !== "pointer") return 1.5;
      return seed % 2 === 0
        ? memory.buffer(argument.name)
        : { ...shared, offset: BigInt(4 * random.between(0, 12)) };
    });
    const tallies = fresh();
    const outcome = interpreter.run(code.body, args, {
      memory,
      steps: STEPS,
      external: (callee) => play(callee, memory, random),
      exit(last, _from, activation) {
        const index = rivals.findIndex(({ loop }) => loop.header === last.run.loop.header);
        if (activation.depth > 0 || index < 0) return;
        const isWrong = (count: Expr | undefined): boolean => {
          const claimed = count && valueIn(count, evolution, (value) => activation.read(value), last);
          return claimed !== undefined && claimed !== BigInt(last.index);
        };
        tallies[index]!.observed++;
        tallies[index]!.oursWrong += Number(isWrong(rivals[index]!.ours));
        tallies[index]!.theirsWrong += Number(isWrong(rivals[index]!.theirs));
      },
    });
    if (outcome.kind !== "returned") continue;
    for (const [index, tally] of tallies.entries()) {
      for (const key of ["observed", "oursWrong", "theirsWrong"] as const) totals[index]![key] += tally[key];
    }
  }
  return totals;
}

/** Undefined if the count mentions something that has no value in this run. */
function valueIn(
  count: Expr,
  evolution: ScalarEvolution,
  read: (value: Value) => Datum | undefined,
  last: Iteration,
): bigint | undefined {
  let isMissing = false;
  const missing = (): bigint => {
    isMissing = true;
    return 0n;
  };
  const result = evaluate(
    count,
    {
      unknown(unknown) {
        const datum = /^[%@]/.test(unknown.name) ? read(evolution.valueOf(unknown)) : undefined;
        return typeof datum === "bigint"
          ? datum
          : typeof datum === "object" && "object" in datum
            ? addressOf(datum)
            : missing();
      },
      iteration(loop) {
        let current = last.run.outer;
        while (current !== undefined && current.run.loop.header !== evolution.irLoopOf(loop).header)
          current = current.run.outer;
        return current === undefined ? missing() : BigInt(current.index);
      },
    },
    "unsigned",
  );
  return isMissing ? undefined : result;
}

/** A declared function may return anything, but an intrinsic has a meaning. */
function play(
  { name, signature: { result } }: IrFunction,
  memory: Memory,
  random: Random,
): Datum | undefined {
  if (name.startsWith("llvm.") || result.kind === "struct") return undefined;
  if (result.kind === "int") return BigInt.asIntN(result.bits, BigInt(random.between(0, 9)));
  return result.kind === "pointer" ? memory.buffer(name) : 0;
}
