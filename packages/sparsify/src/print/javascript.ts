import { formatName } from "@x/tensor";
import { add, mul } from "../code/expressions";
import type { Constant, Element, Expr, Operation, Routine, Variable } from "../code/ir";
import { arraysOf, fallbackName, type Port, type Program } from "../code/program";
import { routinesOf } from "../code/walk";
import {
  atom,
  BracePrinter,
  called,
  infix,
  precedences,
  prefixed,
  type Special,
  type Text,
  withOperator,
} from "./braces";
import { indent, Names } from "./names";

const arrayTypes: Readonly<Record<Element, string>> = {
  position: "Int32Array",
  coordinate: "Int32Array",
  i32: "Int32Array",
  i64: "BigInt64Array",
  f32: "Float32Array",
  f64: "Float64Array",
  complex: "Float64Array",
};

const helpers = { min_i64: "(a, b) => (a < b ? a : b)", max_i64: "(a, b) => (a > b ? a : b)" };
const reserved = ["kernel", "inputs", "shape", "seek", "sort_by", fallbackName, ...Object.keys(helpers)];

/** The `cause` of the error with which a kernel refuses the values of an input. */
export const refusalCause = "input";

class JavaScriptPrinter extends BracePrinter {
  private readonly allocated = new Set<Variable>();
  protected constant({ type, value }: Constant): Text {
    return atom(type === "bool" ? String(value === 1) : `${value}${type === "i64" ? "n" : ""}`);
  }

  protected declarator(_variable: Variable, mutable: boolean): string {
    return mutable ? "let " : "const ";
  }

  protected operation(operation: Operation, operands: readonly Text[]): Text {
    const { name, type } = operation;
    const [a, b] = operands as [Text, Text];
    if (name === "convert") return converted(operation, a);
    if (name === "eq" || name === "ne")
      return infix(a, name === "eq" ? "===" : "!==", b, precedences.compare);
    if (name === "ctz")
      return infix(
        atom("31"),
        "-",
        called("Math.clz32", [infix(a, "&", prefixed("-", a), precedences.bits)]),
        precedences.add,
      );
    if (type === "i64" && (name === "min" || name === "max")) return called(`${name}_i64`, operands);
    if (type === "i32" && name === "mul") return called("Math.imul", operands);
    const exact = withOperator(operation, operands) ?? called(`Math.${name}`, operands);
    if (!["add", "sub", "mul", "div", "neg", "sqrt"].includes(name)) return exact;
    if (type === "f32") return called("Math.fround", [exact]);
    if (type === "i64") return called("BigInt.asIntN", [atom("64"), exact]);
    return type === "i32" || (type === "index" && name === "div")
      ? infix(exact, "|", atom("0"), precedences.bits)
      : exact;
  }

  protected special(statement: Special): string[] {
    if (statement.kind === "free") return [];
    if (statement.kind === "parallel" || statement.kind === "quads" || statement.kind === "prefetch")
      throw new Error(`JavaScript has no ${statement.kind}`);
    if (statement.kind === "stop") {
      const { stop } = statement;
      return stop.kind === "retry"
        ? [`return ${fallbackName}(${this.parameters.join(", ")});`]
        : [`throw new RangeError(${JSON.stringify(stop.message)}, { cause: "${refusalCause}" });`];
    }
    if (statement.kind === "move") {
      const scalars = (at: Expr) => this.expr(statement.array.element === "complex" ? mul(at, 2) : at);
      const { array, source, to, from, count } = statement;
      return [
        `${this.expr(array)}.set(${this.expr(source)}.subarray(${scalars(from)}, ${scalars(add(from, count))}), ${scalars(to)});`,
      ];
    }
    if (statement.kind === "require") {
      return [
        `if (!(${this.expr(statement.condition)})) throw new RangeError("the shapes don't fit the statement");`,
      ];
    }
    const { array } = statement;
    const count = this.text(statement.count);
    const length = (array.element === "complex" ? infix(atom("2"), "*", count, precedences.mul) : count).text;
    // A new array is all zeros, and is cleared, if at all, before anything is stored in it.
    if (statement.kind === "allocate") {
      this.allocated.add(array);
      return [`let ${this.names.declare(array)} = new ${arrayTypes[array.element!]}(${length});`];
    }
    if (statement.kind === "clear" && this.allocated.has(array)) return [];
    const name = this.names.of(array);
    if (statement.kind === "trim")
      return [`if (${name}.length > ${length}) ${name} = ${name}.slice(0, ${length});`];
    return [`${name}.fill(${array.element === "i64" ? "0n" : "0"}, 0, ${length});`];
  }
}

function converted({ type, operands }: Operation, value: Text): Text {
  const from = operands[0]!.type;
  if (type === "i64") return called("BigInt", [value]);
  if (from === "bool" || from === "i64") return called("Number", [value]);
  return type === "f32" ? called("Math.fround", [value]) : value;
}

function printRoutine({ name, summary, parameters, body, result }: Routine): string[] {
  const printer = new JavaScriptPrinter(new Names(reserved));
  const head = `function ${name}(${parameters.map((parameter) => printer.names.declare(parameter)).join(", ")}) {`;
  const lines = printer.body(body);
  return [
    "",
    `/** ${summary} */`,
    head,
    ...indent(result === undefined ? lines : [...lines, `return ${printer.expr(result)};`]),
    "}",
  ];
}

function unpack(port: Port, names: Names): string[] {
  const tensor = /^[A-Za-z]\w*$/.test(port.name)
    ? `inputs.${port.name}`
    : `inputs[${JSON.stringify(port.name)}]`;
  const level = (arrays: Port["positions"], array: Variable, field: string) =>
    arrays.includes(array) ? `levels[${arrays.indexOf(array)}].${field}` : undefined;
  const field = (array: Variable) =>
    level(port.positions, array, "positions") ?? level(port.coordinates, array, "coordinates") ?? "values";
  return [
    ...(port.shape.length === 0
      ? []
      : [`const [${port.shape.map((size) => names.declare(size)).join(", ")}] = ${tensor}.shape;`]),
    ...arraysOf(port).map((array) => `const ${names.declare(array)} = ${tensor}.${field(array)};`),
  ];
}

function fieldsOf(output: Port<Expr>, printer: JavaScriptPrinter): string[] {
  const field = (name: string, array: Variable | undefined) =>
    array === undefined ? "" : `, ${name}: ${printer.expr(array)}`;
  const list = (items: readonly unknown[]) => `[${items.map((item) => JSON.stringify(item)).join(", ")}]`;
  const levels = output.format.levels.map(
    (kind, level) =>
      `{ kind: "${kind}"${field("positions", output.positions[level])}${field("coordinates", output.coordinates[level])} }`,
  );
  return [
    `shape: [${output.shape.map((size) => printer.expr(size)).join(", ")}],`,
    `format: { levels: ${list(output.format.levels)}, order: ${list(output.format.order)} },`,
    `type: "${output.type}",`,
    `levels: [${levels.join(", ")}],`,
    `values: ${printer.expr(output.values)},`,
    ...(output.fill === undefined
      ? []
      : [`fill: ${output.fill}${typeof output.fill === "bigint" ? "n" : ""},`]),
  ];
}

/** The result, or a record of several by their names. */
function pack({ outputs }: Program, printer: JavaScriptPrinter): string[] {
  const named = (output: Port<Expr>) => [
    `[${JSON.stringify(output.name)}]: {`,
    ...indent(fieldsOf(output, printer)),
    "},",
  ];
  return [
    "",
    "return {",
    ...indent(outputs.length === 1 ? fieldsOf(outputs[0]!, printer) : outputs.flatMap(named)),
    "};",
  ];
}

function printKernel(name: string, program: Program): string[] {
  const printer = new JavaScriptPrinter(new Names(reserved));
  const { inputs, givenShape, body } = program;
  printer.parameters = givenShape === undefined ? ["inputs"] : ["inputs", "shape"];
  const lines = [
    ...inputs.flatMap((port) => unpack(port, printer.names)),
    ...(givenShape === undefined
      ? []
      : [`const [${givenShape.map((size) => printer.names.declare(size)).join(", ")}] = shape;`]),
    ...printer.body(body),
    ...pack(program, printer),
  ];
  const used = Object.entries(helpers).filter(([helper]) =>
    lines.some((line) => line.includes(`${helper}(`)),
  );
  return [
    `function ${name}(${printer.parameters.join(", ")}) {`,
    ...indent([...used.map(([helper, definition]) => `const ${helper} = ${definition};`), ...lines]),
    "}",
  ];
}

/** A script that declares `function kernel(inputs, shape)`, which takes and returns `@x/tensor`'s records. */
export function printJavaScript(program: Program): string {
  const { title, inputs, body, fallback } = program;
  return [
    `// ${title}`,
    ...inputs.map(({ name, format, type }) => `//   ${name}: ${formatName(format)}, ${type}`),
    ...printKernel("kernel", program),
    ...(fallback === undefined ? [] : ["", ...printKernel(fallbackName, fallback)]),
    ...routinesOf([...body, ...(fallback?.body ?? [])]).flatMap(printRoutine),
    "",
  ].join("\n");
}
