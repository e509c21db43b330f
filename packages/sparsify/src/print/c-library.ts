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

/** Macros, since a function that takes a vector wider than the processor's has no settled calling convention. */
const quads = `#if defined(__GNUC__) && !defined(first_f64x4)
typedef double f64x4 __attribute__((vector_size(32), aligned(4), may_alias));
typedef float f32x4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef double f64x2 __attribute__((vector_size(16)));
typedef int64_t i64x4 __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t i32x4 __attribute__((vector_size(16), aligned(4), may_alias));
static const struct { int64_t wide[8]; int32_t narrow[8]; } loopscope_masks = {{-1, -1, -1, -1}, {-1, -1, -1, -1}};
typedef uint64_t loopscope_pair __attribute__((aligned(4), may_alias));
#define LOOPSCOPE_HALF(at, half) (uint32_t)(*(const loopscope_pair *)(at) >> 32 * ((half) ^ (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)))
#define splat_f64x4(a) ((double)(a) - (f64x4){0})
#define splat_f32x4(a) ((float)(a) - (f32x4){0})
#define first_f64x4(a, n) (f64x4)((i64x4)(a) & *(const i64x4 *)&loopscope_masks.wide[4 - (n)])
#define first_f32x4(a, n) (f32x4)((i32x4)(a) & *(const i32x4 *)&loopscope_masks.narrow[4 - (n)])
#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define LOOPSCOPE_FMA4(type, f, a, b, c) __extension__({ const type a_ = (a), b_ = (b); \\
  (type){f(a_[0], b_[0], c[0]), f(a_[1], b_[1], c[1]), f(a_[2], b_[2], c[2]), f(a_[3], b_[3], c[3])}; })
#else
#define LOOPSCOPE_FMA4(type, f, a, b, c) ((a) * (b) + c)
#endif
#define fma_f64x4(a, b, c) LOOPSCOPE_FMA4(f64x4, fma, a, b, c)
#define fma_f32x4(a, b, c) LOOPSCOPE_FMA4(f32x4, fmaf, a, b, c)
#define total_f64x4(a) __extension__({ const f64x2 pair_ = (f64x2){a[0], a[1]} + (f64x2){a[2], a[3]}; pair_[0] + pair_[1]; })
#define total_f32x4(a) ((a[0] + a[2]) + (a[1] + a[3]))
#endif`;

const prefetch = `#ifdef __GNUC__
#define LOOPSCOPE_PREFETCH(address) __builtin_prefetch(address)
#else
#define LOOPSCOPE_PREFETCH(address)
#endif`;

/** Waking a native thread takes a few microseconds. */
export const nativeGrain = 4000;

const threads = `#ifndef LOOPSCOPE_RUN_CHUNKS
#ifdef _OPENMP
#include <omp.h>
#ifndef LOOPSCOPE_THREADS
#define LOOPSCOPE_THREADS omp_get_max_threads()
#endif
#else
#undef LOOPSCOPE_THREADS
#define LOOPSCOPE_THREADS 1
#endif
#ifndef LOOPSCOPE_GRAIN
#define LOOPSCOPE_GRAIN ${nativeGrain} /* the least work in a chunk, in steps of a sparse loop */
#endif
#define LOOPSCOPE_RUN_CHUNKS loopscope_run_chunks
typedef void loopscope_task(const void *shared, int64_t chunk, int64_t thread);

/* Any thread runs a chunk, finishes it after those before it are finished, and delivers it. The last two come together. */
static inline void
loopscope_run_chunks(loopscope_task *run, loopscope_task *finish, loopscope_task *deliver, const void *shared,
                     int64_t chunks, int64_t threads) {
#ifdef _OPENMP
  if (chunks > 1 && !finish) {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t chunk = 0; chunk < chunks; chunk++) run(shared, chunk, omp_get_thread_num());
    return;
  }
  if (chunks > 1) {
#pragma omp parallel for schedule(dynamic) num_threads(threads) ordered
    for (int64_t chunk = 0; chunk < chunks; chunk++) {
      run(shared, chunk, omp_get_thread_num());
#pragma omp ordered
      finish(shared, chunk, omp_get_thread_num());
      deliver(shared, chunk, omp_get_thread_num());
    }
    return;
  }
#endif
  (void)threads;
  for (int64_t chunk = 0; chunk < chunks; chunk++) {
    run(shared, chunk, 0);
    if (finish) finish(shared, chunk, 0), deliver(shared, chunk, 0);
  }
}
#endif`;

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
  const total = `static inline ${scalar} total_${type}x(${type}x a) {
#ifdef __GNUC__
  typedef ${lane} part __attribute__((vector_size(16)));
  union { ${type}x whole; part parts[4]; } split = {a};
  part sum = split.parts[0];
  if (sizeof a > 16) sum += split.parts[1];
  if (sizeof a > 32) sum += split.parts[2] + split.parts[3];
  return (${scalar})(${type.endsWith("64") ? "sum[0] + sum[1]" : "(sum[0] + sum[2]) + (sum[1] + sum[3])"});
#else
  return (${scalar})a;
#endif
}`;
  const comparison = ([name, symbol]: [string, string]): [string, string] => [
    `${name}_${type}x`,
    `static inline ${type}x ${name}_${type}x(${type}x a, ${type}x b) {
#ifdef __GNUC__
  return (${type}x)((i${type.slice(1)}x)(a ${symbol} b) & (i${type.slice(1)}x)(1 + (${type}x){0}));
#else
  return a ${symbol} b;
#endif
}`,
  ];
  const stream = `/* Stores past the cache, if asked to. */
static inline void stream_${type}x(${scalar} *to, ${type}x a, int bypasses) {
#if defined(__GNUC__) && defined(__AVX__)
  if (bypasses && (uintptr_t)to % sizeof a == 0) {
    __asm__("vmovntps %1, %0" : "=m"(*(${type}x *)to) : "v"(a));
    return;
  }
#endif
  (void)bypasses;
  *(${type}x *)to = a;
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
          ...Object.entries({ eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" }).map(comparison),
          [`stream_${type}x`, stream] as [string, string],
          lanewise("abs", type, `fabs${suffix}`, 1),
          ...["min", "max"].map((name) => lanewise(name, type, `${name}_${type}`, 2)),
          lanewise("fma", type, `fma_${type}`, 3),
        ]),
  ];
}

const numberTypes = ["i32", "i64", "f32", "f64"] as const;

/** Each comes after those that it calls. */
const functions: ReadonlyMap<string, string> = new Map([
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
  if (code.includes("x4(")) parts.unshift(quads);
  if (code.includes("LOOPSCOPE_PREFETCH")) parts.unshift(prefetch);
  if (code.includes("LOOPSCOPE_RUN_CHUNKS")) parts.unshift(threads);
  return [memory, ...parts];
}
