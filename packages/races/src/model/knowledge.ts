// `@x/program` knows its facts by the instructions of the functions as they are written. A lowered function is made from
// another compilation of them, so each of its values is matched with those that are computed in the same way on the
// same line. What is true of all its matches is true of it.

import { entryOf, max, min } from "@x/base";
import { type BodyKnowledge, Summaries } from "@x/effects";
import {
  type Body,
  calledFunction,
  type Instruction,
  type InstructionOf,
  type IrFunction,
  isCall,
  type Load,
  type Module,
  outermostPosition,
  type Prepared,
  type Value,
} from "@x/ir";
import { type FileFacts, ProgramKnowledge } from "@x/program";

/** A translation unit as it is compiled without markers, and what the whole run shows about it. */
export interface WrittenUnit {
  readonly module: Module;
  readonly facts?: FileFacts;
}

/** A function as it is written, with its values by their descriptions. */
interface Twin {
  readonly fn: IrFunction;
  readonly knowledge: BodyKnowledge;
  readonly values: ReadonlyMap<string, readonly Value[]>;
}

const MAX_DESCRIBED_DEPTH = 12;

/** How an address is computed, with `*` for each subscript that is no constant. */
function pathOf(value: Value, depth = 0): string {
  if (value.kind === "global") return `@${value.name}`;
  if (value.kind === "argument") return `#${value.id}`;
  if (!("op" in value) || depth > MAX_DESCRIBED_DEPTH) return "?";
  if (value.op === "load") return `[${pathOf(value.operands[0], depth + 1)}]`;
  if (value.op === "bitcast") return pathOf(value.operands[0], depth + 1);
  if (value.op === "alloca") return `%${value.name}`;
  if (isCall(value))
    return `${calledFunction(value)?.name}:${value.position && outermostPosition(value.position).line}`;
  if (value.op !== "getelementptr") return "?";
  const steps = value.steps.map((step, k) => {
    const index = value.operands[k + 1]!;
    return step.kind === "field"
      ? `.${step.offset}`
      : index.kind === "int"
        ? `+${index.value * step.stride}`
        : "+*";
  });
  return pathOf(value.operands[0], depth + 1) + steps.join("");
}

/** Undefined for an instruction that facts are not about, or that can't be told from others. */
function describe(instruction: Instruction): string | undefined {
  const path =
    instruction.op === "load" || instruction.op === "alloca" || isCall(instruction)
      ? pathOf(instruction)
      : "?";
  const line =
    instruction.op === "load" && instruction.position ? outermostPosition(instruction.position).line : 0;
  return path.includes("?") ? undefined : `${line} ${instruction.type.text} ${path}`;
}

/** Prepares lowered functions, so that their effects know what the program shows. */
export class Knowledge {
  readonly summaries: Summaries = new Summaries({ about: (body) => this.#bodies.get(body) });
  readonly #bodies = new WeakMap<Body, BodyKnowledge>();
  readonly #marked: ProgramKnowledge;
  readonly #written: ProgramKnowledge | undefined;
  readonly #twins = new Map<string, Twin | undefined>();

  constructor(module: Module, written: WrittenUnit | undefined) {
    this.#marked = new ProgramKnowledge(module, written?.facts);
    this.#written = written && new ProgramKnowledge(written.module, written.facts);
  }

  /** @param root The function that `lowered` is made from. */
  prepare(lowered: IrFunction, root: IrFunction): Prepared {
    const prepared = this.#marked.prepare(lowered, root);
    const own = this.#marked.summaries.program!.about(prepared.body)!;
    // Two pointers are known to be apart in one call of one function, so only the root's count.
    const inRoot = (value: Value) =>
      this.#functionOf(value, root) === root.name ? this.#matches(value, root) : [];
    const forAll = (
      a: Value,
      b: Value,
      holds: (twin: BodyKnowledge, x: Value, y: Value) => boolean,
    ): boolean => {
      const [these, those] = [inRoot(a), inRoot(b)];
      return (
        these.length * those.length > 0 &&
        these.every((x) => those.every((y) => holds(this.#twinOf(root.name)!.knowledge, x, y)))
      );
    };
    const answers = <T>(value: Value, ask: (twin: BodyKnowledge, match: Value) => T): T[] =>
      this.#matches(value, root).map((match) =>
        ask(this.#twinOf(this.#functionOf(value, root)!)!.knowledge, match),
      );
    const knowledge: BodyKnowledge = {
      callOf: own.callOf.bind(own),
      isSpeculative: own.isSpeculative.bind(own),
      ownersOf: own.ownersOf.bind(own),
      areApart: (a: Value, b: Value) =>
        own.areApart(a, b) || forAll(a, b, (twin, x, y) => twin.areApart(x, y)),
      areSame: (a: Value, b: Value) =>
        own.areSame(a, b) || forAll(a, b, (twin, x, y) => x !== y && twin.areSame(x, y)),
      rangeOf(value: Value) {
        const ranges = answers(value, (twin, match) => twin.rangeOf(match));
        if (ranges.length === 0 || !ranges.every((range) => range !== undefined)) return own.rangeOf(value);
        return ranges.reduce((a, b) => ({
          min: min(a.min, b.min),
          max: max(a.max, b.max),
        }));
      },
      tableFact(kind: Parameters<BodyKnowledge["tableFact"]>[0], load: InstructionOf<Load>) {
        const standings = new Set(
          answers(load, (twin, match) => twin.tableFact(kind, match as InstructionOf<Load>)),
        );
        return standings.has("contradicted")
          ? "contradicted"
          : standings.size === 1
            ? [...standings][0]
            : undefined;
      },
    };
    this.#bodies.set(prepared.body, knowledge);
    return prepared;
  }

  /** The symbol of the function whose own lines hold a value. */
  #functionOf(value: Value, root: IrFunction): string | undefined {
    if (value.kind !== "instruction" || value.op === "alloca") return root.name;
    const subprogram = value.position && outermostPosition(value.position).scope.subprogram;
    return subprogram?.linkageName ?? subprogram?.name;
  }

  #matches(value: Value, root: IrFunction): readonly Value[] {
    const name = this.#functionOf(value, root);
    const twin = name === undefined ? undefined : this.#twinOf(name);
    if (twin === undefined) return [];
    if (value.kind === "argument") return twin.fn.arguments.slice(value.id, value.id + 1);
    if (value.kind === "global") return [twin.fn.module.symbol(value.name) ?? []].flat();
    const description = value.kind === "instruction" ? describe(value) : undefined;
    // In a callee's lines, an argument or a local may be the caller's.
    const isOwn = name === root.name || !/[#%]/.test(description ?? "");
    return (isOwn && description !== undefined && twin.values.get(description)) || [];
  }

  #twinOf(symbol: string): Twin | undefined {
    return entryOf(this.#twins, symbol, () => {
      const fn = this.#written?.module.symbol(symbol);
      if (fn?.kind !== "function" || !fn.defined || !fn.mayHaveLoops()) return undefined;
      const { body } = this.#written!.prepare(fn);
      const values = new Map<string, Value[]>();
      for (const instruction of body.blocks.flatMap(({ instructions }) => instructions)) {
        const description = describe(instruction);
        if (description !== undefined) entryOf(values, description, () => []).push(instruction);
      }
      return { fn, knowledge: this.#written!.summaries.program!.about(body)!, values };
    });
  }
}
