import { type Argument, addressOf, type Datum, type IrFunction, Memory, type Pointer } from "@x/ir";
import { evaluate, type Location, locate, type Scope, sizeOf } from "../checks/evaluate";
import { parseExpression } from "../checks/parse";
import { Random, scramble } from "../random";
import { declarationsOf, guessedType, SourceScope, storageType } from "./scopes";

/** The state in which a function is called, in the source's names. */
export interface Input {
  /** Integers by the C expression that names them: `n`, `p->n`, `index[1]`. */
  readonly values: Readonly<Record<string, bigint>>;
  /** Each `pointer` is `bytes` past its `base`. All others point to separate buffers. */
  readonly pointers?: readonly { readonly pointer: string; readonly base: string; readonly bytes: bigint }[];
  /** Integers in memory, by their distance from a pointer. */
  readonly contents?: readonly {
    readonly base: string;
    readonly offset: bigint;
    readonly bytes: number;
    readonly value: bigint;
  }[];
  /** Picks the rest of memory, and the parameters that have no value. */
  readonly seed: number;
  /** Whether pointers that are loaded from memory all point to one buffer. */
  readonly sharedRows?: boolean;
  /** A call that a running program makes, in place of all the above. It changes that memory, so it runs only once. */
  readonly call?: { readonly memory: Memory; readonly args: readonly Datum[] };
}

/** Memory in which whatever is read first is a small number that depends on the seed, or a new buffer. */
export function seededMemory(seed: number, sharedRows = false): Memory {
  let shared: Pointer | undefined;
  const memory: Memory = new Memory(({ object, offset }, type) => {
    if (type.kind === "pointer") {
      if (!shared || !sharedRows) shared = memory.buffer(`*(${object.name} + ${offset})`);
      return shared;
    }
    const hash = scramble(
      scramble(seed + Number((object.base >> 48n) & 0xffn) * 7919) + Number(BigInt.asIntN(32, offset)),
    );
    const small = (hash % 8) - (seed % 3 === 2 ? 3 : 0);
    return type.kind === "int" ? BigInt.asIntN(type.bits, BigInt(small)) : small + 0.5;
  });
  return memory;
}

/** Each argument, with the name and type that the source gives it. */
function parametersOf(fn: IrFunction) {
  const declarations = declarationsOf(fn);
  return fn.arguments.map((argument: Argument) => {
    const variable = declarations.find((binding) => binding.variable.name === argument.name)?.variable;
    const fits = variable?.type.bytes === Number(argument.type.size) && variable.type.kind !== "struct";
    return { argument, name: argument.name, type: fits ? variable.type : guessedType(argument.type) };
  });
}

/** Builds the memory and the arguments for an input. */
export function realize(fn: IrFunction, input: Input): { memory: Memory; args: Datum[] } {
  if (input.call) return { memory: input.call.memory, args: [...input.call.args] };
  const memory = seededMemory(input.seed, input.sharedRows);
  const parameters = parametersOf(fn).map((parameter) => {
    // A cell for each parameter lets one rule assign `n` and `p->n` alike.
    const pointer = memory.buffer(`&${parameter.name}`);
    const { type } = parameter.argument;
    if (type.kind === "pointer") memory.store(pointer, type, memory.buffer(parameter.name));
    return { ...parameter, pointer };
  });
  const scope = new SourceScope(fn, memory, (name) =>
    parameters.find((parameter) => parameter.name === name),
  );
  const store = ({ type, address }: Location, value: bigint) => {
    const { object, offset } = memory.pointerTo(value);
    const datum =
      type.kind === "pointer" ? { object, offset } : BigInt.asIntN(8 * Number(sizeOf(type)), value);
    memory.store(memory.pointerTo(address), storageType(type), datum);
  };
  const assignValues = () => {
    for (const [name, value] of Object.entries(input.values))
      store(locate(parseExpression(name), scope), value);
  };
  // Placements and values may mention each other, as in `rows[n]` and `p->n`, in any order.
  for (let round = input.pointers?.length ? 2 : 0; round > 0; round--) {
    assignValues();
    for (const { pointer, base, bytes } of input.pointers!) {
      const movable = pointerVariable(pointer, scope);
      if (movable) store(movable, target(base, scope) + bytes);
      else store(locate(parseExpression(base), scope), target(pointer, scope) - bytes);
    }
  }
  assignValues();
  for (const { base, offset, bytes, value } of input.contents ?? []) {
    store(
      {
        type: { kind: "record", bytes: BigInt(bytes), member: () => undefined },
        address: target(base, scope) + offset,
      },
      value,
    );
  }
  return { memory, args: parameters.map(({ pointer, argument }) => memory.load(pointer, argument.type)) };
}

function pointerVariable(text: string, scope: Scope): Location | undefined {
  const location = text.startsWith("&") ? undefined : locate(parseExpression(text), scope);
  return location?.type.kind === "pointer" ? location : undefined;
}

/** Where a pointer points, or where a global is. */
function target(text: string, scope: Scope): bigint {
  const syntax = parseExpression(text);
  return text.startsWith("&") || pointerVariable(text, scope)
    ? evaluate(syntax, scope).value
    : locate(syntax, scope).address;
}

const SMALL = [0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8];
const UNUSUAL = [-5, -3, -2, -1, -1, 0, 9, 10, 12, 16, 33];

/**
 * Small inputs. The first is ordinary: separate buffers, and every integer 5. The next make each integer 0 in
 * turn, and the rest are random. Every other one makes pointers overlap at a distance of a few elements.
 */
export function sampleInputs(fn: IrFunction, count: number, seed: number): Input[] {
  const random = new Random(seed);
  const parameters = parametersOf(fn);
  const integers = parameters.filter(({ type }) => type.kind === "integer");
  const movable = parameters.filter(
    ({ argument }) => argument.type.kind === "pointer" && !argument.attributes.noalias,
  );
  const globals =
    movable.length > 0
      ? fn.module
          .globals()
          .filter((global) => global.kind === "global" && global.variable() && !global.constant)
      : [];
  const bases = [...movable, ...globals].map(({ name }) => name).filter((name) => /^\w+$/.test(name));
  const loadsPointers = parameters.some(
    ({ type }) => type.kind === "pointer" && /pointer|struct/.test(type.pointee.kind),
  );
  const varies = integers.length > 0 || bases.length > 1 || loadsPointers;
  return Array.from({ length: varies ? count : Math.ceil(count / 4) }, (_, k): Input => {
    const value = (index: number) => {
      if (k <= integers.length) return k === index + 1 ? 0n : 5n;
      return BigInt(random.pick(random.chance(0.2) ? UNUSUAL : SMALL));
    };
    const pointers = movable.flatMap(({ name, type }, index) => {
      const later = bases.slice(index + 1);
      if (k % 2 === 0 || later.length === 0 || random.chance(0.2)) return [];
      let element = type.kind === "pointer" ? type.pointee : type;
      while (element.kind === "array") element = element.element;
      const distance = random.chance(0.7) ? random.between(-2, 2) : random.between(-12, 12);
      return [{ pointer: name, base: random.pick(later), bytes: BigInt(distance * (element.bytes ?? 1)) }];
    });
    const values = Object.fromEntries(integers.map(({ name }, index) => [name, value(index)]));
    return { values, pointers, seed: seed + k, sharedRows: k % 3 === 2 };
  });
}

export function describeInput({ values, pointers = [], seed, sharedRows }: Input): string {
  return [
    ...Object.entries(values).map(([name, value]) => `${name} = ${value}`),
    ...pointers.map(({ pointer, base, bytes }) => `${pointer} = ${base} + ${bytes} bytes`),
    `memory seed ${seed}${sharedRows ? " with shared rows" : ""}`,
  ].join(", ");
}

/** Stands in for a function that touches no memory: any fixed function of its arguments will do. */
export function playExternal(callee: IrFunction, args: readonly Datum[]): Datum | undefined {
  const { memory } = callee.attributes;
  const { result } = callee.signature;
  if (Object.values(memory).some((access) => access.includes("write")) || !/^(int|float)$/.test(result.kind))
    return undefined;
  const key = (datum: Datum) =>
    Number(typeof datum === "object" && "object" in datum ? addressOf(datum) % 1009n : datum);
  const small = args.reduce<number>((hash, datum) => scramble(hash + key(datum)), 1) % 8;
  return result.kind === "int" ? BigInt.asIntN(result.bits, BigInt(small)) : small;
}
