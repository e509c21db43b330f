/** Checks of what JavaScript callers hand in. Each takes time that doesn't grow with the entries. */
import { InputError } from "@x/base";
import { parseFormat } from "./format";
import { maxSize } from "./shape";
import { storedCount, type Tensor } from "./tensor";
import { arrayTypes, valueTypes } from "./values";

/** A value in a message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  return `an ${ArrayBuffer.isView(value) ? `array of type ${value.constructor.name}` : Array.isArray(value) ? "array" : "object"}`;
}

/** Refuses a field that doesn't hold what `wanted` describes. */
export function checkField(holds: boolean, field: string, wanted: string, value: unknown): asserts holds {
  if (!holds) throw new InputError({ message: `'${field}' must be ${wanted}, but is ${describe(value)}` });
}

export function checkChoice(field: string, value: unknown, choices: readonly unknown[]): void {
  if (value !== undefined && !choices.includes(value))
    checkField(false, field, `one of ${choices.join(", ")}`, value);
}

export function checkArray(field: string, value: unknown): void {
  const isArray = typeof value === "object" && Number.isInteger((value as ArrayLike<unknown> | null)?.length);
  checkField(isArray, field, "an array", value);
}

/** Refuses an option that would be ignored. */
export function checkOptions(options: object, known: readonly string[]): void {
  checkField(typeof options === "object" && options !== null, "options", "an object", options);
  for (const name in options) {
    if (known.includes(name) || options[name as keyof object] === undefined) continue;
    throw new InputError({
      message: `unknown option '${name}'`,
      help: `The options are ${known.join(", ")}.`,
    });
  }
}

export function invalidTensor(fault: string): never {
  throw new RangeError(`invalid tensor: ${fault}`);
}

/**
 * The tensor as a plain record, whose arrays are checked to have the types and lengths that its shape and format
 * need. The argument may keep its fields behind getters, as a tensor in an engine's memory does.
 */
export function tensorRecord(tensor: Tensor): Tensor {
  if (typeof tensor !== "object" || tensor === null) invalidTensor(`it is ${describe(tensor)}`);
  const { shape, type, levels, values, fill } = tensor;
  if (!Array.isArray(shape) || !shape.every((size) => Number.isInteger(size) && size >= 0 && size <= maxSize))
    invalidTensor(`'shape' must be an array of sizes from 0 to ${maxSize}`);
  if (typeof tensor.format !== "object") invalidTensor("'format' must be what parseFormat gives");
  const format = parseFormat(tensor.format, shape.length);
  if (!valueTypes.includes(type)) invalidTensor(`'type' must be one of ${valueTypes.join(", ")}`);
  if (!Array.isArray(levels) || levels.length !== shape.length)
    invalidTensor("the number of 'levels' differs from the order");
  if (!(values instanceof arrayTypes[type])) invalidTensor(`the values are not an array of ${type}`);
  if (fill !== undefined && typeof fill !== "number" && typeof fill !== "bigint")
    invalidTensor(`'fill' must be a real number, but is ${describe(fill)}`);
  let extent = 1;
  for (let depth = 0; depth < levels.length; depth++) {
    const level = tensor.levels[depth]!;
    if (level?.kind !== format.levels[depth]) invalidTensor(`level ${depth} differs from the format`);
    if (level.kind === "dense") {
      extent *= shape[format.order[depth]!]!;
      continue;
    }
    if (level.kind === "compressed") {
      checkIndexArray(level.positions, "positions", depth, extent + 1);
      extent = level.positions[extent]!;
    }
    checkIndexArray(level.coordinates, "coordinates", depth, extent);
  }
  if (storedCount(tensor) !== extent) invalidTensor(`there are ${storedCount(tensor)} values, not ${extent}`);
  return fill === undefined
    ? { shape, format, type, levels, values }
    : { shape, format, type, levels, values, fill };
}

function checkIndexArray(array: Int32Array, field: string, depth: number, length: number): void {
  if (!(array instanceof Int32Array)) invalidTensor(`the '${field}' of level ${depth} must be an Int32Array`);
  if (array.length !== length) invalidTensor(`level ${depth} has ${array.length} ${field}, not ${length}`);
}
