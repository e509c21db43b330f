import type { Type } from "@x/source";

/** What the optimiser needs to know of the target. */
export interface Machine {
  /** The width of the vectors that the compiler prefers. */
  readonly vectorBytes: number;
  readonly vectorRegisters: number;
  /** The cache of one core, which a tile's data should fit in. */
  readonly cacheBytes: number;
  readonly intBytes: number;
  readonly longBytes: number;
  readonly pointerBytes: number;
}

/** The second-level cache of most processors holds at least this much. */
export const TYPICAL_CACHE_BYTES: number = 512 * 1024;

/** Reads the target from the macros that the compiler predefines for the user's flags. */
export function machineOf(
  macro: (name: string) => string | undefined,
  cacheBytes: number = TYPICAL_CACHE_BYTES,
): Machine {
  const has = (name: string): boolean => macro(name) !== undefined;
  // With AVX-512, GCC and clang still prefer 256 bits on Intel's processors.
  const prefersWide = has("__AVX512F__") && (has("__CLZERO__") || has("__AVX512ER__"));
  return {
    vectorBytes: prefersWide ? 64 : has("__AVX__") ? 32 : 16,
    vectorRegisters: ["__AVX512VL__", "__aarch64__", "__VSX__", "__riscv"].some(has) ? 32 : 16,
    cacheBytes,
    intBytes: Number(macro("__SIZEOF_INT__")),
    longBytes: Number(macro("__SIZEOF_LONG__")),
    pointerBytes: Number(macro("__SIZEOF_POINTER__")),
  };
}

/** The size of an integer or floating type. For `long double` it is an upper bound. */
export function bytesOf({ unqualified }: Pick<Type, "unqualified">, machine: Machine): number {
  const name = unqualified.replace(/^(un)?signed /, "");
  if (/^(char|char8_t|_Bool|bool)$/.test(name)) return 1;
  if (/^(short|char16_t)$/.test(name)) return 2;
  if (/^(double|long long)$/.test(name)) return 8;
  if (/^(long double|__int128)$/.test(name)) return 16;
  return name === "long" ? machine.longBytes : name === "int" ? machine.intBytes : 4;
}

/** The values that an integer type holds on every target with these sizes. Plain `char` may have either sign. */
export function valuesOf(type: Type, machine: Machine): { readonly min: bigint; readonly max: bigint } {
  const bits = BigInt(8 * bytesOf(type, machine));
  if (/^(char|wchar_t)$/.test(type.unqualified)) return { min: 0n, max: 127n };
  return type.isUnsigned
    ? { min: 0n, max: (1n << bits) - 1n }
    : { min: -(1n << (bits - 1n)), max: (1n << (bits - 1n)) - 1n };
}
