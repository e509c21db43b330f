import type { AliasTag } from "../model/debug";
import type { IntType, Type } from "../model/types";
import type { Value } from "../model/values";
import {
  type Allocation,
  type Datum,
  fromBits,
  membersOf,
  POISON,
  type Pointer,
  type Stored,
  toBits,
  undefinedBehaviour,
} from "./data";
import { tagsAgree } from "./type-tags";

/** Gives the contents of memory that the program has not written, when they are first read as `type`. */
export type InitialContents = (at: Pointer, type: Type) => Datum;

/** The type of a single byte. */
export const BYTE: IntType = {
  kind: "int",
  bits: 8,
  size: 1n,
  storeSize: 1n,
  align: 1,
  sized: true,
  text: "i8",
};

/** Buffers are far enough apart that an address tells which one it is in. */
const FIRST_BUFFER = 1n << 62n;
const BUFFER_SPACING = 1n << 48n;
const SMALL = 1n << 52n;

/** An object and what it holds: one value that fills it, or else a sparse map of bytes. */
class Region implements Allocation {
  generation = 0;
  alive = true;
  whole: Stored | undefined;
  cells: Map<number | bigint, Stored> | undefined;

  constructor(
    readonly kind: Allocation["kind"],
    readonly name: string,
    readonly origin: Value | undefined,
    readonly base: bigint,
    readonly size: bigint | undefined,
    readonly initial: InitialContents,
  ) {}

  get(offset: bigint): Stored | undefined {
    return this.whole ?? this.cells?.get(keyOf(offset));
  }

  set(offset: bigint, bytes: bigint, stored: Stored): void {
    if (bytes === this.size && stored.type.storeSize === bytes && stored.offset === 0n) {
      this.whole = stored;
      this.cells = undefined;
      return;
    }
    this.cells ??= new Map();
    const { whole, cells } = this;
    this.whole = undefined;
    if (whole) for (let at = 0; at < this.size!; at++) cells.set(at, whole);
    for (let at = offset, end = offset + bytes; at < end; at++) cells.set(keyOf(at), stored);
  }
}

/** Numbers hash much faster than big integers. */
function keyOf(offset: bigint): number | bigint {
  return -SMALL < offset && offset < SMALL ? Number(offset) : offset;
}

const nothingWritten: InitialContents = () => POISON;

/** Sparse little-endian memory in a 64-bit address space. Bounds are the interpreter's to check. */
export class Memory {
  /** The null pointer. */
  readonly null: Pointer = {
    object: new Region("null", "null", undefined, 0n, 0n, nothingWritten),
    offset: 0n,
  };
  readonly #regions: Region[] = [];
  readonly #buffers: Region[] = [];
  readonly #symbols = new Map<Value, Pointer>();
  #next = 1n << 16n;

  /** @param initial The contents of buffers, and of globals that have no initializer. Poison by default. */
  constructor(readonly initial: InitialContents = nothingWritten) {}

  /** A pointer into new memory of the caller's, separate from all other. */
  buffer(name: string): Pointer {
    const base = FIRST_BUFFER + BigInt(this.#buffers.length) * BUFFER_SPACING;
    const object = new Region("buffer", name, undefined, base, undefined, this.initial);
    this.#buffers.push(object);
    return { object, offset: 0n };
  }

  /** A new object. Without a size it is a global that is only declared. */
  allocate(
    kind: Allocation["kind"],
    name: string,
    origin: Value,
    size: bigint | undefined,
    initial = nothingWritten,
  ): Pointer {
    const object = new Region(kind, name, origin, this.#next, size, initial);
    this.#next += ((size ?? 1n << 24n) + 511n) & -256n;
    this.#regions.push(object);
    const pointer = { object, offset: 0n };
    if (kind === "global") this.#symbols.set(origin, pointer);
    return pointer;
  }

  /** The address of a global or function, if it has been given one. */
  symbol(origin: Value): Pointer | undefined {
    return this.#symbols.get(origin);
  }

  /** The pointer that an integer converts to. */
  pointerTo(address: bigint): Pointer {
    const buffer = this.#buffers[Number((address - FIRST_BUFFER + BUFFER_SPACING / 2n) >> 48n)];
    const object = buffer ?? this.#regions.findLast(({ base }) => base <= address + 128n) ?? this.null.object;
    return { object, offset: address - object.base, basedOn: "unknown" };
  }

  /** Starts an object's life again, with nothing in it. */
  renew(object: Allocation): void {
    const region = object as Region;
    region.generation++;
    region.alive = true;
    region.whole = region.cells = undefined;
  }

  /** Writes a value. */
  store({ object, offset }: Pointer, type: Type, datum: Datum, tag?: AliasTag): void {
    const members = membersOf(type);
    if (!members) (object as Region).set(offset, type.storeSize, { datum, type, offset, tag });
    members?.forEach((member, k) => {
      const part = datum === POISON ? POISON : (datum as readonly Datum[])[k]!;
      this.store({ object, offset: offset + member.offset }, member.type, part, tag);
    });
  }

  /** Reads a value. With a tag, reading what was stored as an incompatible type is undefined behaviour. */
  load(pointer: Pointer, type: Type, tag?: AliasTag): Datum {
    const { offset } = pointer;
    const region = pointer.object as Region;
    const first = region.get(offset);
    if (first?.type === type && first === region.whole && (first.tag === tag || !tag)) return first.datum;
    const members = membersOf(type);
    if (members)
      return members.map((member) =>
        this.load({ object: region, offset: offset + member.offset }, member.type, tag),
      );

    let uniform = true;
    for (let at = offset, end = offset + type.storeSize; at < end; at++) {
      const stored = region.get(at);
      uniform &&= stored === first;
      if (tag && stored?.tag && !tagsAgree(tag, stored.tag)) {
        undefinedBehaviour(
          `${region.name} is read as ${tag.access.name} but was written as ${stored.tag.access.name}`,
        );
      }
    }
    if (uniform && !first) {
      const datum = region.initial(pointer, type);
      if (datum !== POISON) this.store(pointer, type, datum);
      return datum;
    }
    return uniform && first!.offset === offset && first!.type.text === type.text
      ? first!.datum
      : this.#assemble(pointer, type);
  }

  /** Moves bytes as `memmove` does: pointers stay pointers, and tags are dropped. */
  copy(to: Pointer, from: Pointer, bytes: bigint): void {
    const moved = new Map<Stored, Stored>();
    const cells: Stored[] = [];
    for (let k = 0n; k < bytes; k++) {
      const stored = this.#cell(from.object as Region, from.offset + k);
      if (!moved.has(stored))
        moved.set(stored, { ...stored, offset: stored.offset + to.offset - from.offset, tag: undefined });
      cells.push(moved.get(stored)!);
    }
    for (const [k, stored] of cells.entries()) (to.object as Region).set(to.offset + BigInt(k), 1n, stored);
  }

  #cell(object: Region, offset: bigint): Stored {
    let stored = object.get(offset);
    if (!stored) {
      stored = { datum: object.initial({ object, offset }, BYTE), type: BYTE, offset, tag: undefined };
      object.set(offset, 1n, stored);
    }
    return stored;
  }

  #assemble({ object, offset }: Pointer, type: Type): Datum {
    let bits = 0n;
    for (let at = offset + type.storeSize - 1n; at >= offset; at--) {
      const stored = this.#cell(object as Region, at);
      if (stored.datum === POISON) return POISON;
      const all = toBits(stored.datum as bigint | number | Pointer, stored.type);
      bits = (bits << 8n) | ((all >> (8n * (at - stored.offset))) & 0xffn);
    }
    return type.kind === "pointer" ? this.pointerTo(bits) : fromBits(bits, type);
  }
}
