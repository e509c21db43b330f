/** What a C kernel may need before its own code. Each part is printed only if the code after it names it. */
import type { Element, Type } from "../code/ir";

export const types: Readonly<Record<Exclude<Type, "array"> | Element, string>> = {
  bool: "int",
  index: "int64_t",
  position: "loopscope_position",
  coordinate: "int32_t",
  i32: "int32_t",
  i64: "int64_t",
  f32: "float",
  f64: "double",
  complex: "double",
};

export const tensorType = `#ifndef LOOPSCOPE_TENSOR
#define LOOPSCOPE_TENSOR
#ifndef LOOPSCOPE_POSITION
#define LOOPSCOPE_POSITION int64_t
#endif
typedef LOOPSCOPE_POSITION loopscope_position;
typedef struct {
  int64_t shape[16];                 /* for each dimension */
  loopscope_position *positions[16]; /* for each compressed level */
  int32_t *coordinates[16];          /* for each compressed or singleton level */
  void *values;                      /* complex values are pairs of double */
} loopscope_tensor;
enum { LOOPSCOPE_OK, LOOPSCOPE_BAD_SHAPE, LOOPSCOPE_NO_MEMORY };
#endif`;

const vectors = `#ifndef LOOPSCOPE_VECTOR
/* The processor's widest vectors. Without the extension of GCC and clang, a vector is one value. */
#ifndef __GNUC__
#define LOOPSCOPE_VECTOR
#define LOOPSCOPE_LANE(vector, lane) (vector)
#else
#if defined(__AVX512F__)
#define LOOPSCOPE_VECTOR __attribute__((vector_size(64), aligned(4), may_alias))
#elif defined(__AVX__)
#define LOOPSCOPE_VECTOR __attribute__((vector_size(32), aligned(4), may_alias))
#else
#define LOOPSCOPE_VECTOR __attribute__((vector_size(16), aligned(4), may_alias))
#endif
#define LOOPSCOPE_LANE(vector, lane) (vector)[lane]
#endif
typedef double f64x LOOPSCOPE_VECTOR;
typedef float f32x LOOPSCOPE_VECTOR;
typedef uint64_t i64x LOOPSCOPE_VECTOR;
typedef uint32_t i32x LOOPSCOPE_VECTOR;
enum { f64_lanes = sizeof(f64x) / 8, f32_lanes = sizeof(f32x) / 4, i64_lanes = f64_lanes, i32_lanes = f32_lanes };
#endif`;

const threads = `#ifndef LOOPSCOPE_OMP
#ifdef _OPENMP
#include <omp.h>
#define LOOPSCOPE_OMP(directive) _Pragma(#directive)
#define LOOPSCOPE_THREAD omp_get_thread_num()
#ifndef LOOPSCOPE_THREADS
#define LOOPSCOPE_THREADS omp_get_max_threads()
#endif
#else
#define LOOPSCOPE_OMP(directive)
#define LOOPSCOPE_THREAD 0
#undef LOOPSCOPE_THREADS
#define LOOPSCOPE_THREADS 1
#endif
#ifndef LOOPSCOPE_GRAIN
#define LOOPSCOPE_GRAIN GRAIN /* the least work in a chunk, in steps of a sparse loop */
#endif
#endif`;

/** Waking an OpenMP thread takes a few microseconds. */
export const nativeGrain = 2500;

const memory = `#ifndef LOOPSCOPE_ALLOCATE
#define LOOPSCOPE_ALLOCATE(count, size, number) \\
  ((count) * (double)(size) < (double)(SIZE_MAX / 2) ? malloc((size_t)(count) * (size) + 1) : NULL)
#define LOOPSCOPE_SHRINK(array, bytes) realloc(array, (bytes) + 1)
#define LOOPSCOPE_FREE(array) free(array)
#endif`;

const unroll = "#ifdef __GNUC__\n#pragma GCC unroll 16\n#endif";

function extremum(name: string, type: string, symbol: string): string {
  const test = `a ${symbol} b${type.startsWith("int") ? "" : " || a != a"}`;
  return `static inline ${type} ${name}(${type} a, ${type} b) { return ${test} ? a : b; }`;
}

function multiplyAdd(type: "f32" | "f64"): string {
  const scalar = types[type];
  return `static inline ${scalar} fma_${type}(${scalar} a, ${scalar} b, ${scalar} c) {
#if defined(FP_FAST_FMA) || defined(__FMA__) || defined(__ARM_FEATURE_FMA)
  return fma${type === "f32" ? "f" : ""}(a, b, c);
#else
  return a * b + c;
#endif
}`;
}

/** A function of vectors from one of their lanes. Compilers turn it into one instruction where there is one. */
function lanewise(name: string, type: string, scalar: string, arity: number): [string, string] {
  const names = ["a", "b", "c"].slice(0, arity);
  return [
    `${name}_${type}x`,
    `static inline ${type}x ${name}_${type}x(${names.map((operand) => `${type}x ${operand}`).join(", ")}) {
  ${type}x result = a;
${unroll}
  for (int lane = 0; lane < ${type}_lanes; lane++)
    LOOPSCOPE_LANE(result, lane) = ${scalar}(${names.map((operand) => `LOOPSCOPE_LANE(${operand}, lane)`).join(", ")});
  return result;
}`,
  ];
}

function vectorFunctions(type: "i32" | "i64" | "f32" | "f64"): [string, string][] {
  const scalar = types[type];
  const lane = type.startsWith("i") ? `u${scalar}` : scalar;
  const halves = [8, 4, 2, 1].map(
    (half) =>
      `${unroll}\n  for (int lane = 0; lane < ${half} && ${half} < ${type}_lanes; lane++) part[lane] += part[(lane + ${half}) % ${type}_lanes];`,
  );
  const total = `static inline ${scalar} total_${type}x(${type}x a) {
  ${lane} part[16];
  memcpy(part, &a, sizeof a);
${halves.join("\n")}
  return (${scalar})part[0];
}`;
  const suffix = type === "f32" ? "f" : "";
  return [
    [
      `splat_${type}x`,
      `static inline ${type}x splat_${type}x(${lane} a) { return a ${type.startsWith("i") ? "+" : "-"} (${type}x){0}; }`,
    ],
    [`total_${type}x`, total],
    ...(type.startsWith("i")
      ? []
      : [
          ...["sqrt", "floor", "ceil"].map((name) => lanewise(name, type, name + suffix, 1)),
          lanewise("abs", type, `fabs${suffix}`, 1),
          ...["min", "max"].map((name) => lanewise(name, type, `${name}_${type}`, 2)),
          lanewise("fma", type, `fma_${type}`, 3),
        ]),
  ];
}

const numberTypes = ["i32", "i64", "f32", "f64"] as const;

/** Each comes after those that it calls. */
export const functions: ReadonlyMap<string, string> = new Map([
  ...numberTypes.flatMap((type): [string, string][] => [
    [`min_${type}`, extremum(`min_${type}`, types[type], "<")],
    [`max_${type}`, extremum(`max_${type}`, types[type], ">")],
  ]),
  ["fma_f32", multiplyAdd("f32")],
  ["fma_f64", multiplyAdd("f64")],
  ...numberTypes.flatMap(vectorFunctions),
  [
    "lowest_bit",
    `static inline int64_t lowest_bit(uint64_t word) {
#ifdef __GNUC__
  return __builtin_ctzll(word);
#else
  int64_t bit = 0;
  while (!(word >> bit & 1)) bit++;
  return bit;
#endif
}`,
  ],
  [
    "trim",
    `static void *trim(void *array, size_t bytes) {
  void *shorter = LOOPSCOPE_SHRINK(array, bytes);
  return shorter ? shorter : array;
}`,
  ],
]);

export const libraryNames: readonly string[] = [
  ...functions.keys(),
  ...numberTypes.flatMap((type) => [`${type}x`, `${type}_lanes`]),
];

/** The parts that some code needs, in order. */
export function libraryFor(code: string): string[] {
  const parts: string[] = [];
  const all = () => [...parts, code].join("\n");
  for (const [name, definition] of [...functions].reverse())
    if (all().includes(`${name}(`)) parts.unshift(definition);
  if (/\b[fi](32|64)x\b/.test(all())) parts.unshift(vectors);
  if (code.includes("LOOPSCOPE_OMP")) parts.unshift(threads.replace(" GRAIN ", ` ${nativeGrain} `));
  return [memory, ...parts];
}
