import { Context } from "../../src/index";

const EXTREMA = ["smax", "smin", "umax", "umin", "umin_seq"];

/** Two unknowns and two nested loops, at a width small enough to try every value. */
export function world(width) {
  const context = new Context();
  const outer = context.loop("%outer");
  const inner = context.loop("%inner", outer);
  const names = [context.unknown("%x", width), context.unknown("%y", width)];
  return { context, width, loops: [outer, inner], names };
}

export function* points({ width }, iterations = [0n, 1n, 2n, 5n, 11n]) {
  for (let x = 0n; x < 1n << BigInt(width); x++) {
    for (let y = 0n; y < 1n << BigInt(width); y++) {
      for (const [index, k] of iterations.entries()) {
        const values = { "%x": x, "%y": y, "%outer": iterations.at(-index), "%inner": k };
        yield { values, unknown: ({ name }) => values[name], iteration: ({ name }) => values[name] };
      }
    }
  }
}

/** A random expression, and beside it a function that computes its unsigned value with no folding at all. */
export function randomTree(setting, random, depth, width = setting.width, loops = setting.loops) {
  const { context } = setting;
  const wrap = (value, bits = width) => BigInt.asUintN(bits, value);
  const child = (bits = width, scope = loops) => randomTree(setting, random, depth - 1, bits, scope);
  const node = (expr, plain) => ({ expr, plain: (values) => wrap(plain(values)) });
  const resized = ({ expr, plain }, signedness) =>
    node(context.resize(expr, signedness, width), (values) =>
      signedness === "signed" ? BigInt.asIntN(expr.width, plain(values)) : plain(values),
    );
  if (depth <= 0) {
    const constant = BigInt(random.between(-4, 9));
    if (random.chance(0.35)) return node(context.constant(constant, width), () => constant);
    const unknown = random.pick(setting.names);
    return resized(
      { expr: unknown, plain: (values) => values[unknown.name] },
      random.pick(["signed", "unsigned"]),
    );
  }
  const choice = random.pick([
    "add",
    "add",
    "sub",
    "mul",
    "mul",
    "udiv",
    "urem",
    "cast",
    "cast",
    "extremum",
    "loop",
    "loop",
  ]);
  if (choice === "cast") return resized(child(random.between(1, 7)), random.pick(["signed", "unsigned"]));
  if (choice === "loop" && loops.length > 0) {
    const level = random.between(0, loops.length - 1);
    const chain = Array.from({ length: random.between(2, 3) }, () => child(width, loops.slice(0, level)));
    const operands = chain.map(({ expr }) => expr);
    return node(context.recurrence(operands, loops[level]), (values) => {
      const state = chain.map(({ plain }) => plain(values));
      for (let k = 0n; k < values[loops[level].name]; k++) {
        for (let index = 0; index + 1 < state.length; index++) state[index] += state[index + 1];
      }
      return state[0];
    });
  }
  const [a, b] = [child(), random.chance(0.3) ? randomTree(setting, random, 0, width, loops) : child()];
  const both = (expr, combine) => node(expr, (values) => combine(a.plain(values), b.plain(values)));
  if (choice === "extremum" || choice === "loop") {
    const kind = random.pick(EXTREMA);
    const read = (value) => (kind[0] === "s" ? BigInt.asIntN(width, value) : value);
    return both(context.extremum(kind, a.expr, b.expr), (p, q) =>
      read(p) > read(q) === kind.endsWith("max") ? p : q,
    );
  }
  const operations = {
    add: (p, q) => p + q,
    sub: (p, q) => p - q,
    mul: (p, q) => p * q,
    udiv: (p, q) => (q === 0n ? 0n : p / q),
    urem: (p, q) => (q === 0n ? p : p % q),
  };
  return both(context[choice](a.expr, b.expr), operations[choice]);
}

export function holds(predicate, left, right, width) {
  const read = (value) => (predicate[0] === "s" ? BigInt.asIntN : BigInt.asUintN)(width, value);
  const [a, b] = [read(left), read(right)];
  return { eq: a === b, ne: a !== b, lt: a < b, le: a <= b, gt: a > b, ge: a >= b }[predicate.slice(-2)];
}

export const PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

/** More cases for a longer search: `CASES=50 npx vitest run packages/scev`. */
export const SCALE = Number(process.env.CASES ?? 1);
