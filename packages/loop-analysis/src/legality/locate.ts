import { InputError } from "@x/base";
import { FunctionFacts } from "@x/dependence/ir";
import { type IrFunction, type Module, outermostPosition } from "@x/ir";
import { ProgramKnowledge } from "@x/program";
import { chosenFunctions, type ModuleOptions } from "../functions";
import { type OutlinedLoop, outlineLoops } from "../outline";

/** A loop of the source, and its function. */
export interface LocatedLoop extends OutlinedLoop {
  readonly facts: FunctionFacts;
}

/** An error lists at most this many loops. */
const MAX_LISTED = 40;

/** Finds loops by the names that users give them. */
export class LoopIndex {
  readonly program: ProgramKnowledge;
  readonly #functions: readonly IrFunction[];
  readonly #loops = new Map<IrFunction, readonly LocatedLoop[]>();

  constructor(
    readonly module: Module,
    readonly options: ModuleOptions,
  ) {
    this.program = options.program ?? new ProgramKnowledge(module);
    this.#functions = chosenFunctions(module, options);
  }

  get all(): LocatedLoop[] {
    return this.#functions.flatMap((fn) => this.loopsOf(fn));
  }

  loopsOf(fn: IrFunction): readonly LocatedLoop[] {
    if (!this.#loops.has(fn)) {
      const facts = new FunctionFacts(this.program.prepare(fn), this.program.summaries);
      const outline = outlineLoops(facts.prepared, this.options.file ?? this.module.file);
      this.#loops.set(
        fn,
        outline.map((loop) => ({ ...loop, facts })),
      );
    }
    return this.#loops.get(fn)!;
  }

  /** A line, `line:column` or an id. Throws `InputError` unless it means one loop. */
  find(name: string): LocatedLoop {
    const [, line, column] = /^(\d+)(?::(\d+))?$/.exec(name) ?? [];
    const found = this.all.filter(({ heading }) =>
      line === undefined
        ? heading.id === name
        : heading.line === Number(line) && (column === undefined || heading.column === Number(column)),
    );
    if (found.length === 1) return found[0]!;
    if (found.length > 1) throw this.error(`${name} could mean ${found.length} loops; give an id`, found);
    throw this.error(line === undefined ? `there is no loop ${name}` : `no loop starts on line ${name}`);
  }

  /** The outermost loop that holds a statement, which is named after its line. */
  nestOf(statement: string): LocatedLoop {
    const line = Number(/^S(\d+)(?:_\d+)?$/.exec(statement)?.[1]);
    const outermost = this.all.filter(({ heading }) => heading.parent === null);
    const holding = outermost.filter(({ loop }) =>
      loop?.blocks.some(({ instructions }) =>
        instructions.some(
          ({ position, irLine }) => (position ? outermostPosition(position).line : irLine) === line,
        ),
      ),
    );
    // Promotion leaves no instruction for a statement such as `sum = 0`.
    const found =
      holding.length > 0
        ? holding
        : outermost.filter(({ heading }) => heading.line <= line && line <= (heading.end?.line ?? 0));
    if (found.length === 1) return found[0]!;
    const count = found.length === 0 ? "no loop holds" : "more than one nest holds";
    throw this.error(`${count} a statement ${statement}: the one on line 12 is S12`);
  }

  /** An error that lists loops. */
  error(message: string, loops: readonly LocatedLoop[] = this.all): InputError {
    const lines = loops
      .slice(0, MAX_LISTED)
      .map(
        ({ heading: { id, depth, line, column } }) =>
          `${"  ".repeat(depth)}${id} (line ${line}${column > 0 ? `:${column}` : ""})`,
      );
    const rest = loops.length > MAX_LISTED ? [`  and ${loops.length - MAX_LISTED} more`] : [];
    const help = loops.length === 0 ? "there are no loops" : ["the loops are:", ...lines, ...rest].join("\n");
    return new InputError({ file: this.options.file, message, help });
  }
}
