/** Random statements that are valid by construction, with tensors to run them on. */
import { formatName, fromCoo, fromDense, parseFormat, scalar } from "@x/tensor";
import { coordinatesOf } from "./dense";
import { Random } from "./random";

/** The operands of all but `smooth` operators are exact, so no rounding can flip a comparison. */
const comparisons = ["==", "!=", "<", "<=", ">", ">="];
const floatOperators = {
  smooth: [
    ["neg", 1],
    ["abs", 1],
    ["relu", 1],
    ["min", 2],
    ["max", 2],
  ],
  exact: [["floor", 1], ["ceil", 1], ["sign", 1], ...comparisons.map((name) => [name, 2])],
  rounding: [
    ["/", 2],
    ["/", 2],
    ["/", 2],
    ["/", 2],
    ["pow", 2],
    ...["sqrt", "exp", "cos", "sin", "tanh", "log1p"].map((name) => [name, 1]),
  ],
};
const integerOperators = {
  smooth: floatOperators.smooth,
  exact: [["sign", 1], ...["/", "/", "and", "or", "xor", ...comparisons].map((name) => [name, 2])],
  rounding: [],
};
const complexOperators = {
  smooth: [
    ["neg", 1],
    ["conj", 1],
    ["real", 1],
    ["imag", 1],
  ],
  exact: [
    ["==", 2],
    ["!=", 2],
  ],
  rounding: [
    ["/", 2],
    ["abs", 1],
    ["exp", 1],
  ],
};
const operatorsOf = {
  f64: floatOperators,
  f32: floatOperators,
  i32: integerOperators,
  i64: integerOperators,
  complex: complexOperators,
};

const plain = (index) => ({ constant: 0, terms: [[index, 1]] });
const operator = (name, ...operands) => ({ kind: "operator", operator: name, operands });

class Generator {
  sizes = {};
  inputs = {};
  tensors = [];
  scalars = [];
  names = 0;

  constructor(readonly random: Random) {
    this.type = random.pick(["f64", "f64", "f64", "f32", "i32", "i64", "complex"]);
    this.semiring =
      this.type === "f64" && random.chance(0.15)
        ? random.pick(["min-plus", "max-plus", "max-min", "min-second"])
        : undefined;
    const mayBeSpecial = this.semiring === undefined && (this.type === "f64" || this.type === "f32");
    this.specials =
      mayBeSpecial && random.chance(0.35) ? random.pick([[NaN], [NaN, Infinity, -Infinity]]) : [];
  }

  index() {
    const { random, sizes } = this;
    const name = "ijklmnpqrstuvw"[Object.keys(sizes).length];
    const isLong = random.chance(0.2) && Object.values(sizes).every((size) => size < 10);
    const earlier = Object.values(sizes).filter((size) => size < 10);
    if (isLong) sizes[name] = 17 + random.below(60);
    else
      sizes[name] =
        earlier.length > 0 && random.chance(0.4)
          ? random.pick(earlier)
          : random.pick([0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6]);
    return name;
  }

  format(order) {
    const { random } = this;
    if (order === 0 || random.chance(0.2)) return parseFormat("dense", order);
    const letters = Array.from({ length: order }, () => random.pick(["d", "s", "s"])).join("");
    const kinds = random.pick([letters, letters, "coo", order === 2 ? "ds" : letters, "dense"]);
    const dimensions = [...Array(order).keys()];
    return parseFormat(`${kinds}:${random.chance(0.6) ? dimensions : random.shuffled(dimensions)}`, order);
  }

  value() {
    const { random, type } = this;
    const small = random.pick([-3, -2, -1, 0, 1, 1, 2, 3, 4]);
    if (type === "complex") return { re: small, im: random.pick([-1, 0, 2]) };
    if (type === "i64")
      return random.chance(0.03) ? random.pick([2n ** 62n + 1n, -(2n ** 63n)]) : BigInt(small);
    if (type === "i32") return random.chance(0.03) ? random.pick([2 ** 31 - 1, -(2 ** 31)]) : small;
    return this.specials.length > 0 && random.chance(0.08) ? random.pick(this.specials) : small;
  }

  tensor(shape) {
    const { random, type } = this;
    const name = `T${this.tensors.length}`;
    const density = random.pick([0, 0.1, 0.3, 0.3, 0.6, 0.6, 1]);
    const chosen = [...coordinatesOf(shape)].filter(() => random.chance(density));
    const isReal = type === "complex" && this.tensors.length > 0 && random.chance(0.3);
    const values = chosen.map(() => (isReal ? this.value().re : this.value()));
    const coordinates = shape.map((_, dimension) => chosen.map((at) => at[dimension]));
    const options = { type: isReal ? "f64" : type, format: this.format(shape.length) };
    this.inputs[name] =
      shape.length === 0 ? scalar(this.value(), type) : fromCoo({ shape, coordinates, values }, options);
    this.tensors.push({ name, shape });
    return name;
  }

  /** A subscript that stays in range, and the size of a dimension that it fits. */
  affine(scope) {
    const { random, sizes } = this;
    const terms = random
      .shuffled(scope)
      .slice(0, random.below(3))
      .map((index) => [index, random.pick([1, 1, 1, 2, -1])]);
    const reach = (sign) =>
      terms.reduce(
        (sum, [index, factor]) => sum + Math.max(0, sign * factor) * Math.max(0, sizes[index] - 1),
        0,
      );
    const constant = reach(-1) + random.below(2) + (terms.length === 1 && terms[0][1] === 1 ? 1 : 0);
    return { subscript: { constant, terms }, size: constant + reach(1) + 1 + random.below(2) };
  }

  /** A subscript that is known only at run time: moved by a scalar, or gathered. */
  runTimeSubscript(scope) {
    const { random, sizes } = this;
    const name = `p${Object.keys(this.inputs).length}`;
    if (scope.length === 0 || random.chance(0.4)) {
      const { subscript, size } = this.affine(scope);
      this.inputs[name] = random.below(3);
      this.scalars.push(name);
      return { subscript: { ...subscript, scalar: name }, size: size + this.inputs[name] };
    }
    const [index, size] = [random.pick(scope), 1 + random.below(5)];
    const coordinates = Array.from({ length: sizes[index] }, () => random.below(size));
    this.inputs[name] = fromDense([sizes[index]], coordinates, { type: random.pick(["i32", "f64"]) });
    return { subscript: { constant: 0, terms: [], gather: { name, index } }, size };
  }

  /** Tensors that are stacked along one of the indices. */
  concatenation(indices) {
    const { random, sizes } = this;
    const index = random.pick(indices);
    const cuts = Array.from({ length: 1 + random.below(4) }, () => random.below(sizes[index] + 1)).sort(
      (a, b) => a - b,
    );
    const parts = [0, ...cuts].map((start, at) => {
      const [end, own] = [cuts[at] ?? sizes[index], random.shuffled(indices)];
      const name = this.tensor(own.map((other) => (other === index ? end - start : sizes[other])));
      this.tensors.at(-1).isAffine = true;
      return { start, end, tensor: { kind: "tensor", name, subscripts: own.map(plain) } };
    });
    return { kind: "concat", index, parts };
  }

  /** A comparison of two indices. */
  band(scope) {
    const { random } = this;
    const [i, j] = random.shuffled(scope).map((index) => ({ kind: "index", index }));
    const reach =
      random.chance(0.3) && this.type !== "complex"
        ? this.access([])
        : { kind: "number", value: random.below(3) };
    const twice = operator("*", { kind: "number", value: 2 }, j);
    const [left, right] = random.pick([
      [i, j],
      [i, operator("+", j, reach)],
      [operator("abs", operator("-", i, j)), reach],
      [operator("+", i, j), reach],
      [i, twice],
    ]);
    // In integers the kernel's comparison is exact, where that of the values would wrap.
    if (reach.kind === "tensor" && this.type.startsWith("i"))
      this.inputs[reach.name] = scalar(random.below(4), this.type);
    return { ...operator(random.pick(["==", "==", "<", "<=", ">", ">="]), left, right), isBand: true };
  }

  /** `where` or `stored`. */
  selection(scope, required, depth, exact) {
    const { random } = this;
    const value = () => this.tree(scope, required, Math.max(depth - 1, 0), exact);
    if (random.chance(0.4)) return { kind: "stored", operands: [this.access(scope), value()] };
    const condition = this.tree(scope, [], random.below(2), true);
    return { kind: "where", operands: [condition, value(), ...(random.chance(0.5) ? [value()] : [])] };
  }

  /** The node as the result of an earlier statement, now and then. */
  named(node, required) {
    const free = freeIndices(node);
    if (!this.random.chance(0.08) || !free.every((index) => required.includes(index))) return node;
    return { kind: "named", name: `N${this.names++}`, indices: this.random.shuffled(free), body: node };
  }

  tree(scope, required, depth, exact) {
    return this.named(this.unnamedTree(scope, required, depth, exact), required);
  }

  access(scope, required = []) {
    const { random, sizes } = this;
    const others = random.shuffled(scope.filter((index) => !required.includes(index)));
    const indices = random.shuffled(
      [...required, ...others].slice(0, Math.max(required.length, random.pick([0, 1, 1, 2, 2, 2, 2, 3]))),
    );
    if (indices.length > 0 && random.chance(0.07)) indices.push(random.pick(indices));
    const dimensions = indices.map((index) => ({ subscript: plain(index), size: sizes[index] }));
    const isAffine = dimensions.length < 3 && scope.length > 0 && random.chance(0.2);
    for (let count = 0; isAffine && count < (dimensions.length < 2 ? 1 + random.below(2) : 1); count++)
      dimensions.splice(
        random.below(3),
        0,
        random.chance(0.5) ? this.affine(scope) : this.runTimeSubscript(scope),
      );
    const shape = dimensions.map(({ size }) => size);
    const same = this.tensors.filter((tensor) => !tensor.isAffine && tensor.shape.join() === shape.join());
    const name =
      !isAffine && same.length > 0 && random.chance(0.25) ? random.pick(same).name : this.tensor(shape);
    if (isAffine) this.tensors.at(-1).isAffine = true;
    return { kind: "tensor", name, subscripts: dimensions.map(({ subscript }) => subscript) };
  }

  /** A tree in which each of `required` is a whole subscript. */
  unnamedTree(scope, required, depth, exact) {
    const { random } = this;
    const isOrdinary = this.semiring === undefined && this.type !== "complex";
    if (depth > 0 && random.chance(0.1)) return this.selection(scope, required, depth, exact);
    if (required.length === 0 && scope.length > 1 && isOrdinary && random.chance(0.25))
      return this.band(scope);
    if (depth === 0 || random.chance(0.12)) {
      if (required.length > 0 && required.length < 4 && random.chance(0.07))
        return this.concatenation(required);
      if (required.length > 0 || random.chance(0.85)) return this.access(scope, required);
      const isIndex = scope.length > 0 && random.chance(0.3);
      return isIndex
        ? { kind: "index", index: random.pick(scope) }
        : { kind: "number", value: random.pick([0, 1, 2]) };
    }
    if (scope.length < 4 && Object.keys(this.sizes).length < 10 && random.chance(0.28)) {
      const indices = Array.from({ length: random.pick([1, 1, 2]) }, () => this.index());
      const others =
        this.type === "complex" || this.semiring
          ? []
          : ["min", "max", ...(exact ? [] : ["prod"]), ...(indices.length === 1 ? ["argmin", "argmax"] : [])];
      const reducer = random.chance(0.65) || others.length === 0 ? "sum" : random.pick(others);
      const isFew = indices.every((index) => this.sizes[index] < 5);
      const inner = [
        [...scope, ...indices],
        [...required, ...indices],
        reducer === "prod" ? 0 : depth,
        exact || reducer.startsWith("arg"),
      ];
      const body = reducer !== "sum" && random.chance(0.3) ? this.selection(...inner) : this.tree(...inner);
      return { kind: "reduce", reducer: reducer === "prod" && !isFew ? "sum" : reducer, indices, body };
    }
    const { smooth, exact: sharp, rounding } = operatorsOf[this.type];
    const ring = [["+", 2], ["*", 2], ["*", 2], ...(this.semiring ? [] : [["-", 2]])];
    const group = this.semiring
      ? ring
      : random.pick([
          ring,
          ring,
          ring,
          ring,
          ring,
          smooth,
          sharp,
          exact || rounding.length === 0 ? ring : rounding,
        ]);
    const [name, arity] = random.pick(group);
    const sides = required.map(() => random.below(arity));
    const operands = Array.from({ length: arity }, (_, side) =>
      this.tree(
        scope,
        required.filter((_, at) => sides[at] === side),
        depth - 1,
        exact || group === sharp || group === rounding,
      ),
    );
    return operator(name, ...operands);
  }

  /** Many operands of one order, which no lattice could list. */
  longSum(scope) {
    const terms = Array.from({ length: 4 + this.random.below(9) }, () =>
      this.tree(scope, scope, this.random.pick([0, 0, 0, 1]), true),
    );
    return terms.reduce((a, b) => operator("+", a, b));
  }
}

function freeIndices(node) {
  const all = {
    index: () => [node.index],
    number: () => [],
    named: () => node.indices,
    concat: () => freeIndices(node.parts[0].tensor),
    tensor: () =>
      node.subscripts.flatMap(({ terms, gather }) =>
        gather ? [gather.index] : terms.map(([index]) => index),
      ),
    reduce: () => freeIndices(node.body).filter((index) => !node.indices.includes(index)),
  };
  return [...new Set(all[node.kind]?.() ?? node.operands.flatMap(freeIndices))];
}

function showSubscript({ constant, terms, scalar, gather }) {
  if (gather) return `${gather.name}(${gather.index})`;
  if (constant === 0 && terms.length === 1 && terms[0][1] === 1 && !scalar) return terms[0][0];
  return [...terms.map(([index, factor]) => `${factor}*${index}`), constant, scalar ?? []].flat().join("+");
}

/** The statements that compute the named parts of a node, inner ones first. */
function definitions(node) {
  const inner = (node.body ? [node.body] : (node.operands ?? [])).flatMap(definitions);
  return node.kind === "named" ? [...inner, `${show(node)} = ${show(node.body)}; `] : inner;
}

function show(node) {
  if (node.kind === "number") return String(node.value);
  if (node.kind === "index") return node.index;
  if (node.kind === "named") return node.indices.length === 0 ? node.name : `${node.name}(${node.indices})`;
  if (node.kind === "concat")
    return `concat(${node.index}, ${node.parts.map(({ tensor }) => show(tensor)).join(", ")})`;
  if (node.kind === "where" || node.kind === "stored")
    return `${node.kind}(${node.operands.map(show).join(", ")})`;
  if (node.kind === "reduce") return `${node.reducer}(${node.indices.join(", ")}, ${show(node.body)})`;
  if (node.kind === "tensor")
    return node.subscripts.length === 0 ? node.name : `${node.name}(${node.subscripts.map(showSubscript)})`;
  const operands = node.operands.map(show);
  if (node.operator === "neg") return `(-${operands[0]})`;
  return /^\w/.test(node.operator)
    ? `${node.operator}(${operands.join(", ")})`
    : `(${operands.join(` ${node.operator} `)})`;
}

export function generate(seed: number) {
  const random = new Random(seed);
  const generator = new Generator(random);
  const { sizes, inputs, type, semiring } = generator;
  const indices = Array.from({ length: random.pick([0, 1, 1, 2, 2, 2, 2, 3]) }, () => generator.index());
  const tree = random.chance(0.06)
    ? generator.longSum(indices)
    : generator.tree(indices, indices, 1 + random.below(3), false);
  const dimensions = indices.map((index) => ({ subscript: plain(index), size: sizes[index] }));
  if (indices.length < 3 && random.chance(0.06)) {
    const other = random.chance(0.5) ? generator.affine(indices) : generator.runTimeSubscript(indices);
    dimensions.push(indices.length > 0 && random.chance(0.3) ? dimensions[0] : other);
  } else if (indices.length > 0 && random.chance(0.06)) {
    const { subscript, size } = dimensions.pop();
    dimensions.push({ subscript: { ...subscript, constant: 2 }, size: size + 3 });
  }
  const shape = dimensions.map(({ size }) => size);
  const accumulates = random.chance(0.12);
  const read = generator.tensors.filter(
    (tensor) =>
      !tensor.isAffine &&
      tensor.shape.join() === shape.join() &&
      new RegExp(`\\b${tensor.name}\\b`).test(show(tree)),
  );
  let name = "Out";
  if (read.length > 0 && random.chance(0.2)) name = random.pick(read).name;
  else if (accumulates) name = generator.tensor(shape);
  const left = { kind: "tensor", name, indices, subscripts: dimensions.map(({ subscript }) => subscript) };
  const formats = name === "Out" && random.chance(0.8) ? { Out: generator.format(shape.length) } : {};
  const source = `${definitions(tree).join("")}${show(left)} ${accumulates ? "+=" : "="} ${show(tree)}`;
  for (const input of Object.keys(inputs))
    if (!new RegExp(`[^;] ?\\b${input}\\b`).test(source) && !(accumulates && input === name))
      delete inputs[input];
  const kinds = [
    ...Object.entries(inputs).flatMap(([input, { format }]) => (format ? [[input, format]] : [])),
    ...Object.entries(formats),
  ];
  const description = `seed ${seed}: ${source}; ${kinds.map(([tensor, format]) => `${tensor}=${formatName(format)}`).join(" ")}; ${type} ${semiring ?? ""}`;
  const hasComplexInput = Object.values(inputs).some((tensor) => tensor.type === "complex");
  // Half of the statements keep their brackets, of which they have one around every operator.
  const options = {
    formats,
    semiring,
    scalars: generator.scalars.filter((input) => input in inputs),
    regroup: seed % 2 === 0 || undefined,
    type: hasComplexInput ? undefined : type,
  };
  return {
    source,
    options,
    inputs,
    shape,
    description,
    left,
    accumulates,
    tree,
    sizes,
    type,
    semiring,
  };
}
