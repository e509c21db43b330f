import {
  type Call,
  calledFunction,
  type InstructionOf,
  type IrFunction,
  intrinsicName,
  type Value,
} from "@x/ir";
import { type Access, type Effect, FREE, plainAccess, type Size, sizeFrom, UNBOUNDED } from "./effect";

const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/**
 * The functions of libm that touch nothing but `errno` and the status flags, each also with `f` and `l`.
 * `lgamma` is missing because it sets `signgam`.
 */
const MATHS = words(`
  acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim
  floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp llrint llround log log10 log1p log2 logb lrint lround
  nearbyint nextafter nexttoward pow remainder rint round roundeven scalbln scalbn sin sinh sqrt tan tanh tgamma
  trunc y0 y1 yn cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp clog conj cpow cproj csin
  csinh csqrt ctan ctanh`);

/** What complex multiplication and division compile to. */
const COMPLEX_HELPER = /^__(mul|div)[sdx]c3$/;

/** Intrinsics that only compute. Hand-written IR may declare them without attributes. */
const ARITHMETIC = words(`
  abs smax smin umax umin scmp ucmp fmuladd minnum maxnum minimum maximum powi ctpop ctlz cttz bswap bitreverse
  fshl fshr expect is.constant objectsize sadd.sat ssub.sat uadd.sat usub.sat sadd.with.overflow
  ssub.with.overflow smul.with.overflow uadd.with.overflow usub.with.overflow umul.with.overflow`);

/** Intrinsics that claim to touch memory only so that optimisers keep them in place. */
const MARKERS = words(`
  lifetime.start lifetime.end invariant.start invariant.end assume stacksave stackrestore donothing sideeffect
  prefetch pseudoprobe var.annotation experimental.noalias.scope.decl fake.use`);

/** The functions of `<ctype.h>`, which read only the locale. */
const CHARACTER_FUNCTION =
  /^(is(alnum|alpha|blank|cntrl|x?digit|graph|print|punct|space)|(is|to)(lower|upper))$/;

/**
 * A pointer parameter: its index, what is done there, and to how many bytes. These are the value of another
 * parameter, at most that, the size of an `int` or of the first parameter, or those up to a terminator.
 */
type Use = readonly [
  parameter: number,
  kind: Access["kind"],
  size: { readonly exactly: number } | { readonly atMost: number } | "int" | "first" | "string",
];

const COPY: readonly Use[] = [
  [1, "read", { exactly: 2 }],
  [0, "write", { exactly: 2 }],
];
const FILL: readonly Use[] = [[0, "write", { exactly: 2 }]];
const COMPARE: readonly Use[] = [
  [0, "read", { atMost: 2 }],
  [1, "read", { atMost: 2 }],
];
const SCAN: readonly Use[] = [[0, "read", "string"]];
const SCAN_TWO: readonly Use[] = [...SCAN, [1, "read", "string"]];

const BYTE_FUNCTIONS: ReadonlyMap<string, readonly Use[]> = new Map([
  ...["memcpy", "memcpy.inline", "memmove", "mempcpy"].map((name) => [name, COPY] as const),
  ...["memset", "memset.inline"].map((name) => [name, FILL] as const),
  ...["memcmp", "bcmp", "strncmp"].map((name) => [name, COMPARE] as const),
  ...["strlen", "strchr", "strrchr"].map((name) => [name, SCAN] as const),
  ...["strcmp", "strstr", "strspn", "strcspn", "strpbrk"].map((name) => [name, SCAN_TWO] as const),
  [
    "rand_r",
    [
      [0, "read", "int"],
      [0, "write", "int"],
    ],
  ],
  ["bzero", [[0, "write", { exactly: 1 }]]],
  ["memchr", [[0, "read", { atMost: 2 }]]],
  ["strnlen", [[0, "read", { atMost: 1 }]]],
  [
    "strcpy",
    [
      [1, "read", "string"],
      [0, "write", "string"],
    ],
  ],
  ["strncpy", [[1, "read", { atMost: 2 }], ...FILL]],
]);

const MATHS_WITH_RESULTS: ReadonlyMap<string, readonly Use[]> = new Map([
  ["frexp", [[1, "write", "int"]]],
  ["modf", [[1, "write", "first"]]],
  ["remquo", [[2, "write", "int"]]],
  [
    "sincos",
    [
      [1, "write", "first"],
      [2, "write", "first"],
    ],
  ],
]);

/** The functions that return new memory. */
const ALLOCATORS =
  /^([mcv]alloc|realloc|aligned_alloc|memalign|_Zn[wa][jmy](St11align_val_t)?(RKSt9nothrow_t)?)$/;

/** `free`, `realloc`, and `delete` in all its forms. */
const DEALLOCATORS = /^(free|realloc|_Zd[la]Pv[jmy]?(St11align_val_t)?)$/;

/** The queries of the OpenMP runtime whose answers are the same on every thread. */
const OPENMP_QUERIES = /^omp_get_(max_threads|num_procs|thread_limit|wtick)$/;

/** The effect of a call, and whether it may set `errno` as well. */
export interface CallEffect extends Effect {
  readonly setsErrno?: boolean;
}

/** The effect of an intrinsic or a C library function that we know by name. None keeps a pointer. */
export function libraryEffect(call: InstructionOf<Call>): CallEffect | undefined {
  const intrinsic = intrinsicName(call);
  if (intrinsic) {
    if (ARITHMETIC.has(intrinsic) || MARKERS.has(intrinsic) || MATHS.has(intrinsic)) return FREE;
    const effect = effectOfUses(call, BYTE_FUNCTIONS.get(intrinsic));
    const volatile = call.operands.length > 4 ? call.operands.at(-1) : undefined;
    if (!effect || (volatile?.kind === "int" && volatile.value === 0n)) return effect;
    return {
      ...effect,
      accesses: effect.accesses.map((access) => ({ ...access, volatile: true })),
      obstacle: { kind: "volatile", message: `${intrinsic} is volatile` },
    };
  }
  const callee = calledFunction(call);
  if (!callee || !isFromLibrary(callee, call)) return undefined;
  const { name, signature } = callee;
  if (COMPLEX_HELPER.test(name) && takesNoPointer(callee)) return FREE;
  // The function stands for the library's own data, which only a call with unknown effects can change.
  if ((CHARACTER_FUNCTION.test(name) || OPENMP_QUERIES.test(name)) && takesNoPointer(callee))
    return { ...FREE, accesses: [plainAccess(call, "read", callee, UNBOUNDED, false)] };
  // To end an object's life conflicts with every other access to it, as a write of all its bytes would.
  const ending = releases(call) ? [plainAccess(call, "write", call.operands[1]!, UNBOUNDED, false)] : [];
  if (ALLOCATORS.test(name) && call.type.kind === "pointer")
    return { ...FREE, accesses: ending, allocates: true, setsErrno: true };
  if (ending.length > 0) return { ...FREE, accesses: ending };
  const stem = name.replace(/[fl]$/, "");
  const setsErrno = call.attributes.memory.errno.includes("write");
  const copies = MATHS.has(name) || MATHS.has(stem) ? copiedOperands(call) : undefined;
  if (copies) return { ...FREE, accesses: copies, setsErrno };
  if (!signature.parameters.some((type) => type.kind === "float" || type.kind === "vector"))
    return effectOfUses(call, BYTE_FUNCTIONS.get(name));
  if ((MATHS.has(name) || MATHS.has(stem)) && takesNoPointer(callee)) return { ...FREE, setsErrno };
  const effect = effectOfUses(call, MATHS_WITH_RESULTS.get(name) ?? MATHS_WITH_RESULTS.get(stem));
  return effect && { ...effect, setsErrno };
}

/** Whether a call returns new memory. Old code declares `malloc` itself, without the attribute. */
export function allocates(call: InstructionOf<Call>): boolean {
  if (call.resultAttributes.noalias) return true;
  const callee = calledFunction(call);
  return callee !== undefined && ALLOCATORS.test(callee.name) && isFromLibrary(callee, call);
}

/** Whether a call ends the life of the object that its first argument points to. */
export function releases(call: InstructionOf<Call>): boolean {
  return DEALLOCATORS.test(libraryName(call) ?? "") && call.operands[1]?.type.kind === "pointer";
}

/** The name of a callee that this module leaves to a library, or to another file. */
export function libraryName(call: InstructionOf<Call>): string | undefined {
  const callee = calledFunction(call);
  return callee && (!callee.defined || callee.linkage === "available_externally") ? callee.name : undefined;
}

/** Whether a pointer is to one of glibc's tables of characters, or to where it keeps that table's address. */
export function isLocaleTable(pointer: Value): boolean {
  if (pointer.kind !== "instruction") return false;
  const source = pointer.op === "load" ? pointer.operands[0] : pointer;
  const callee = source.kind === "instruction" && source.op === "call" ? calledFunction(source) : undefined;
  return callee?.defined === false && /^__ctype_(b|toupper|tolower)_loc$/.test(callee.name);
}

/** A name means nothing if the program defines it, or was compiled with `-fno-builtin`. */
function isFromLibrary(callee: IrFunction, call: InstructionOf<Call>): boolean {
  const { flags } = call.attributes;
  return (
    (!callee.defined || callee.linkage === "available_externally") &&
    (flags.has("builtin") || !flags.has("nobuiltin")) &&
    !callee.signature.variadic
  );
}

/** The accesses of a call whose only pointers carry values that are too large for registers, such as complex numbers. */
function copiedOperands(call: InstructionOf<Call>): Access[] | undefined {
  const accesses: Access[] = [];
  for (const [index, pointer] of call.operands.slice(1).entries()) {
    if (pointer.type.kind !== "pointer") continue;
    const { byval, sret } = call.argumentAttributes[index] ?? {};
    const bytes = byval ?? sret;
    if (bytes === undefined) return undefined;
    accesses.push(plainAccess(call, byval ? "read" : "write", pointer, { kind: "constant", bytes }, true));
  }
  return accesses.length > 0 ? accesses.sort((a, b) => a.kind.localeCompare(b.kind)) : undefined;
}

function takesNoPointer(callee: IrFunction): boolean {
  return callee.signature.parameters.every((type) => type.kind !== "pointer");
}

/** Undefined if the call does not have the standard prototype. */
function effectOfUses(call: InstructionOf<Call>, uses: readonly Use[] | undefined): Effect | undefined {
  const [, ...args] = call.operands;
  const pointers = args.filter((argument) => argument.type.kind === "pointer");
  if (!uses || pointers.length !== new Set(uses.map(([parameter]) => parameter)).size) return undefined;
  const accesses: Access[] = [];
  for (const [parameter, kind, extent] of uses) {
    const pointer = args[parameter];
    if (pointer?.type.kind !== "pointer") return undefined;
    let size: Size = UNBOUNDED;
    if (typeof extent === "object") {
      const length = args["exactly" in extent ? extent.exactly : extent.atMost];
      if (length?.type.kind !== "int") return undefined;
      size = sizeFrom(length);
    } else if (extent !== "string") {
      size = { kind: "constant", bytes: extent === "int" ? 4n : args[0]!.type.storeSize };
    }
    const certain = typeof extent === "object" ? "exactly" in extent : extent !== "string";
    accesses.push(plainAccess(call, kind, pointer, size, certain));
  }
  return { ...FREE, accesses };
}
