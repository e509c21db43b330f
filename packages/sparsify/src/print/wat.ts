/**
 * The kernel is `kernel(frame)`. The frame is a row of 8-byte slots: first the arguments, then the addresses of
 * the result's arrays, then what loop nests, each a function of its own, share with the kernel.
 */
import { index, lt, variable } from "../code/expressions";
import {
  type Body,
  type Expr,
  elementBytes,
  type Parallel,
  type Purpose,
  type Statement,
  type Stop,
  type Variable,
} from "../code/ir";
import { arraysOf, type Program } from "../code/program";
import { expressionsOf, forEachPart, forEachStatement, routinesOf, sharedVariables } from "../code/walk";
import { widen } from "../code/widen";
import { indent, Names } from "./names";
import { isLibraryCall, valueType, WatExpressions } from "./wat-expressions";

export const slotBytes = 8;
export const maximumPages = 65536;

export interface WatModule {
  readonly text: string;
  /** The number of slots in the frame. */
  readonly slots: number;
  /** What the third argument of `allocate` refers to. */
  readonly purposes: readonly Purpose[];
  /** What the argument of `stop` refers to. */
  readonly stops: readonly Stop[];
}

/** The variables in the first slots of the frame. */
function argumentsOf({ threads, grain, givenShape, inputs }: Program): Variable[] {
  return [
    threads,
    grain,
    ...(givenShape ?? []),
    ...inputs.flatMap((port) => [...port.shape, ...arraysOf(port)]),
  ];
}

function conjuncts(condition: Expr): Expr[] {
  return condition.kind === "operation" && condition.name === "and"
    ? condition.operands.flatMap(conjuncts)
    : [condition];
}

const frame = variable("frame", "index");

class ModulePrinter {
  readonly functions: string[] = [];
  readonly purposes: Purpose[] = [];
  readonly stops: Stop[] = [];
  readonly slots = new Map<Variable, number>();
  nests = 0;

  slot(shared: Variable): string {
    if (!this.slots.has(shared)) this.slots.set(shared, this.slots.size);
    return `offset=${this.slots.get(shared)! * slotBytes} (local.get $frame)`;
  }

  define(
    head: string,
    parameters: readonly Variable[],
    emit: (printer: FunctionPrinter) => string[],
    result = "",
  ): void {
    const printer = new FunctionPrinter(this);
    const declared = parameters.map(
      (parameter) => `(param $${printer.names.declare(parameter)} ${valueType(parameter)})`,
    );
    const lines = emit(printer);
    this.functions.push(
      `(func ${[head, ...declared].join(" ")}${result}`,
      ...indent([...printer.locals, ...lines]),
      ")",
    );
  }
}

class FunctionPrinter {
  readonly names = new Names();
  readonly locals: string[] = [];
  readonly expressions = new WatExpressions((one) => this.local(one));

  constructor(private readonly module: ModulePrinter) {}

  private local(one: Variable): string {
    if (!this.names.has(one)) this.locals.push(`(local $${this.names.declare(one)} ${valueType(one)})`);
    return `$${this.names.of(one)}`;
  }

  private expr(expr: Expr): string {
    return this.expressions.expr(expr);
  }

  save(variables: readonly Variable[]): string[] {
    return variables.map((one) => `(${valueType(one)}.store ${this.module.slot(one)} ${this.expr(one)})`);
  }

  restore(variables: readonly Variable[]): string[] {
    return variables.map(
      (one) => `(local.set ${this.local(one)} (${valueType(one)}.load ${this.module.slot(one)}))`,
    );
  }

  body(body: Body): string[] {
    return body.flatMap((statement) => this.statement(statement));
  }

  /** Tests at the bottom, so that an iteration takes one branch. */
  private loop(condition: Expr, body: readonly string[]): string[] {
    const tests = conjuncts(condition).map((part) => this.expr(part));
    const leave = (depth: number, some: readonly string[]) =>
      some.map((test) => `(br_if ${depth} (i32.eqz ${test}))`);
    const repeat = [...leave(1, tests.slice(0, -1)), `(br_if 0 ${tests.at(-1)})`];
    return [`(block ${leave(0, tests).join(" ")} (loop`, ...indent([...body, ...repeat]), "))"];
  }

  private statement(statement: Statement): string[] {
    const { expressions, module } = this;
    switch (statement.kind) {
      case "let":
      case "assign":
        return [`(local.set ${this.local(statement.variable)} ${this.expr(statement.value)})`];
      case "store":
        return [
          `(${valueType(statement.value)}.store ${expressions.place(statement)} ${this.expr(statement.value)})`,
        ];
      case "if": {
        const otherwise =
          statement.otherwise.length === 0 ? [] : [") (else", ...indent(this.body(statement.otherwise))];
        return [
          `(if ${this.expr(statement.condition)} (then`,
          ...indent(this.body(statement.body)),
          ...otherwise,
          "))",
        ];
      }
      case "while":
        return this.loop(statement.condition, this.body(statement.body));
      case "for": {
        const [name, counter] = [this.local(statement.counter), this.expr(statement.counter)];
        const step = `(local.set ${name} (i32.add ${counter} (i32.const 1)))`;
        const condition = lt(statement.counter, statement.to);
        return [
          `(local.set ${name} ${this.expr(statement.from)})`,
          ...this.loop(condition, [...this.body(statement.body), step]),
        ];
      }
      case "nest": {
        const { used, assigned } = sharedVariables(statement.body);
        const name = `$nest${module.nests++}`;
        module.define(name, [frame], (inner) => [
          ...inner.restore(used),
          ...inner.body(statement.body),
          ...inner.save(assigned),
        ]);
        return [...this.save(used), `(call ${name} (local.get $frame))`, ...this.restore(assigned)];
      }
      case "parallel":
        return this.parallel(statement);
      case "allocate": {
        const purpose = module.purposes.push(statement.purpose) - 1;
        const operands = `${this.expr(statement.count)} (i32.const ${elementBytes(statement.array)}) (i32.const ${purpose})`;
        return [`(local.set ${this.local(statement.array)} (call $allocate ${operands}))`];
      }
      case "clear":
        return [
          `(memory.fill ${this.expr(statement.array)} (i32.const 0) ${expressions.bytes(statement.array, statement.count)})`,
        ];
      case "trim":
        return [
          `(call $trim ${this.expr(statement.array)} ${expressions.bytes(statement.array, statement.count)})`,
        ];
      case "free":
        return [`(call $free ${this.expr(statement.array)})`];
      case "move": {
        const { array, source, to, from, count } = statement;
        return [
          `(memory.copy ${expressions.address(array, to)} ${expressions.address(source, from)} ${expressions.bytes(array, count)})`,
        ];
      }
      case "perform":
        return [this.expr(statement.call)];
      case "quads":
      case "prefetch":
        throw new Error(`only C has ${statement.kind}`);
      case "require":
        // The runtime checks shapes before the call, where it can say what is wrong.
        return [];
      case "stop":
        return [`(call $stop (i32.const ${module.stops.push(statement.stop) - 1}))`];
      case "comment":
        return [`;; ${statement.text}`];
    }
  }

  private parallel({ chunks, chunk, thread, body, finish }: Parallel): string[] {
    const task = this.module.nests++;
    const shared = Object.entries({ task: body, finish }).flatMap(([role, statements]) => {
      if (statements.length === 0) return [];
      const used = sharedVariables(statements).used.filter((one) => one !== chunk && one !== thread);
      const head = `(export "${role}${task}")`;
      this.module.define(head, [frame, chunk, thread], (inner) => [
        ...inner.restore(used),
        ...inner.body(statements),
      ]);
      return used;
    });
    return [...this.save([...new Set(shared)]), `(call $parallel (i32.const ${task}) ${this.expr(chunks)})`];
  }
}

function imports(body: Body, shared: boolean): string[] {
  const library = new Map<string, number>();
  forEachStatement(body, (statement) => {
    for (const expr of expressionsOf(statement)) {
      forEachPart(expr, (part) => isLibraryCall(part) && library.set(part.name, part.operands.length));
    }
  });
  return [
    `(import "host" "memory" (memory 1 ${maximumPages}${shared ? " shared" : ""}))`,
    '(import "host" "stop" (func $stop (param i32)))',
    '(import "host" "allocate" (func $allocate (param f64 i32 i32) (result i32)))',
    '(import "host" "trim" (func $trim (param i32 i32)))',
    '(import "host" "free" (func $free (param i32)))',
    '(import "host" "parallel" (func $parallel (param i32 i32)))',
    ...[...library].map(
      ([name, arity]) =>
        `(import "math" "${name}" (func $${name} (param${" f64".repeat(arity)}) (result f64)))`,
    ),
  ];
}

export function printWat(program: Program, sharedMemory = true): WatModule {
  const module = new ModulePrinter();
  const [parameters, results] = [argumentsOf(program), program.outputs.flatMap(arraysOf)];
  for (const one of [...parameters, ...results]) module.slot(one);
  const body = widen(program.body, { lanes: (type) => index(type.endsWith("32") ? 4 : 2), jams: false });
  module.define('(export "kernel")', [frame], (printer) => [
    ...printer.restore(parameters),
    ...printer.body(body),
    ...printer.save(results),
  ]);
  for (const routine of routinesOf(body)) {
    const { result } = routine;
    const emit = (printer: FunctionPrinter) => [
      ...printer.body(routine.body),
      ...(result ? [printer.expressions.expr(result)] : []),
    ];
    module.define(`$${routine.name}`, routine.parameters, emit, result && ` (result ${valueType(result)})`);
  }
  const lines = [
    `;; ${program.title}`,
    "(module",
    ...indent([...imports(body, sharedMemory), ...module.functions]),
    ")",
    "",
  ];
  return { text: lines.join("\n"), slots: module.slots.size, purposes: module.purposes, stops: module.stops };
}
