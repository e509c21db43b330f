import type { Assignment, Condition, Declaration, Expression, Nest, Statement, Variable } from "./syntax";

export interface Position {
  readonly line: number;
  readonly column: number;
}

export interface PrintedC {
  readonly text: string;
  /** Where each node starts; for an assignment or a binary operation, where its operator is. */
  readonly positions: ReadonlyMap<object, Position>;
}

/** Operators outside this table always get brackets, as careful people give them. */
const PRECEDENCE: Readonly<Record<string, number>> = { "+": 2, "-": 2, "*": 3, "/": 3, "%": 3 };
const OPERAND = 4;

export function printC(nest: Nest): PrintedC {
  const printer = new Printer();
  for (const global of nest.globals) printer.line(`${declarator(global)};`);
  printer.line(`void ${nest.name}(${nest.parameters.map(declarator).join(", ") || "void"}) {`, nest);
  for (const statement of nest.body) printer.statement(statement, "  ");
  printer.line("}");
  return { text: printer.lines.join(""), positions: printer.positions };
}

function declarator(variable: Variable): string {
  const { name, type } = variable;
  if (variable.kind === "scalar") return `${type.name} ${name}`;
  const extents = variable.extents.map((extent) => `[${extent}]`).join("");
  if (variable.storage === "global" || variable.storage === "local") return `${type.name} ${name}${extents}`;
  const pointer = `*${variable.storage === "restrict" ? "restrict " : ""}${name}`;
  return `${type.name} ${extents ? `(${pointer})${extents}` : pointer}`;
}

class Printer {
  readonly lines: string[] = [];
  readonly positions = new Map<object, Position>();
  #current = "";

  write(text: string, node?: object): void {
    if (node) this.positions.set(node, { line: this.lines.length + 1, column: this.#current.length + 1 });
    this.#current += text;
  }

  line(text: string, node?: object): void {
    this.write(text, node);
    this.lines.push(`${this.#current}\n`);
    this.#current = "";
  }

  statement(node: Statement, indent: string): void {
    this.write(indent);
    switch (node.kind) {
      case "assign":
      case "declare":
        this.clause(node);
        this.line(";");
        break;
      case "if":
        this.write("if (", node);
        this.condition(node.test);
        this.line(")");
        this.statement(node.body, `${indent}  `);
        break;
      case "for":
        this.write("for (", node);
        this.clause(node.start);
        this.write("; ");
        this.condition(node.test);
        this.write("; ");
        this.clause(node.step);
        this.line(") {");
        for (const inner of node.body) this.statement(inner, `${indent}  `);
        this.line(`${indent}}`);
        break;
      default:
        this.line(`${node.kind};`, node);
    }
  }

  clause(node: Assignment | Declaration): void {
    if (node.kind === "assign") {
      this.expression(node.target);
      this.write(" ");
      this.write(`${node.operator ?? ""}= `, node);
    } else this.write(declarator(node.variable) + (node.value ? " = " : ""), node);
    if (node.value) this.expression(node.value);
  }

  condition(node: Condition, nested = false): void {
    const bracketed = nested && node.kind === "logical";
    if (bracketed) this.write("(");
    if (node.kind === "logical") this.condition(node.left, true);
    else this.expression(node.left, 2);
    this.write(" ");
    this.write(`${node.operator} `, node);
    if (node.kind === "logical") this.condition(node.right, true);
    else this.expression(node.right, 2);
    if (bracketed) this.write(")");
  }

  expression(node: Expression, context = 0): void {
    const own =
      node.kind === "binary" ? (PRECEDENCE[node.operator] ?? 1) : node.kind === "choice" ? 0 : OPERAND;
    if (own < context) this.write("(");
    switch (node.kind) {
      case "constant":
        this.write(String(node.value), node);
        break;
      case "variable":
        this.write(node.variable.name, node);
        break;
      case "element":
        if (node.as) this.write(`((struct __attribute__((packed, may_alias)) { ${node.as.name} v; } *)&`);
        this.write(node.array.name, node);
        for (const subscript of node.subscripts) {
          this.write("[");
          this.expression(subscript);
          this.write("]");
        }
        if (node.as) this.write(")->v");
        break;
      case "cast":
        this.write(`(${node.type.name})`, node);
        this.expression(node.operand, OPERAND);
        break;
      case "choice":
        this.write("", node);
        this.condition(node.test);
        this.write(" ? ");
        this.expression(node.yes, 2);
        this.write(" : ");
        this.expression(node.no, 2);
        break;
      case "binary":
        this.expression(node.left, own === 1 ? OPERAND : own);
        this.write(" ");
        this.write(`${node.operator} `, node);
        this.expression(node.right, own === 1 ? OPERAND : own + 1);
    }
    if (own < context) this.write(")");
  }
}
