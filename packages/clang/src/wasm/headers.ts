/**
 * The WebAssembly clang ships the C library of 32-bit WASI. These headers come before it in the search path and
 * give its types and limits the widths, and the underlying types, that they have with glibc on the real target.
 */

const typedefs = Object.entries({
  size_t: "__SIZE_TYPE__",
  ssize_t: "__PTRDIFF_TYPE__",
  off_t: "long",
  ptrdiff_t: "__PTRDIFF_TYPE__",
  intptr_t: "__INTPTR_TYPE__",
  uintptr_t: "__UINTPTR_TYPE__",
  int64_t: "__INT64_TYPE__",
  uint64_t: "__UINT64_TYPE__",
  u_int64_t: "__UINT64_TYPE__",
  intmax_t: "__INTMAX_TYPE__",
  uintmax_t: "__UINTMAX_TYPE__",
}).map(
  ([name, type]) => `#if defined(__NEED_${name}) && !defined(__DEFINED_${name})
typedef ${type} ${name};
#define __DEFINED_${name}
#endif
`,
);

const fastTypes = [16, 32].map(
  (bits) => `#ifdef __linux__
typedef __INTPTR_TYPE__ int_fast${bits}_t;
typedef __UINTPTR_TYPE__ uint_fast${bits}_t;
#define INT_FAST${bits}_MIN INTPTR_MIN
#define INT_FAST${bits}_MAX INTPTR_MAX
#define UINT_FAST${bits}_MAX UINTPTR_MAX
#else
typedef int int_fast${bits}_t;
typedef unsigned uint_fast${bits}_t;
#define INT_FAST${bits}_MIN INT32_MIN
#define INT_FAST${bits}_MAX INT32_MAX
#define UINT_FAST${bits}_MAX UINT32_MAX
#endif
`,
);

const longDoubleLimits = "MIN MAX EPSILON MANT_DIG MIN_EXP MAX_EXP DIG MIN_10_EXP MAX_10_EXP"
  .split(" ")
  .map((limit) => `#define LDBL_${limit} __LDBL_${limit}__\n`);

/** WASI's own header for one type, guarded as it is there. */
const typeHeader = (name: string, type: string): [string, string] => [
  `__typedef_${name}.h`,
  `#pragma once\ntypedef ${type} ${name};\n#define __DEFINED_${name}\n`,
];

/** Reads a WASI header that refuses other targets, without showing these macros to the user's code. */
const posingAs = (header: string, ...macros: string[]): [string, string] => [
  header,
  `${macros.map((macro) => `#pragma push_macro("${macro}")\n#undef ${macro}\n#define ${macro} 1\n`).join("")}#include_next <${header}>
${macros.map((macro) => `#pragma pop_macro("${macro}")\n`).join("")}`,
];

export const TARGET_HEADERS: Readonly<Record<string, string>> = {
  "bits/alltypes.h": `#if __SIZEOF_INT__ != 4
#error The C library of the WebAssembly clang needs a 32-bit int. Give the folder of the headers for this target with -I.
#endif
${typedefs.join("")}#include_next <bits/alltypes.h>\n`,
  "bits/stdint.h": `${fastTypes.join("")}#define INTPTR_MIN (-__INTPTR_MAX__ - 1)
#define INTPTR_MAX __INTPTR_MAX__
#define UINTPTR_MAX __UINTPTR_MAX__
#define PTRDIFF_MIN (-__PTRDIFF_MAX__ - 1)
#define PTRDIFF_MAX __PTRDIFF_MAX__
#define SIZE_MAX __SIZE_MAX__
`,
  "bits/float.h": `${longDoubleLimits.join("")}#define LDBL_TRUE_MIN __LDBL_DENORM_MIN__
#define DECIMAL_DIG __DECIMAL_DIG__
#define FLT_EVAL_METHOD __FLT_EVAL_METHOD__
`,
  "wasi/api.h": "",
  "wasi/version.h": "",
  "bits/limits.h": "#define PAGESIZE 4096\n",
  "__errno.h": `#pragma once
#ifdef __cplusplus
extern "C"
#endif
int *__errno_location(void) __attribute__((__nothrow__, __const__));
#define errno (*__errno_location())
`,
  ...Object.fromEntries([
    ...["time_t", "off_t", "clock_t", "suseconds_t"].map((name) => typeHeader(name, "long")),
    typeHeader("ssize_t", "__PTRDIFF_TYPE__"),
    posingAs("__header_sys_socket.h", "__wasip1__"),
    posingAs("setjmp.h", "__wasm_exception_handling__"),
  ]),
};

/** Opens the parts of the library that WASI lacks. Nothing is ever linked. */
export const LIBRARY_FLAGS: readonly string[] = ["SIGNAL", "MMAN", "PROCESS_CLOCKS", "GETPID"].map(
  (part) => `-D_WASI_EMULATED_${part}`,
);
