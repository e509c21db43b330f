import { max as greatest, min as least } from "@x/base";
import type { Constant, GlobalVariable, Type } from "@x/ir";
import type { Flow, Integer, Reference, Role } from "./flow";
import { anywhere, moved, placeOf, placesOf, References } from "./references";
import { holdsPointers } from "./symbols";

/** Longer arrays are not told apart by element. */
const MAX_ELEMENTS = 16;

/** Collects what the variables of one file hold when the program starts, as stores. */
export class Initializers {
  readonly references: References = new References(1);
  readonly #integers: Integer[] = [];

  /** Adds a variable's initializer, and returns whether that is all zeros. */
  add(variable: GlobalVariable): boolean {
    const at = this.references.of(variable)!;
    // Text and floating-point tables are not worth reading.
    const contents =
      variable.constant && isPlainData(variable.valueType) ? undefined : variable.initializer();
    if (contents === undefined) this.references.add({ op: "store", place: anywhere(at) });
    else if (isZero(contents)) return true;
    else {
      this.references.exposeIn(contents);
      this.#store(at, contents);
    }
    return false;
  }

  finish(): Flow {
    const { nodeCount, constraints } = this.references;
    return {
      nodeCount,
      constraints,
      calls: [],
      integers: this.#integers,
      fills: [],
      guards: [],
      sizes: [],
      result: 0,
      integerResults: [],
    };
  }

  #store(at: Reference, value: Constant): void {
    const { references } = this;
    const { type } = value;
    // The loader clears what an initializer leaves undefined.
    if (isZero(value) || value.kind === "undef" || value.kind === "poison") {
      references.add({ op: "store", place: { ...placeOf(at, type), isPointer: false }, isZero: true });
    } else if (value.kind === "int") this.#storeIntegers(at, type, [value.value]);
    else if (value.kind !== "aggregate") {
      for (const place of placesOf(at, type))
        references.add({ op: "store", place, pointer: place.isPointer ? references.of(value) : undefined });
    } else if (type.kind === "struct") {
      for (const [k, field] of value.elements.entries())
        this.#store(moved(at, Number(type.offsets[k])), field);
    } else if (type.kind === "array" || type.kind === "vector") {
      const size = Number(type.element.size);
      const numbers = value.elements.flatMap((each) => (each.kind === "int" ? [each.value] : []));
      const isShort = value.elements.length <= MAX_ELEMENTS && at[2] === 0;
      if (numbers.length === value.elements.length && (at[1] === 0 || !isShort))
        this.#storeIntegers(moved(at, 0, size), type.element, numbers);
      else
        for (const [k, each] of value.elements.entries())
          this.#store(isShort ? moved(at, k * size) : moved(at, 0, size), each);
    }
  }

  #storeIntegers(at: Reference, type: Type, values: readonly bigint[]): void {
    const min = Number(values.reduce(least, values[0] ?? 0n));
    const max = Number(values.reduce(greatest, values[0] ?? 0n));
    const isExact =
      Number.isSafeInteger(min) && Number.isSafeInteger(max) && type.kind === "int" && type.bits <= 64;
    const integer = isExact ? this.#integers.push({ op: "range", bits: type.bits, min, max }) - 1 : undefined;
    const role: Role | undefined = new Set(values).size < values.length ? { kind: "repeat" } : undefined;
    this.references.add({ op: "store", place: placeOf(at, type), integer, role });
  }
}

function isZero(value: Constant): boolean {
  return value.kind === "zero" || value.kind === "null" || (value.kind === "int" && value.value === 0n);
}

function isPlainData(type: Type): boolean {
  if (type.kind === "array") return isPlainData(type.element);
  return !holdsPointers(type) && (type.kind === "float" || type.size === 1n);
}
