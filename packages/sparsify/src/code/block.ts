import { add, convert, index, isConstant, like, type Operand, variable } from "./expressions";
import { type Expr, type Freedom, type Purpose, type Statement, scalarType, type Variable } from "./ir";

export type Emit = (block: Block) => void;

/** The hint for the coordinate of an index, whose name is the user's and might be a keyword. */
export function coordinateHint(index: string): string {
  return /^[a-z]'*$/.test(index) ? index : `${index}_index`;
}

/** A list of statements under construction. */
export class Block {
  readonly statements: Statement[] = [];

  static of(emit: Emit | undefined): Statement[] {
    const block = new Block();
    emit?.(block);
    return block.statements;
  }

  push(...statements: Statement[]): void {
    this.statements.push(...statements);
  }

  /** The present value of an expression, under a name if it needs one. */
  let(hint: string, value: Expr): Expr {
    if (value.kind === "constant" || (value.kind === "variable" && !value.mutable)) return value;
    const named = variable(hint, value.type);
    this.push({ kind: "let", variable: named, value });
    return named;
  }

  mutable(hint: string, value: Expr): Variable {
    const named = variable(hint, value.type, true);
    this.push({ kind: "let", variable: named, value });
    return named;
  }

  assign(target: Variable, value: Operand): void {
    if (value !== target) this.push({ kind: "assign", variable: target, value: like(target, value) });
  }

  increase(target: Variable, step: Operand = 1): void {
    this.assign(target, add(target, step));
  }

  store(array: Variable, at: Operand, value: Operand, offset = 0): void {
    const stored = like(variable("", scalarType(array)), value);
    this.push({ kind: "store", array, index: like(index(0), at), offset, value: stored });
  }

  if(condition: Expr, body: Emit, otherwise?: Emit): void {
    if (condition.kind === "constant") (condition.value ? body : otherwise)?.(this);
    else this.push({ kind: "if", condition, body: Block.of(body), otherwise: Block.of(otherwise) });
  }

  while(condition: Expr, body: Emit): void {
    this.push({ kind: "while", condition, body: Block.of(body) });
  }

  for(
    hint: string,
    from: Operand,
    to: Expr,
    body: (block: Block, counter: Variable) => void,
    freedom?: Freedom,
  ): void {
    const counter = variable(hint, "index");
    const end = to.kind === "variable" ? to : this.let("end", to);
    const statements = Block.of((block) => body(block, counter));
    this.push({ kind: "for", counter, from: like(counter, from), to: end, body: statements, freedom });
  }

  nest(body: Emit): void {
    this.push({ kind: "nest", body: Block.of(body) });
  }

  allocate(array: Variable, count: Expr, purpose: Purpose): Variable {
    this.push({ kind: "allocate", array, count: convert(count, "f64"), purpose });
    return array;
  }

  /** Sets the first `count` elements, whose scalars are `parts`. */
  fill(array: Variable, count: Expr, parts: readonly Expr[] = []): void {
    const length = convert(count, "index");
    if (parts.every((part) => isConstant(part, 0))) this.push({ kind: "clear", array, count: length });
    else {
      this.for("p", 0, length, (body, at) => {
        for (const [offset, part] of parts.entries()) body.store(array, at, part, offset);
      });
    }
  }

  free(...arrays: Variable[]): void {
    for (const array of arrays) this.push({ kind: "free", array });
  }
}
