import { formatName } from "@x/tensor";
import { variable } from "../code/expressions";
import type { Constant, Element, Expr, Operation, Routine, Type, Variable } from "../code/ir";
import { arraysOf, fallbackName, type Port, type Program } from "../code/program";
import { expressionsOf, forEachPart, forEachStatement, routinesOf } from "../code/walk";
import { widen } from "../code/widen";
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

const types: Readonly<Record<Exclude<Type, "array"> | Element, string>> = {
  bool: "int",
  index: "int64_t",
  position: "int64_t",
  coordinate: "int32_t",
  i32: "int32_t",
  i64: "int64_t",
  f32: "float",
  f64: "double",
  complex: "double",
};

const tensorType = `#ifndef LOOPSCOPE_TENSOR
#define LOOPSCOPE_TENSOR
typedef struct {
  int64_t shape[16];        /* for each dimension */
  int64_t *positions[16];   /* for each compressed level */
  int32_t *coordinates[16]; /* for each compressed or singleton level */
  void *values;             /* complex values are pairs of double */
} loopscope_tensor;
enum { LOOPSCOPE_OK, LOOPSCOPE_BAD_SHAPE, LOOPSCOPE_NO_MEMORY };
#endif`;

function extremum(name: string, type: string, symbol: string): string {
  const test = `a ${symbol} b${type.startsWith("int") ? "" : " || a != a"}`;
  return `static inline ${type} ${name}(${type} a, ${type} b) { return ${test} ? a : b; }`;
}

/** Each is printed only if it is called. */
const helpers: ReadonlyMap<string, string> = new Map([
  ...(["i32", "i64", "f32", "f64"] as const).flatMap((type): [string, string][] => [
    [`min_${type}`, extremum(`min_${type}`, types[type], "<")],
    [`max_${type}`, extremum(`max_${type}`, types[type], ">")],
  ]),
  [
    "lowest_bit",
    `static inline int64_t lowest_bit(uint64_t word) {
#ifdef __GNUC__
  return __builtin_ctzll(word);
#else
  int64_t bit = 0;
  while (!(word >> bit & 1)) bit++;
  return bit;
#endif
}`,
  ],
  [
    "allocate",
    `static void *allocate(double count, size_t size) {
  return count * (double)size < (double)(SIZE_MAX / 2) ? malloc((size_t)count * size + 1) : NULL;
}`,
  ],
  [
    "trim",
    `static void *trim(void *array, size_t bytes) {
  void *shorter = realloc(array, bytes + 1);
  return shorter ? shorter : array;
}`,
  ],
]);

const reserved = [
  ...helpers.keys(),
  "seek",
  "sort_by",
  "status",
  "result",
  "log",
  "pow",
  "exp",
  "free",
  fallbackName,
];

const bytesOf = ({ element }: Variable) => `${element === "complex" ? "2 * " : ""}sizeof(${types[element!]})`;

class CPrinter extends BracePrinter {
  protected constant({ type, value }: Constant): Text {
    if (type === "i64" || type === "i32") {
      const bits = type.slice(1);
      if (BigInt(value) === -(1n << (BigInt(bits) - 1n))) return atom(`INT${bits}_MIN`);
      return atom(BigInt.asIntN(32, BigInt(value)) === BigInt(value) ? String(value) : `INT64_C(${value})`);
    }
    if (type !== "f32" && type !== "f64") return atom(String(value));
    if (!Number.isFinite(value)) return atom(String(value).toUpperCase());
    const digits = /[.e]/.test(String(value)) ? String(value) : `${value}.0`;
    return atom(type === "f32" ? `${digits}f` : digits);
  }

  declarator({ type, element }: Variable, mutable: boolean): string {
    return type === "array" ? `${types[element!]} *` : `${mutable ? "" : "const "}${types[type]} `;
  }

  protected operation(operation: Operation, operands: readonly Text[]): Text {
    const { name } = operation;
    const type = operation.type as Exclude<Type, "array">;
    if (name === "convert") return prefixed(`(${types[type]})`, operands[0]!);
    if (name === "ctz") return called("lowest_bit", operands);
    if (name === "min" || name === "max")
      return called(`${name}_${type === "index" ? "i64" : type}`, operands);
    if ((type === "i32" || type === "i64") && ["add", "sub", "mul", "neg", "shl"].includes(name)) {
      // Signed overflow is undefined, so wrap in the unsigned type.
      const unsigned = operands.with(0, prefixed(`(u${types[type]})`, operands[0]!));
      return prefixed(`(${types[type]})`, withOperator(operation, unsigned)!);
    }
    if (type === "index" && name === "shl")
      return infix(prefixed("(int64_t)", operands[0]!), "<<", operands[1]!, precedences.shift);
    return (
      withOperator(operation, operands) ??
      called(`${name === "abs" ? "fabs" : name}${type === "f32" ? "f" : ""}`, operands)
    );
  }

  protected special(statement: Special): string[] {
    if (statement.kind === "require")
      return [`if (!(${this.expr(statement.condition)})) return LOOPSCOPE_BAD_SHAPE;`];
    const name = this.names.of(statement.array);
    if (statement.kind === "free") return [`free(${name}), ${name} = NULL;`];
    const size = bytesOf(statement.array);
    if (statement.kind === "allocate")
      return [`if (!(${name} = allocate(${this.expr(statement.count)}, ${size}))) goto no_memory;`];
    const bytes = `${prefixed("(size_t)", this.text(statement.count)).text} * ${size}`;
    return [
      statement.kind === "clear" ? `memset(${name}, 0, ${bytes});` : `${name} = trim(${name}, ${bytes});`,
    ];
  }
}

function printRoutine({ name, summary, parameters, body, result }: Routine): string[] {
  const printer = new CPrinter(new Names(reserved));
  const written = new Set<Expr>();
  forEachStatement(body, (statement) => "array" in statement && written.add(statement.array));
  const declarations = parameters.map((parameter) => {
    const readOnly = parameter.type === "array" && !written.has(parameter);
    return `${readOnly ? "const " : ""}${printer.declarator(parameter, true)}${printer.names.declare(parameter)}`;
  });
  const lines = printer.body(body);
  return [
    `/* ${summary} */`,
    `static ${result === undefined ? "void" : "int64_t"} ${name}(${declarations.join(", ")}) {`,
    ...indent(result === undefined ? lines : [...lines, `return ${printer.expr(result)};`]),
    "}",
    "",
  ];
}

function fieldOf({ positions, coordinates }: Port<Expr>, array: Variable): string {
  if (positions.includes(array)) return `positions[${positions.indexOf(array)}]`;
  return coordinates.includes(array) ? `coordinates[${coordinates.indexOf(array)}]` : "values";
}

function printKernel(head: string, { inputs, output, givenShape, body }: Program): string[] {
  const printer = new CPrinter(new Names(reserved));
  const { names } = printer;
  const used = new Set<Expr>(output.shape);
  const allocated: Variable[] = [];
  forEachStatement(body, (statement) => {
    if (statement.kind === "allocate") allocated.push(statement.array);
    for (const expr of expressionsOf(statement)) forEachPart(expr, (part) => used.add(part));
  });
  const tensors = inputs.map(({ name }) => names.declare(variable(`${name}_tensor`, "array")));
  printer.parameters = ["result", ...tensors];
  const unpack = (part: Variable, from: string) =>
    used.has(part) ? [`const ${printer.declarator(part, true)}${names.declare(part)} = ${from};`] : [];
  const lines = [
    ...inputs.flatMap((port, at) => [
      ...port.shape.flatMap((size, dimension) => unpack(size, `${tensors[at]}->shape[${dimension}]`)),
      ...arraysOf(port).flatMap((array) => unpack(array, `${tensors[at]}->${fieldOf(port, array)}`)),
    ]),
    ...(givenShape ?? []).flatMap((size, dimension) => unpack(size, `result->shape[${dimension}]`)),
    ...allocated.map((array) => `${printer.declarator(array, true)}${names.declare(array)} = NULL;`),
    ...printer.body(widen(body, false)),
    "",
    "memset(result, 0, sizeof *result);",
    ...output.shape.map((size, dimension) => `result->shape[${dimension}] = ${printer.expr(size)};`),
    ...arraysOf(output).map((array) => `result->${fieldOf(output, array)} = ${names.of(array)};`),
    "return LOOPSCOPE_OK;",
  ];
  const parameters = [
    "loopscope_tensor *result",
    ...tensors.map((name) => `const loopscope_tensor *${name}`),
  ];
  return [
    `${head}(${parameters.join(", ")}) {`,
    ...indent(lines),
    "",
    "no_memory:",
    ...indent([...allocated.map((array) => `free(${names.of(array)});`), "return LOOPSCOPE_NO_MEMORY;"]),
    "}",
  ];
}

/** One C99 file that needs only the standard library. */
export function printC(program: Program): string {
  const { body, fallback } = program;
  const code = [
    ...routinesOf([...body, ...(fallback?.body ?? [])]).flatMap(printRoutine),
    ...(fallback === undefined ? [] : [...printKernel(`static int ${fallbackName}`, fallback), ""]),
    ...printKernel("int LOOPSCOPE_KERNEL", program),
  ].join("\n");
  const describe = ({ name, format, type }: Port<Expr>) => `${name}: ${formatName(format)}, ${type}`;
  return [
    `// ${program.title}`,
    `//   result is ${describe(program.output)}`,
    ...program.inputs.map((port) => `//   ${describe(port)}`),
    "// Coordinates count from 0, and are sorted, with no entry twice. The kernel fills in *result, whose",
    "// arrays come from malloc and are the caller's to free. On failure it leaves *result as it was.",
    ...(program.givenShape === undefined ? [] : ["// Set result->shape before the call."]),
    ...["math", "stdint", "stdlib", "string"].map((header) => `#include <${header}.h>`),
    "",
    tensorType,
    "",
    "#ifndef LOOPSCOPE_KERNEL",
    "#define LOOPSCOPE_KERNEL loopscope_kernel",
    "#endif",
    "",
    ...[...helpers].filter(([name]) => code.includes(`${name}(`)).map(([, definition]) => `${definition}\n`),
    code,
    "",
  ].join("\n");
}
