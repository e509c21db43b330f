/** Dense evaluation of the generator's trees. It shares nothing with the compiler. */
import { max, min } from "@x/base";
import { entries } from "@x/tensor";

const truth = (test) => (a, b) => Number(test(a, b));
const comparisons = {
  "==": truth((a, b) => a === b),
  "!=": truth((a, b) => a !== b),
  "<": truth((a, b) => a < b),
  "<=": truth((a, b) => a <= b),
  ">": truth((a, b) => a > b),
  ">=": truth((a, b) => a >= b),
};

const real = {
  ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name]])),
  ...comparisons,
  of: Number,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / (b + 0),
  neg: (a) => -a,
  relu: (a) => Math.max(a, 0),
  second: (a, b) => (a === Infinity ? a : b),
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : (a + 0) ** b),
};

function integers(bits) {
  const exact = {
    ...comparisons,
    of: (a) =>
      a === Infinity ? 2n ** BigInt(bits - 1) - 1n : a === -Infinity ? -(2n ** BigInt(bits - 1)) : a,
    "+": (a, b) => a + b,
    "-": (a, b) => a - b,
    "*": (a, b) => a * b,
    "/": (a, b) => (b === 0n ? 0n : a / b),
    neg: (a) => -a,
    abs: (a) => (a < 0n ? -a : a),
    sign: (a) => Math.sign(Number(a)),
    relu: (a) => (a < 0n ? 0n : a),
    min,
    max,
    and: (a, b) => a & b,
    or: (a, b) => a | b,
    xor: (a, b) => a ^ b,
  };
  const wrapped = Object.entries(exact).map(([name, run]) => [
    name,
    (a, b) => BigInt.asIntN(bits, BigInt(run(a, b))),
  ]);
  return Object.fromEntries(wrapped);
}

const polar = (length, angle) => ({ re: length * Math.cos(angle), im: length * Math.sin(angle) });
const complex = {
  of: (a) => (typeof a === "object" ? a : { re: a, im: 0 }),
  "+": (a, b) => ({ re: a.re + b.re, im: a.im + b.im }),
  "-": (a, b) => ({ re: a.re - b.re, im: a.im - b.im }),
  "*": (a, b) => ({ re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re }),
  "/": (a, b) => {
    const [product, norm] = [complex["*"](a, complex.conj(b)), b.re ** 2 + b.im ** 2];
    return { re: product.re / norm, im: product.im / norm };
  },
  "==": (a, b) => complex.of(Number(a.re === b.re && a.im === b.im)),
  "!=": (a, b) => complex.of(Number(a.re !== b.re || a.im !== b.im)),
  neg: (a) => ({ re: -a.re, im: -a.im }),
  conj: (a) => ({ re: a.re, im: -a.im }),
  real: (a) => complex.of(a.re),
  imag: (a) => complex.of(a.im),
  abs: (a) => complex.of(Math.hypot(a.re, a.im)),
  exp: (a) => polar(Math.exp(a.re), a.im),
};

const single = Object.fromEntries(
  Object.entries(real).map(([name, run]) => [name, (...values) => Math.fround(run(...values))]),
);

const fields = { f64: real, f32: single, i32: integers(32), i64: integers(64), complex };

const semirings = {
  "min-plus": { "+": "min", "*": "+", zero: Infinity },
  "min-second": { "+": "min", "*": "second", zero: Infinity },
  "max-plus": { "+": "max", "*": "+", zero: -Infinity },
  "max-min": { "+": "max", "*": "min", zero: -Infinity },
};

const magnitude = (value) =>
  typeof value === "object" ? Math.hypot(value.re, value.im) : Math.abs(Number(value));

export function* coordinatesOf(sizes) {
  if (sizes.length === 0) yield [];
  else
    for (let first = 0; first < sizes[0]; first++)
      for (const rest of coordinatesOf(sizes.slice(1))) yield [first, ...rest];
}

const freeOfTensors = (node) =>
  node.kind === "index" ||
  node.kind === "number" ||
  (node.kind === "operator" && node.operands.every(freeOfTensors));

const storedValues = (tensor) => new Map([...entries(tensor)].map(([at, value]) => [at.join(), value]));

/**
 * Each element of the result, by its coordinates. An absent entry times anything is absent. The language leaves
 * open whether some other zero that comes of absent entries, like `max(a, 0)`, does so too: such a cell is `open`.
 */
export function evaluateDensely({ left, accumulates, tree, sizes, inputs, type, semiring, shape }) {
  const field = fields[type];
  const ring = semirings[semiring];
  const zero = field.of(ring?.zero ?? 0);
  const tensors = Object.entries(inputs).filter(([, input]) => typeof input === "object");
  const stored = new Map(tensors.map(([name, tensor]) => [name, storedValues(tensor)]));
  const place = (subscripts, at) =>
    subscripts
      .map(({ constant, terms, scalar, gather }) =>
        gather
          ? inputs[gather.name].values[at[gather.index]]
          : terms.reduce(
              (sum, [index, factor]) => sum + factor * at[index],
              constant + (inputs[scalar] ?? 0),
            ),
      )
      .join();
  const nothing = { value: zero, absent: true, derived: true };
  let cell = { open: false, scale: 1 };

  const operate = (operator, parts) => {
    if (operator === "*" && parts.some(({ absent }) => absent))
      return { value: zero, absent: true, derived: true };
    const value = field[ring?.[operator] ?? operator](...parts.map((part) => part.value));
    const isZero = (part) => magnitude(part.value) === 0;
    if (operator === "*" && ring === undefined && parts.some((part) => part.derived && isZero(part)))
      cell.open ||= !isZero({ value });
    if (Number.isFinite(magnitude(value))) cell.scale = Math.max(cell.scale, magnitude(value));
    const keepsAbsence =
      operator === "+" || (ring === undefined && ["-", "neg", "abs", "sqrt", "sin"].includes(operator));
    return {
      value,
      absent: keepsAbsence && parts.every(({ absent }) => absent),
      derived: parts.some(({ derived }) => derived),
    };
  };

  const evaluate = (node, at) => {
    if (node.kind === "number") return { value: field.of(node.value) };
    if (node.kind === "index") return { value: field.of(at[node.index]) };
    if (node.kind === "operator") {
      const result = operate(
        node.operator,
        node.operands.map((operand) => evaluate(operand, at)),
      );
      // A comparison of indices is absent where it is false.
      return { ...result, derived: result.derived || freeOfTensors(node) || node.isBand };
    }
    // An earlier result may be dense, and then holds zeros where its expression is absent.
    if (node.kind === "named") return { value: evaluate(node.body, at).value, derived: true };
    if (node.kind === "concat") {
      const { start, tensor } = node.parts.find(({ end }) => at[node.index] < end);
      return evaluate(tensor, { ...at, [node.index]: at[node.index] - start });
    }
    if (node.kind === "stored" || node.kind === "where") {
      const [first, chosen, otherwise] = node.operands;
      const test = evaluate(first, at);
      const holds = node.kind === "stored" ? !test.absent : magnitude(test.value) !== 0;
      if (!holds && otherwise === undefined) return { ...nothing, isLeftOut: true };
      return { value: evaluate(holds ? chosen : otherwise, at).value, derived: true };
    }
    if (node.kind === "tensor") {
      const value = stored.get(node.name).get(place(node.subscripts, at));
      return value === undefined ? { value: zero, absent: true, derived: true } : { value: field.of(value) };
    }
    const terms = [...coordinatesOf(node.indices.map((index) => sizes[index]))].map((own) =>
      evaluate(node.body, { ...at, ...Object.fromEntries(node.indices.map((index, k) => [index, own[k]])) }),
    );
    const kept = terms.filter(({ isLeftOut }) => !isLeftOut);
    if (node.reducer.startsWith("arg")) {
      const beats = (a, b) =>
        (node.reducer === "argmin" ? a < b : a > b) || (Number.isNaN(a) && !Number.isNaN(b));
      const best = kept.reduce((a, b) => (beats(b.value, a.value) ? b : a), kept[0]);
      return { value: field.of(terms.indexOf(best)) };
    }
    const leavesOut =
      node.body.kind === "stored" || (node.body.kind === "where" && node.body.operands.length === 2);
    if (leavesOut && kept.length === 0) return { value: zero, derived: true };
    const identity = { sum: zero, prod: field.of(1), min: field.of(Infinity), max: field.of(-Infinity) }[
      node.reducer
    ];
    if (terms.length === 0) return { value: identity, derived: true };
    const total = kept.reduce((a, b) =>
      operate({ sum: "+", prod: "*" }[node.reducer] ?? node.reducer, [a, b]),
    );
    return node.reducer === "sum" ? total : { ...total, absent: false };
  };

  const cells = new Map();
  for (const at of coordinatesOf(shape)) {
    const before = accumulates ? stored.get(left.name).get(at.join()) : undefined;
    cells.set(at.join(), { value: before === undefined ? zero : field.of(before), open: false, scale: 1 });
  }
  for (const own of coordinatesOf(left.indices.map((index) => sizes[index]))) {
    const at = Object.fromEntries(left.indices.map((index, k) => [index, own[k]]));
    cell = cells.get(place(left.subscripts, at));
    cell.value = operate("+", [{ value: cell.value }, evaluate(tree, at)]).value;
  }
  return { cells, zero };
}

/** The first element in which a result differs from dense evaluation, if there is one. */
export function firstDifference(result, { cells, zero }, type) {
  const stored = storedValues(result);
  const tolerance = type === "f32" ? 1e-4 : 1e-10;
  for (const [at, { value, open, scale }] of cells) {
    const actual = fields[type].of(stored.get(at) ?? zero);
    let agrees = actual === value || Object.is(actual, value);
    if (type === "complex" && !Number.isFinite(magnitude(value)))
      agrees = !Number.isFinite(magnitude(actual));
    else if (typeof value !== "bigint")
      agrees ||=
        magnitude(fields[type === "complex" ? type : "f64"]["-"](actual, value)) <= tolerance * scale;
    const text = (scalar) => (typeof scalar === "object" ? `${scalar.re}+${scalar.im}i` : scalar);
    if (!agrees && !open) return `at (${at}): ${text(actual)}, not ${text(value)}`;
  }
  return undefined;
}
