/** Gives the syntax its meaning: which names are tensors, indices and functions. */
import { addScaled, affineConstant, affineIndex } from "@x/merger/internal";
import { functionArity, type Operator, type Reducer, reducers, selectorArities } from "./operators";
import { addSubscripts, dimensionIndex, indicesOf, plainIndex, type Subscript } from "./subscript";
import { type Barrier, withSums } from "./sums";
import { type Assignment, errorAt, type Syntax } from "./syntax";
import { type Access, accessesOf, apply, freeIndices, mapAccesses, type Term } from "./term";

export interface Statement {
  readonly left: Access;
  readonly accumulates: boolean;
  /** Every sum is explicit, and every reduction binds indices of its own. */
  readonly right: Term;
}

/** What the statements of one source share. */
export interface Surroundings {
  readonly source: string;
  /** The names in subscripts that are scalars, and not indices. */
  readonly scalars: ReadonlySet<string>;
  /** The order of each tensor that was named so far. */
  readonly orders: Map<string, number>;
}

const limits = { order: 16, indices: 32, subscript: 2 ** 31 - 1 };

type Call = Extract<Syntax, { kind: "call" }>;
/** From the name of an index in the source to its name in terms. */
type Scope = ReadonlyMap<string, string>;

const functionNames = new Set([...functionArity.keys(), ...selectorArities.keys(), ...reducers, "concat"]);

/** Applied to a tensor, these are meant as functions, and not as gathers. */
const missingFunctions = [
  "erf",
  "erfc",
  "log2",
  "log10",
  "exp2",
  "cbrt",
  "round",
  "trunc",
  "sigmoid",
  "softmax",
];

const isFunction = (name: string): boolean => functionNames.has(name);

const hasCall = (node: Syntax): boolean =>
  node.kind === "call" || ("operands" in node && node.operands.some(hasCall));

/** The names in the subscripts of the tensors in an expression. */
function subscriptNames(node: Syntax, inside = false): string[] {
  if (node.kind === "name") return inside ? [node.name] : [];
  if (node.kind === "number") return [];
  const isAccess = node.kind === "call" && !isFunction(node.name);
  return node.operands.flatMap((operand) => subscriptNames(operand, inside || isAccess));
}

class Binder {
  private readonly source: string;
  private readonly syntaxOf = new Map<Term, Syntax>();
  private readonly indexNames: Set<string>;
  /** Names that reductions may not take for their own indices. */
  private readonly taken = new Set<string>();

  constructor(
    private readonly surroundings: Surroundings,
    private readonly left: Syntax,
    right: Syntax,
  ) {
    const names = [...subscriptNames(left), ...subscriptNames(right)];
    this.source = surroundings.source;
    this.indexNames = new Set(names.filter((name) => !surroundings.scalars.has(name)));
    this.reserveFreeNames(left, new Set());
    this.reserveFreeNames(right, new Set());
  }

  private error(node: Syntax, message: string, advice?: string): Error {
    return errorAt(this.source, node.start, message, advice);
  }

  /** The names that a call reduces over. `max(i, x(i))` reduces only if nothing around it binds `i`. */
  private reducedNames(node: Syntax, bound: { has(name: string): boolean }): string[] | undefined {
    if (node.kind !== "call" || !reducers.includes(node.name)) return undefined;
    const names = node.operands.slice(0, -1).map((operand) => (operand.kind === "name" ? operand.name : ""));
    if (!functionArity.has(node.name)) return names;
    const onLeft = subscriptNames(this.left);
    const isFree = (name: string) => this.indexNames.has(name) && !bound.has(name) && !onLeft.includes(name);
    return names.length > 0 && names.every(isFree) ? names : undefined;
  }

  private reserveFreeNames(node: Syntax, bound: ReadonlySet<string>): void {
    if (node.kind === "name" && !bound.has(node.name)) this.taken.add(node.name);
    if (!("operands" in node)) return;
    const inner = new Set([...bound, ...(this.reducedNames(node, bound) ?? [])]);
    for (const operand of node.operands) this.reserveFreeNames(operand, inner);
  }

  term(node: Syntax, scope: Scope): Term {
    const term = this.unrecordedTerm(node, scope);
    this.syntaxOf.set(term, node);
    return term;
  }

  private unrecordedTerm(node: Syntax, scope: Scope): Term {
    if (node.kind === "number") return { kind: "literal", text: node.text };
    if (node.kind === "name" && this.indexNames.has(node.name)) {
      return { kind: "index", index: scope.get(node.name) ?? node.name };
    }
    if (node.kind === "name" || (node.kind === "call" && !isFunction(node.name))) {
      return this.access(node, scope);
    }
    const reduced = this.reducedNames(node, scope);
    if (reduced !== undefined) return this.reduction(node as Call, reduced, scope);
    if (node.kind === "call" && node.name === "concat") return this.concatenation(node, scope);
    const operands = node.operands.map((operand) => this.term(operand, scope));
    if (node.kind === "operator")
      return { ...apply(node.operator, ...operands), bracketed: node.bracketed === true };
    const arities = selectorArities.get(node.name) ?? [functionArity.get(node.name)!];
    if (!arities.includes(operands.length)) {
      const wanted = arities.map((arity) => ["one", "two", "three"][arity - 1]).join(" or ");
      const noun = wanted === "one" ? "argument" : "arguments";
      throw this.error(node, `${node.name} takes ${wanted} ${noun}, but has ${operands.length}`);
    }
    if (node.name === "stored" && operands.length === 1 && widestAccesses(operands[0]!).length === 0) {
      const advice = "Name the tensor whose entries you mean: stored(A(i,j), x(i) + y(j)).";
      throw this.error(node, "no tensor in this stored has all of its indices", advice);
    }
    return apply(node.name as Operator, ...operands);
  }

  /** The sum of the tensors, each moved along the index to where the ones before it end. */
  private concatenation(node: Call, scope: Scope): Term {
    const [along, ...tensors] = node.operands;
    const misuse = (at: Syntax) =>
      this.error(
        at,
        "concat takes an index, then tensors that each have it as one subscript",
        "Write concat(i, A(i,j), B(i,j)).",
      );
    if (along?.kind !== "name" || tensors.length === 0) throw misuse(node);
    const index = scope.get(along.name) ?? along.name;
    const parts = tensors.map((tensor) => {
      if (tensor.kind !== "call" || isFunction(tensor.name)) throw misuse(tensor);
      const part = this.access(tensor, scope);
      const dimension = part.subscripts.findIndex((subscript) => plainIndex(subscript) === index);
      if (dimension < 0 || part.subscripts.flatMap(indicesOf).filter((name) => name === index).length > 1)
        throw misuse(tensor);
      return { part, dimension };
    });
    const stack = parts.map(({ part, dimension }) => dimensionIndex(part.tensor, dimension));
    return parts
      .map(({ part, dimension }, at): Term => {
        const offset = stack
          .slice(0, at)
          .reduce((sum, size) => addScaled(sum, -1n, affineIndex(size)), affineConstant(0n));
        const moved = { ...affineIndex(index), ...(at > 0 && { offset }), clipped: true, stack };
        const term = { ...part, subscripts: part.subscripts.with(dimension, moved) };
        this.syntaxOf.set(term, tensors[at]!);
        return term;
      })
      .reduce((sum, part) => {
        const term = apply("add", sum, part);
        this.syntaxOf.set(term, node);
        return term;
      });
  }

  private reduction(node: Call, names: readonly string[], scope: Scope): Term {
    if (names.length === 0 || names.includes("") || new Set(names).size < names.length) {
      throw this.error(
        node,
        `${node.name} takes different indices, then an expression`,
        `Write ${node.name}(j, A(i,j)).`,
      );
    }
    if (node.name.startsWith("arg") && names.length > 1)
      throw this.error(node, `${node.name} takes one index`);
    const inner = new Map(scope);
    const indices = names.map((name) => {
      let index = name;
      while (this.taken.has(index)) index += "'";
      this.taken.add(index);
      inner.set(name, index);
      return index;
    });
    const body = this.term(node.operands.at(-1)!, inner);
    const unused = indices.findIndex((index) => !accessesOf(body).flatMap(freeIndices).includes(index));
    if (unused >= 0) {
      const message = `index ${names[unused]} is in no subscript inside this ${node.name}, so its size is unknown`;
      throw this.error(node.operands[unused]!, message);
    }
    return { kind: "reduce", reducer: node.name as Reducer, indices, body, bracketed: true };
  }

  access(node: Syntax, scope: Scope): Access {
    if (node.kind !== "name" && node.kind !== "call") throw this.error(node, "expected a tensor");
    const { name } = node;
    const operands = node.kind === "call" ? node.operands : [];
    if (node.kind === "call" && isFunction(name))
      throw this.error(node, `${name} is a function, not a tensor`);
    const isMisplaced = (operand: Syntax) =>
      operand.kind !== "call" || isFunction(operand.name) || missingFunctions.includes(name);
    if (operands.some((operand) => hasCall(operand) && isMisplaced(operand))) {
      const known = [...functionNames].sort().join(", ");
      const message = `${name} is no known function${missingFunctions.includes(name) ? "" : ", and a tensor in a subscript must be all of it"}`;
      throw this.error(node, message, `The functions are ${known}.`);
    }
    if (operands.length > limits.order)
      throw this.error(node, `${name} has more than ${limits.order} subscripts`);
    if (operands.length === 0 && this.indexNames.has(name))
      throw this.error(node, `${name} is an index, not a tensor`);
    const { orders } = this.surroundings;
    const order = orders.get(name) ?? operands.length;
    if (order !== operands.length) {
      throw this.error(node, `${name} has order ${operands.length} here, but order ${order} before`);
    }
    orders.set(name, order);
    return { kind: "access", tensor: name, subscripts: operands.map((part) => this.subscript(part, scope)) };
  }

  private subscript(node: Syntax, scope: Scope): Subscript {
    const subscript = this.uncheckedSubscript(node, scope);
    const { constant, coefficients, offset } = subscript;
    const numbers = [constant, ...coefficients.values(), ...(offset?.coefficients.values() ?? [])];
    if (numbers.some((value) => Math.abs(Number(value)) > limits.subscript)) throw this.badNumber(node);
    return subscript;
  }

  private badNumber(node: Syntax): Error {
    return this.error(node, "the numbers in a subscript must be whole and below 2^31");
  }

  private uncheckedSubscript(node: Syntax, scope: Scope): Subscript {
    const zero = affineConstant(0n);
    if (node.kind === "number") {
      if (!Number.isInteger(Number(node.text))) throw this.badNumber(node);
      return affineConstant(BigInt(Number(node.text)));
    }
    if (node.kind === "call") return { ...zero, gather: this.access(node, scope) };
    if (node.kind === "name") {
      if (this.indexNames.has(node.name)) return affineIndex(scope.get(node.name) ?? node.name);
      return { ...zero, offset: affineIndex(this.access(node, scope).tensor) };
    }
    const [a, b] = node.operands.map((operand) => this.subscript(operand, scope)) as [Subscript, Subscript];
    const isNumber = ({ coefficients, offset }: Subscript) => coefficients.size === 0 && offset === undefined;
    if (node.operator === "neg") return addSubscripts(zero, -1n, a);
    if (node.operator === "add" || node.operator === "sub")
      return addSubscripts(a, node.operator === "add" ? 1n : -1n, b);
    if (node.operator === "mul" && isNumber(a)) return addSubscripts(zero, a.constant, b);
    if (node.operator === "mul" && isNumber(b)) return addSubscripts(zero, b.constant, a);
    throw this.error(
      node,
      "a subscript must be affine",
      "Use indices, whole numbers, + and -, as in 2*i+p-1.",
    );
  }

  ambiguousSum(indices: readonly string[], inner: Term, barrier: Barrier): Error {
    const spelling = (term: Term) => {
      const { start, end } = this.syntaxOf.get(term)!;
      const { source } = this;
      return `  ${source.slice(0, start)}sum(${indices.join(", ")}, ${source.slice(start, end)})${source.slice(end)}`;
    };
    return this.error(
      this.syntaxOf.get(inner)!,
      `the implicit sum over ${indices.join(", ")} would land inside ${barrier.role}`,
      ["Say which you mean:", spelling(barrier.term), spelling(inner)].join("\n"),
    );
  }

  checkIndices(left: Access, right: Term, node: Syntax): void {
    const subscripted = new Set([left, ...accessesOf(right)].flatMap(freeIndices));
    if (subscripted.size > limits.indices)
      throw this.error(node, `there are more than ${limits.indices} indices`);
    for (const [term, syntax] of this.syntaxOf) {
      if (term.kind === "index" && !subscripted.has(term.index)) {
        throw this.error(syntax, `index ${term.index} has no size here`);
      }
    }
  }
}

/** Marks `x(i)` as a window if the same dimension is also read at a shifted `i`, which couldn't fit otherwise. */
function markWindows(term: Term): Term {
  const accesses = accessesOf(term);
  return mapAccesses(term, (access) => ({
    ...access,
    subscripts: access.subscripts.map((subscript, dimension) => {
      const index = plainIndex(subscript);
      const shifts = (other: Subscript) =>
        other.coefficients.has(index!) &&
        !other.clipped &&
        (other.offset !== undefined ||
          other.constant + [...other.coefficients.values()].reduce((a, b) => a + b) > 1n) &&
        [...other.coefficients.values()].every((coefficient) => coefficient > 0n);
      const window = accesses.some(
        (other) => other.tensor === access.tensor && shifts(other.subscripts[dimension]!),
      );
      return window ? { ...subscript, window } : subscript;
    }),
  }));
}

/** The accesses that have just the indices of the whole term. */
export function widestAccesses(term: Term): Access[] {
  const all = freeIndices(term).toSorted().join();
  return accessesOf(term).filter((part) => freeIndices(part).toSorted().join() === all);
}

export function bindStatement(syntax: Assignment, surroundings: Surroundings): Statement {
  const binder = new Binder(surroundings, syntax.left, syntax.right);
  const left = binder.access(syntax.left, new Map());
  const implicit = binder.term(syntax.right, new Map());
  binder.checkIndices(left, implicit, syntax.right);
  const kept = freeIndices(left);
  const summed = freeIndices(implicit).filter((index) => !kept.includes(index));
  const right = markWindows(withSums(implicit, summed, (...parts) => binder.ambiguousSum(...parts)));
  return { left, accumulates: syntax.accumulates, right };
}
