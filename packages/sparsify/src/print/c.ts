import { formatName } from "@x/tensor";
import { constant, isFloat, variable } from "../code/expressions";
import type {
  Body,
  Constant,
  Expr,
  Operation,
  Parallel,
  Place,
  Purpose,
  Routine,
  Statement,
  Stop,
  Type,
  Variable,
} from "../code/ir";
import { comparisonNames } from "../code/ir";
import { arraysOf, fallbackName, type Port, type Program } from "../code/program";
import { expressionsOf, forEachPart, forEachStatement, routinesOf, sharedVariables } from "../code/walk";
import { type VectorUnit, widen } from "../code/widen";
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
import { libraryFor, libraryNames, tensorType, types } from "./c-library";
import { indent, Names } from "./names";

/** A C file, and what the numbers in it refer to. */
export interface CModule {
  readonly text: string;
  /** By the last argument of `LOOPSCOPE_ALLOCATE`. */
  readonly allocations: readonly { readonly purpose: Purpose; readonly isOutput: boolean }[];
  /** A hosted kernel returns −1 − n for stop n. */
  readonly stops: readonly Stop[];
}

const reserved = [
  ...libraryNames,
  "seek",
  "seek_fibre",
  "sort_by",
  "status",
  "shared",
  "data",
  "result",
  "log",
  "pow",
  "exp",
  "free",
  fallbackName,
];

const vectorUnit: VectorUnit = {
  jams: true,
  lanes: (type) => ({ kind: "operation", type: "index", name: "lanes", operands: [constant(type, 0)] }),
};

const bytesOf = ({ element }: Variable) => `${element === "complex" ? "2 * " : ""}sizeof(${types[element!]})`;

class CPrinter extends BracePrinter {
  readonly allocations: { array: Variable; purpose: Purpose }[] = [];
  readonly stops: Stop[] = [];
  /** The functions that threads run, which must come before the kernel. */
  readonly tasks: string[] = [];
  /** What follows the type in the name of a vector: `x` for the widest, and `x4` for four lanes. */
  private width = "x";
  /** In a lone scalar sum, the latency of a fused multiply-add costs more than the instruction saves. */
  private fuses = true;

  /** A hosted kernel tells its caller why it stopped. The names of its tasks start with `prefix`. */
  constructor(private readonly kernel?: { program: Program; prefix: string; isHosted: boolean }) {
    super(new Names(reserved));
  }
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

  declarator({ type, element, vector }: Variable, mutable: boolean): string {
    return type === "array"
      ? `${types[element!]} *`
      : `${mutable ? "" : "const "}${vector ? type + this.width : types[type]} `;
  }

  protected override element(place: Place, { type, vector }: Expr): Text {
    const { array, index, offset } = place;
    // The loads of a gather bound its speed, so two coordinates are read at once.
    if (this.width === "x4" && array.element === "coordinate" && index.kind === "variable" && index.mutable)
      return atom(`LOOPSCOPE_HALF(&${this.place({ array, index, offset: offset & ~1 })}, ${offset & 1})`);
    return vector
      ? { text: `*(${type}${this.width} *)&${this.place(place)}`, precedence: precedences.prefix }
      : atom(this.place(place));
  }

  protected override store(statement: Extract<Statement, { kind: "store" }>): string {
    const { streams, value } = statement;
    if (streams === undefined) return super.store(statement);
    if (!value.vector) return `${super.store(statement)} (void)${this.expr(streams)};`;
    return `stream_${value.type}x(&${this.place(statement)}, ${this.expr(value)}, ${this.expr(streams)});`;
  }

  /** Only a product that is added to a running sum is fused: elsewhere, `a * b - a * b` must stay 0. */
  protected override assignment(target: string, value: Expr): string {
    const [sum, product] =
      value.kind === "operation" && value.name === "add" && isFloat(value.type) ? value.operands : [];
    if (!this.fuses || product?.kind !== "operation" || product.name !== "mul" || this.expr(sum!) !== target)
      return super.assignment(target, value);
    const operands = [...product.operands, sum!].map((part) => this.text(part));
    return `${target} = ${called(`fma_${value.type}${value.vector ? this.width : ""}`, operands).text};`;
  }

  protected operation(operation: Operation, operands: readonly Text[]): Text {
    const { name } = operation;
    const type = operation.type as Exclude<Type, "array">;
    const [first] = operation.operands as [Expr];
    if (name === "lanes") return atom(`${first.type}_lanes`);
    if (name === "gather") return atom(`((${type}x4){${operands.map(({ text }) => text).join(", ")}})`);
    if (operation.vector || name === "total") {
      const spelt = comparisonNames.includes(name) ? undefined : withOperator(operation, operands);
      return spelt ?? called(`${name}_${type}${this.width}`, operands);
    }
    if (name === "advance") {
      const step =
        (first as Variable).element === "complex"
          ? infix(atom("2"), "*", operands[1]!, precedences.mul)
          : operands[1]!;
      return infix(operands[0]!, "+", step, precedences.add);
    }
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
    const fail = (status: string) => `{ status = ${status}; goto failed; }`;
    if (statement.kind === "parallel") return this.parallel(statement);
    if (statement.kind === "prefetch") return [`LOOPSCOPE_PREFETCH(&${this.place(statement)});`];
    if (statement.kind === "quads") {
      const head = `if (${this.expr(statement.condition)}) {`;
      this.width = "x4";
      const lines = this.nested(statement.body);
      this.width = "x";
      this.fuses = false;
      const plain = this.nested(statement.otherwise);
      this.fuses = true;
      return ["#ifdef __GNUC__", head, ...lines, "} else", "#endif", "{", ...plain, "}"];
    }
    if (statement.kind === "require")
      return [`if (!(${this.expr(statement.condition)})) ${fail("LOOPSCOPE_BAD_SHAPE")}`];
    if (statement.kind === "stop") {
      const number = this.stops.push(statement.stop);
      return [
        fail(this.kernel!.isHosted || statement.stop.kind === "retry" ? `-${number}` : "LOOPSCOPE_BAD_SHAPE"),
      ];
    }
    const name = this.names.of(statement.array);
    if (statement.kind === "free") return [`LOOPSCOPE_FREE(${name}), ${name} = NULL;`];
    const size = bytesOf(statement.array);
    if (statement.kind === "allocate") {
      const number = this.allocations.push(statement) - 1;
      return [
        `if (!(${name} = LOOPSCOPE_ALLOCATE(${this.expr(statement.count)}, ${size}, ${number}))) goto failed;`,
      ];
    }
    const bytes = `${prefixed("(size_t)", this.text(statement.count)).text} * ${size}`;
    if (statement.kind !== "move")
      return [
        statement.kind === "clear" ? `memset(${name}, 0, ${bytes});` : `${name} = trim(${name}, ${bytes});`,
      ];
    const address = (array: Variable, index: Expr) => `&${this.place({ array, index, offset: 0 })}`;
    return [
      `if (${this.expr(statement.count)} > 0) memmove(${address(statement.array, statement.to)}, ${address(statement.source, statement.from)}, ${bytes});`,
    ];
  }

  private parallel({ chunks, threads, chunk, thread, body, finish, deliver }: Parallel): string[] {
    const { program, prefix } = this.kernel!;
    const name = `${prefix}${this.tasks.length + 1}`;
    const outerOf = (statements: Body) =>
      sharedVariables(statements).used.filter((one) => one !== chunk && one !== thread);
    const shared = outerOf([...body, ...finish, ...deliver]);
    const inputs = program.inputs.flatMap(arraysOf);
    const declarator = (one: Variable) =>
      `${inputs.includes(one) ? "const " : ""}${this.declarator(one, true)}`;
    const define = (role: string, statements: Body) => {
      const printer = new CPrinter();
      const [own, number] = [chunk, thread].map((one) => printer.names.declare(one));
      const copies = outerOf(statements).map(
        (one) => `${declarator(one)}${printer.names.declare(one)} = shared->${this.names.of(one)};`,
      );
      const lines = [
        `const struct ${name} *shared = data;`,
        ...copies,
        `(void)${number};`,
        ...printer.body(statements),
      ];
      return [
        `static void ${role}(const void *data, int64_t ${own}, int64_t ${number}) {`,
        ...indent(lines),
        "}",
        "",
      ];
    };
    const roles = Object.entries({ [name]: body, [`${name}_finish`]: finish, [`${name}_deliver`]: deliver });
    const tasks = roles.map(([role, statements]) => (statements.length === 0 ? "NULL" : role));
    const fields = shared.map((one) => `${declarator(one)}${this.names.of(one)};`);
    const definitions = roles.flatMap(([role, statements]) =>
      statements.length === 0 ? [] : define(role, statements),
    );
    this.tasks.push([`struct ${name} {`, ...indent(fields), "};", "", ...definitions].join("\n"));
    const data = `(&(struct ${name}){${shared.map((one) => this.names.of(one)).join(", ")}})`;
    return [
      `LOOPSCOPE_RUN_CHUNKS(${tasks.join(", ")}, ${data}, ${this.expr(chunks)}, ${this.expr(threads)});`,
    ];
  }
}

function printRoutine({ name, summary, parameters, body, result }: Routine): string[] {
  const printer = new CPrinter();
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

/** The field of a `loopscope_tensor` that holds one of a port's arrays. */
export function fieldOf({ positions, coordinates }: Port<Expr>, array: Variable): string {
  if (positions.includes(array)) return `positions[${positions.indexOf(array)}]`;
  return coordinates.includes(array) ? `coordinates[${coordinates.indexOf(array)}]` : "values";
}

function printKernel(head: string, program: Program, printer: CPrinter): string[] {
  const { inputs, outputs, givenShape, threads, grain } = program;
  const { names } = printer;
  const body = widen(program.body, vectorUnit);
  const used = new Set<Expr>(outputs.flatMap(({ shape }) => shape));
  const allocated: Variable[] = [];
  forEachStatement(body, (statement) => {
    if (statement.kind === "allocate") allocated.push(statement.array);
    for (const expr of expressionsOf(statement)) forEachPart(expr, (part) => used.add(part));
  });
  const tensors = inputs.map(({ name }) => names.declare(variable(`${name}_tensor`, "array")));
  const resultAt = (at: number) => (outputs.length === 1 ? "result->" : `result[${at}].`);

  const unpack = (part: Variable, from: string) =>
    used.has(part) ? [`const ${printer.declarator(part, true)}${names.declare(part)} = ${from};`] : [];
  const lines = [
    ...inputs.flatMap((port, at) => [
      ...port.shape.flatMap((size, dimension) => unpack(size, `${tensors[at]}->shape[${dimension}]`)),
      ...arraysOf(port).flatMap((array) => unpack(array, `${tensors[at]}->${fieldOf(port, array)}`)),
    ]),
    ...(givenShape ?? []).flatMap((size, dimension) =>
      unpack(size, `${resultAt(outputs.length - 1)}shape[${dimension}]`),
    ),
    ...unpack(threads, "LOOPSCOPE_THREADS"),
    ...unpack(grain, "LOOPSCOPE_GRAIN"),
    ...allocated.map((array) => `${printer.declarator(array, true)}${names.declare(array)} = NULL;`),
    "int status = LOOPSCOPE_NO_MEMORY;",
    ...printer.body(body),
    "",
    `memset(result, 0, ${outputs.length === 1 ? "" : `${outputs.length} * `}sizeof *result);`,
    ...outputs.flatMap((output, at) => [
      ...output.shape.map((size, dimension) => `${resultAt(at)}shape[${dimension}] = ${printer.expr(size)};`),
      ...arraysOf(output).map((array) => `${resultAt(at)}${fieldOf(output, array)} = ${names.of(array)};`),
    ]),
    "return LOOPSCOPE_OK;",
  ];
  const parameters = [
    "loopscope_tensor *result",
    ...tensors.map((name) => `const loopscope_tensor *${name}`),
  ];
  return [
    ...printer.tasks,
    `${head}(${parameters.join(", ")}) {`,
    ...indent(lines),
    "",
    "failed:",
    ...indent([
      ...allocated.map((array) => `LOOPSCOPE_FREE(${names.of(array)});`),
      program.fallback === undefined
        ? "return status;"
        : `return status < 0 ? ${fallbackName}(${["result", ...tensors].join(", ")}) : status;`,
    ]),
    "}",
  ];
}

/** One C99 file that needs only the standard library. It uses vectors and OpenMP where the compiler has them. */
export function printC(program: Program, isHosted = false): CModule {
  const { body, fallback, outputs } = program;
  const printer = new CPrinter({ program, prefix: "loopscope_task", isHosted });
  const code = [
    ...routinesOf([...body, ...(fallback?.body ?? [])]).flatMap(printRoutine),
    ...(fallback === undefined
      ? []
      : [
          ...printKernel(
            `static int ${fallbackName}`,
            fallback,
            new CPrinter({ program: fallback, prefix: "loopscope_written_task", isHosted }),
          ),
          "",
        ]),
    ...printKernel("int LOOPSCOPE_KERNEL", program, printer),
  ].join("\n");
  const describe = ({ name, format, type }: Port<Expr>) => `${name}: ${formatName(format)}, ${type}`;
  const text = [
    `// ${program.title}`,
    ...outputs.map(
      (output, at) => `//   result${outputs.length === 1 ? "" : `[${at}]`} is ${describe(output)}`,
    ),
    ...program.inputs.map((port) => `//   ${describe(port)}`),
    "// Coordinates count from 0, and are sorted, with no entry twice. The kernel fills in *result, whose",
    "// arrays come from malloc and are the caller's to free. On failure it leaves *result as it was.",
    ...(program.givenShape === undefined
      ? []
      : [
          `// Set ${outputs.length === 1 ? "result->shape" : "the shape of the last result"} before the call.`,
        ]),
    ...["math", "stdint", "stdlib", "string"].map((header) => `#include <${header}.h>`),
    "",
    tensorType,
    "",
    "#ifndef LOOPSCOPE_KERNEL",
    "#define LOOPSCOPE_KERNEL loopscope_kernel",
    "#endif",
    "",
    ...libraryFor(code).map((part) => `${part}\n`),
    code,
    "",
  ].join("\n");
  const kept = outputs.flatMap(arraysOf);
  const allocations = printer.allocations.map(({ array, purpose }) => ({
    purpose,
    isOutput: kept.includes(array),
  }));
  return { text, allocations, stops: printer.stops };
}
