import { ExpressionWriter, irType, isPointer, slotOf } from "./ir-expressions";
import { Metadata } from "./metadata";
import { printC } from "./print-c";
import { assign, type ForLoop, type Nest, type Statement, typeOf, use, type Variable } from "./syntax";

const TARGET = `target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"`;

const MARKERS = `declare void @llvm.lifetime.start.p0(ptr captures(none)) #1
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1
attributes #0 = { nounwind }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }`;

/**
 * The IR of a nest in the style of clang's unoptimised output, with the lines of {@link printC}.
 * One difference: a jump out of a scope ends its lifetimes itself, where clang shares a clean-up block.
 */
export function printIr(nest: Nest): string {
  const metadata = new Metadata(`${nest.name}.c`);
  const globals = nest.globals.map((global) => {
    const variable = metadata.distinct(
      () =>
        `!DIGlobalVariable(name: "${global.name}", scope: ${metadata.unit}, file: ${metadata.file}, line: 1, type: ${metadata.type(global)}, isLocal: false, isDefinition: true)`,
    );
    const debug = metadata.node(`!DIGlobalVariableExpression(var: ${variable}, expr: !DIExpression())`);
    return `${slotOf(global)} = dso_local global ${slotType(global)} zeroinitializer, align 16, !dbg ${debug}`;
  });
  const definition = new FunctionWriter(metadata, printC(nest).positions).function(nest);
  return [
    `source_filename = "${nest.name}.c"`,
    TARGET,
    ...globals,
    definition,
    MARKERS,
    metadata.print(),
  ].join("\n");
}

function slotType(variable: Variable): string {
  if (isPointer(variable)) return "ptr";
  return irType(variable.type, variable.kind === "array" ? variable.extents : []);
}

/** Where a jump lands, and how many locals are still alive there. */
interface Target {
  readonly label: string;
  readonly alive: number;
}
type Targets = Partial<Record<"break" | "continue" | "return", Target>>;

class FunctionWriter extends ExpressionWriter {
  readonly #allocas: string[] = [];
  readonly #alive: Variable[] = [];

  function(nest: Nest): string {
    const { metadata } = this;
    const types = metadata.node(`!{${["null", ...nest.parameters.map((p) => metadata.type(p))].join(", ")}}`);
    const signature = metadata.node(`!DISubroutineType(types: ${types})`);
    this.scope = metadata.distinct(
      () =>
        `!DISubprogram(name: "${nest.name}", scope: ${metadata.file}, file: ${metadata.file}, line: ${this.positions.get(nest)!.line}, type: ${signature}, spFlags: DISPFlagDefinition, unit: ${metadata.unit})`,
    );
    const parameters = nest.parameters.map((parameter, index) => {
      const type = slotType(parameter);
      const tag = metadata.tag(isPointer(parameter) ? "pointer" : parameter.type);
      this.lines.push(`  store ${type} %${parameter.name}, ptr ${slotOf(parameter)}, !tbaa ${tag}`);
      this.#declare(parameter, nest, `arg: ${index + 1}, `);
      const restrict = parameter.kind === "array" && parameter.storage === "restrict";
      return `${type} ${restrict ? "noalias " : ""}noundef %${parameter.name}`;
    });
    for (const statement of nest.body) this.#statement(statement, { return: { label: "return", alive: 0 } });
    this.#jump({ label: "return", alive: 0 }, nest);
    this.startBlock("return");
    this.emit("ret void", nest);
    const head = `define dso_local void @${nest.name}(${parameters.join(", ")}) #0 !dbg ${this.scope} {`;
    return [head, "entry:", ...this.#allocas, ...this.lines, "}"].join("\n");
  }

  #declare(variable: Variable, node: object, argument = ""): void {
    const { metadata } = this;
    const debug = metadata.node(
      `!DILocalVariable(name: "${variable.name}", ${argument}scope: ${this.scope}, file: ${metadata.file}, line: ${this.positions.get(node)!.line}, type: ${metadata.type(variable)})`,
    );
    this.#allocas.push(`  ${slotOf(variable)} = alloca ${slotType(variable)}`);
    this.lines.push(
      `    #dbg_declare(ptr ${slotOf(variable)}, ${debug}, !DIExpression(), ${this.location(node)})`,
    );
  }

  #jump({ label, alive }: Target, node: object, attachment = ""): void {
    for (const variable of this.#alive.slice(alive).reverse()) {
      this.emit(`call void @llvm.lifetime.end.p0(ptr ${slotOf(variable)})`, node);
    }
    this.emit(`br label %${label}${attachment}`, node);
  }

  #target(stem: string): Target {
    return { label: this.fresh(stem), alive: this.#alive.length };
  }

  #enterScope(node: object): void {
    const { line, column } = this.positions.get(node)!;
    this.scope = this.metadata.distinct(
      () =>
        `!DILexicalBlock(scope: ${this.scope}, file: ${this.metadata.file}, line: ${line}, column: ${column})`,
    );
  }

  /** Tells whether control goes on to the next statement. */
  #statement(node: Statement, targets: Targets): boolean {
    switch (node.kind) {
      case "declare":
        this.emit(`call void @llvm.lifetime.start.p0(ptr ${slotOf(node.variable)})`, node);
        this.#declare(node.variable, node);
        this.#alive.push(node.variable);
        if (node.value && node.variable.kind === "scalar")
          this.#assign(assign(use(node.variable), node.value), node);
        return true;
      case "assign":
        this.#assign(node, node);
        return true;
      case "if": {
        const [then, end] = [this.fresh("if.then"), this.#target("if.end")];
        this.branch(node.test, then, end.label);
        this.startBlock(then);
        if (this.#statement(node.body, targets)) this.#jump(end, node);
        this.startBlock(end.label);
        return true;
      }
      case "for":
        this.#loop(node, targets);
        return true;
      default:
        this.#jump(targets[node.kind]!, node);
        return false;
    }
  }

  #assign({ target, operator, value }: Statement & { kind: "assign" }, node: object): void {
    let result = this.value(value);
    const address = this.address(target);
    if (operator) result = this.operate(this.load(target, address), operator, result, node);
    const type = typeOf(target);
    this.emit(`store ${irType(type)} ${this.convert(result, type, node).text}, ${address}`, node);
  }

  #loop(node: ForLoop, outer: Targets): void {
    const outerScope = this.scope;
    const end = this.#target("for.end");
    this.#enterScope(node);
    const start = this.location(node);
    this.#statement(node.start, outer);
    const [header, latch] = [this.#target("for.cond"), this.#target("for.inc")];
    const [body, cleanup] = [this.fresh("for.body"), this.fresh("for.cond.cleanup")];
    this.#jump(header, node);
    this.startBlock(header.label);
    this.#enterScope(node);
    this.emit(`br i1 ${this.truth(node.test)}, label %${body}, label %${cleanup}`, node);
    this.startBlock(cleanup);
    this.#jump(end, node);

    this.startBlock(body);
    const headerScope = this.scope;
    this.#enterScope(node);
    for (const statement of node.body) this.#statement(statement, { ...outer, break: end, continue: latch });
    this.#jump(latch, node);
    this.#alive.length = latch.alive;
    this.scope = headerScope;

    this.startBlock(latch.label);
    this.#assign(node.step, node.step);
    const progress = this.metadata.node('!{!"llvm.loop.mustprogress"}');
    this.#jump(
      header,
      node,
      `, !llvm.loop ${this.metadata.distinct((self) => `!{${self}, ${start}, ${progress}}`)}`,
    );
    this.#alive.length = end.alive;
    this.scope = outerScope;
    this.startBlock(end.label);
  }
}
