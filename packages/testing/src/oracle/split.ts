import {
  type Activation,
  type Datum,
  Interpreter,
  type IrFunction,
  type LoopRun,
  type Memory,
  type Pointer,
  type Type,
} from "@x/ir";
import { type ArithmeticType, wrap } from "../c-types";
import { type Location, sizeOf } from "../checks/evaluate";
import { type Input, playExternal, realize } from "./inputs";
import { storageType } from "./scopes";

/** Memory that a report says is accumulated into with one operator. */
export interface Accumulator {
  readonly operator: string;
  readonly cells: readonly Location[];
}

/** Says which accumulators to split in a run of a loop that is about to start. */
export type Splitter = (run: LoopRun, activation: Activation, memory: Memory) => readonly Accumulator[];

type Scalar = bigint | number;

/**
 * Tests reductions by doing what threads do: each iteration accumulates into a copy that starts at the operator's
 * identity, and the copies are combined when the loop ends. Tells where the result differs from the plain run's.
 */
export function splitDifference(
  fn: IrFunction,
  input: Input,
  steps: number,
  splitter: Splitter,
): string | undefined {
  const [plain, split] = [false, true].map((isSplit) => results(fn, input, steps, splitter, isSplit));
  // Another order may overflow where the original does not.
  if (!plain || !split) return undefined;
  for (const [place, expected] of plain) {
    const actual = split.get(place) ?? expected;
    if (!isSameButForOrder(actual, expected))
      return `with a copy for each iteration, ${place} is ${actual} and not ${expected}`;
  }
  return undefined;
}

/** The order of floating-point operations changes their rounding, and whether they overflow. */
function isSameButForOrder(a: Scalar, b: Scalar): boolean {
  if (typeof a !== "number" || typeof b !== "number") return a === b;
  return !Number.isFinite(a - b) || Math.abs(a - b) <= 1e-3 * (1 + Math.abs(a));
}

/** The numbers that a call leaves in its caller's memory. */
function results(
  fn: IrFunction,
  input: Input,
  steps: number,
  splitter: Splitter,
  isSplit: boolean,
): Map<string, Scalar> | undefined {
  const { memory, args } = realize(fn, input);
  const copies = new Map<LoopRun, Copy[]>();
  const written = new Map<string, [Pointer, Type]>();
  const outcome = new Interpreter().run(fn, args, {
    memory,
    steps,
    globals: "arbitrary",
    external: playExternal,
    access({ instruction, object, offset }) {
      if (instruction.op !== "store" || object.kind === "stack") return;
      written.set(`${object.name} + ${offset} bytes`, [{ object, offset }, instruction.operands[1].type]);
    },
    enter(run, activation) {
      const accumulators = activation.depth === 0 ? splitter(run, activation, memory) : [];
      const cells = accumulators.flatMap(({ operator, cells }) =>
        cells.flatMap(elementsOf).map((cell) => new Copy(memory, operator, cell)),
      );
      // Memory gets its contents when it is first read, and by the type of that read, so both runs read the cells now.
      for (const copy of cells) copy[isSplit ? "restart" : "collect"]();
      copies.set(run, isSplit ? cells : []);
    },
    jump(_, to, activation) {
      for (let at = activation.iteration; at; at = at.run.outer) {
        if (at.run.loop.header === to) for (const copy of copies.get(at.run)!) copy.restart();
      }
    },
    exit({ run }) {
      for (const copy of copies.get(run)!) copy.finish();
    },
  });
  if (outcome.kind !== "returned") return undefined;
  const values: [string, Datum | undefined][] = [...written].map(([place, [pointer, type]]) => [
    place,
    memory.load(pointer, type),
  ]);
  return new Map(
    [...values, ["the result", outcome.value]].filter((entry): entry is [string, Scalar] =>
      isScalar(entry[1]),
    ),
  );
}

function isScalar(datum: unknown): datum is Scalar {
  return typeof datum === "bigint" || typeof datum === "number";
}

function elementsOf({ type, address }: Location): { type: ArithmeticType; address: bigint }[] {
  if (type.kind === "integer" || type.kind === "float") return [{ type, address }];
  if (type.kind !== "array") return [];
  const { element, length } = type;
  return Array.from({ length: Number(length) }, (_, k) =>
    elementsOf({ type: element, address: address + BigInt(k) * sizeOf(element) }),
  ).flat();
}

/** One cell of an accumulator, and the total of the iterations that have finished with it. */
class Copy {
  readonly #pointer: Pointer;
  readonly #type: ArithmeticType;
  #total: Scalar | undefined;

  constructor(
    readonly memory: Memory,
    readonly operator: string,
    cell: { type: ArithmeticType; address: bigint },
  ) {
    this.#pointer = memory.pointerTo(cell.address);
    this.#type = cell.type;
  }

  restart(): void {
    if (this.collect()) this.#store(identity(this.operator, this.#type));
  }

  finish(): void {
    if (this.collect()) this.#store(this.#total!);
  }

  /** Adds what the cell holds to the total. False if it holds no number. */
  collect(): boolean {
    const datum = this.memory.load(this.#pointer, storageType(this.#type));
    if (!isScalar(datum)) return false;
    const value = typeof datum === "bigint" ? wrap(datum, this.#type) : datum;
    this.#total =
      this.#total === undefined ? value : COMBINE[this.operator]!(this.#total as bigint, value as bigint);
    return true;
  }

  #store(value: Scalar): void {
    const datum = typeof value === "bigint" ? BigInt.asIntN(this.#type.bits, value) : value;
    this.memory.store(this.#pointer, storageType(this.#type), datum);
  }
}

/** The first four also work on two floating-point numbers. */
const COMBINE: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  "+": (a, b) => a + b,
  "*": (a, b) => a * b,
  min: (a, b) => [b, a][Number(a < b)]!,
  max: (a, b) => [a, b][Number(a < b)]!,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
};

function identity(operator: string, { kind, bits, signed }: ArithmeticType): Scalar {
  if (kind === "float") return { "*": 1, min: Infinity, max: -Infinity }[operator] ?? 0;
  const smallest = signed ? -(1n << BigInt(bits - 1)) : 0n;
  return { "*": 1n, "&": -1n, min: smallest + (1n << BigInt(bits)) - 1n, max: smallest }[operator] ?? 0n;
}
