/** Gives the syntax its meaning: which names are tensors, indices and functions. */
import { type Affine, addScaled, affineConstant, affineIndex, plainIndex } from "./affine";
import { functionArity, type Operator, type Reducer, reducers } from "./operators";
import { type Barrier, withSums } from "./sums";
import { errorAt, parseAssignment, type Syntax } from "./syntax";
import { type Access, accessesOf, apply, freeIndices, mapAccesses, type Term } from "./term";

/** A tensor that a statement names. Its order is 0 if it is a scalar. */
export interface Operand {
  readonly name: string;
  readonly order: number;
}

export interface Statement {
  readonly source: string;
  readonly left: Access;
  readonly accumulates: boolean;
  /** Every sum is explicit, and every reduction binds indices of its own. */
  readonly right: Term;
  readonly inputs: readonly Operand[];
}

const limits = { order: 16, indices: 32, subscript: 2 ** 31 - 1 };

type Call = Extract<Syntax, { kind: "call" }>;
/** From the name of an index in the source to its name in terms. */
type Scope = ReadonlyMap<string, string>;

const isFunction = (name: string): boolean => functionArity.has(name) || reducers.includes(name);

/** The names in the subscripts of the tensors in an expression. */
function subscriptNames(node: Syntax, inside = false): string[] {
  if (node.kind === "name") return inside ? [node.name] : [];
  if (node.kind === "number") return [];
  const isAccess = node.kind === "call" && !isFunction(node.name);
  return node.operands.flatMap((operand) => subscriptNames(operand, inside || isAccess));
}

class Binder {
  private readonly orders = new Map<string, number>();
  private readonly syntaxOf = new Map<Term, Syntax>();
  private readonly indexNames: Set<string>;
  /** Names that reductions may not take for their own indices. */
  private readonly taken = new Set<string>();

  constructor(
    private readonly source: string,
    private readonly left: Syntax,
    right: Syntax,
  ) {
    this.indexNames = new Set([...subscriptNames(left), ...subscriptNames(right)]);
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
    const operands = node.operands.map((operand) => this.term(operand, scope));
    if (node.kind === "operator") return apply(node.operator, ...operands);
    const arity = functionArity.get(node.name)!;
    if (operands.length !== arity) {
      const wanted = arity === 1 ? "one argument" : "two arguments";
      throw this.error(node, `${node.name} takes ${wanted}, but has ${operands.length}`);
    }
    return apply(node.name as Operator, ...operands);
  }

  private reduction(node: Call, names: readonly string[], scope: Scope): Term {
    if (names.length === 0 || names.includes("") || new Set(names).size < names.length) {
      throw this.error(
        node,
        `${node.name} takes different indices, then an expression`,
        `Write ${node.name}(j, A(i,j)).`,
      );
    }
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
    return { kind: "reduce", reducer: node.name as Reducer, indices, body };
  }

  access(node: Syntax, scope: Scope): Access {
    if (node.kind !== "name" && node.kind !== "call") throw this.error(node, "expected a tensor");
    const { name } = node;
    const operands = node.kind === "call" ? node.operands : [];
    if (node.kind === "call" && isFunction(name))
      throw this.error(node, `${name} is a function, not a tensor`);
    if (operands.some((operand) => subscriptNames(operand).length > 0)) {
      const known = [...new Set([...functionArity.keys(), ...reducers])].sort().join(", ");
      const message = `${name} is no known function, and a subscript can't hold a tensor`;
      throw this.error(node, message, `The functions are ${known}.`);
    }
    if (operands.length > limits.order)
      throw this.error(node, `${name} has more than ${limits.order} subscripts`);
    if (operands.length === 0 && this.indexNames.has(name))
      throw this.error(node, `${name} is an index, not a tensor`);
    const order = this.orders.get(name) ?? operands.length;
    if (order !== operands.length) {
      throw this.error(node, `${name} has order ${operands.length} here, but order ${order} before`);
    }
    this.orders.set(name, order);
    return { kind: "access", tensor: name, subscripts: operands.map((part) => this.subscript(part, scope)) };
  }

  private subscript(node: Syntax, scope: Scope): Affine {
    const affine = this.uncheckedSubscript(node, scope);
    const fits = (value: number) => Number.isInteger(value) && Math.abs(value) <= limits.subscript;
    if (![affine.constant, ...affine.terms.values()].every(fits)) {
      throw this.error(node, "the numbers in a subscript must be whole and below 2^31");
    }
    return affine;
  }

  private uncheckedSubscript(node: Syntax, scope: Scope): Affine {
    if (node.kind === "number") return affineConstant(Number(node.text));
    if (node.kind === "name") return affineIndex(scope.get(node.name) ?? node.name);
    if (node.kind === "operator") {
      const [a, b] = node.operands.map((operand) => this.subscript(operand, scope)) as [Affine, Affine];
      const zero = affineConstant(0);
      if (node.operator === "neg") return addScaled(zero, -1, a);
      if (node.operator === "add" || node.operator === "sub")
        return addScaled(a, node.operator === "add" ? 1 : -1, b);
      if (node.operator === "mul" && a.terms.size === 0) return addScaled(zero, a.constant, b);
      if (node.operator === "mul" && b.terms.size === 0) return addScaled(zero, b.constant, a);
    }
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
      const shifts = (other: Affine) =>
        other.terms.has(index!) &&
        other.constant + [...other.terms.values()].reduce((a, b) => a + b) > 1 &&
        [...other.terms.values()].every((coefficient) => coefficient > 0);
      const window = accesses.some(
        (other) => other.tensor === access.tensor && shifts(other.subscripts[dimension]!),
      );
      return window ? { ...subscript, window } : subscript;
    }),
  }));
}

export function parseStatement(source: string): Statement {
  const syntax = parseAssignment(source);
  const binder = new Binder(source, syntax.left, syntax.right);
  const left = binder.access(syntax.left, new Map());
  const implicit = binder.term(syntax.right, new Map());
  binder.checkIndices(left, implicit, syntax.right);
  const kept = freeIndices(left);
  const summed = freeIndices(implicit).filter((index) => !kept.includes(index));
  const right = markWindows(withSums(implicit, summed, (...parts) => binder.ambiguousSum(...parts)));
  const read = [...(syntax.accumulates ? [left] : []), ...accessesOf(right)];
  const orders = new Map(read.map(({ tensor, subscripts }) => [tensor, subscripts.length]));
  const inputs = [...orders].map(([name, order]) => ({ name, order }));
  return { source, left, accumulates: syntax.accumulates, right, inputs };
}
