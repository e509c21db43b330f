const ignoringNaN = (choose: (a: number, b: number) => number) => (a: number, b: number) =>
  Number.isNaN(a) ? b : Number.isNaN(b) ? a : choose(a, b);
const roundToEven = (x: number) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const SAME_IN_JAVASCRIPT = [
  "acos",
  "acosh",
  "asin",
  "asinh",
  "atan",
  "atan2",
  "atanh",
  "cbrt",
  "ceil",
  "cos",
  "cosh",
  "exp",
  "expm1",
  "floor",
  "hypot",
  "log",
  "log10",
  "log1p",
  "log2",
  "pow",
  "sin",
  "sinh",
  "sqrt",
  "tan",
  "tanh",
  "trunc",
] as const;

const MATHS = new Map<string, (...args: number[]) => number>([
  ...SAME_IN_JAVASCRIPT.map((name) => [name, Math[name]] as const),
  ...Object.entries({
    fabs: Math.abs,
    powi: Math.pow,
    exp2: (x: number) => 2 ** x,
    ldexp: (x: number, exponent: number) => x * 2 ** exponent,
    fmod: (a: number, b: number) => a % b,
    fmuladd: (a: number, b: number, c: number) => a * b + c,
    copysign: (a: number, b: number) => (b < 0 || Object.is(b, -0) ? -Math.abs(a) : Math.abs(a)),
    round: (x: number) => Math.sign(x) * Math.round(Math.abs(x)),
    rint: roundToEven,
    nearbyint: roundToEven,
    fmin: ignoringNaN(Math.min),
    fmax: ignoringNaN(Math.max),
    minnum: ignoringNaN(Math.min),
    maxnum: ignoringNaN(Math.max),
    minimum: Math.min,
    maximum: Math.max,
  }),
]);

/** A function of libm, or the intrinsic for it, before its result is rounded to its type. */
export function findFloatBuiltin(name: string): ((...args: number[]) => number) | undefined {
  return MATHS.get(name) ?? MATHS.get(name.replace(/f$/, ""));
}
