import { InputError, once } from "@x/base";
import { type CallEffect, Summaries, type ThreadState, type ValueRange } from "@x/effects";
import { declaredEffect, libraryEffect } from "@x/effects/internal";
import {
  type Body,
  type BodyEditor,
  type Call,
  calledFunction,
  type Instruction,
  type InstructionOf,
  type IrFunction,
  isCall,
  type Module,
  type Prepared,
  prepareForAnalysis,
  type Value,
} from "@x/ir";
import { combineSummaries } from "../combine/combine";
import { type CallEffects, type FileFacts, fits, NO_FACTS } from "../facts";
import { summarizeModule } from "../summary/summarize";
import { partsOf } from "../sums";
import { typicalOf } from "../work";
import { KnownBody } from "./body";
import { faultyEffect, probedEffect, writesAstray } from "./calls";
import { Probes, Tags } from "./probes";

/** How much a call does, in instructions of unoptimised IR, with those of its callees in any file. */
export interface CallWork {
  /** What it does whatever its arguments are. */
  readonly least: number;
  /** An estimate: the sum of the terms. A loop whose count is not known counts as 16 iterations. */
  readonly terms: readonly { readonly coefficient: number; readonly factors: readonly Value[] }[];
  /** That estimate, with 16 for each argument that is no constant. */
  readonly typical: number;
  /** No count had to be guessed, so the terms are an upper bound, but for rounding. */
  readonly isBounded: boolean;
}

/** What it takes to run a call on another thread. */
export interface CallProfile {
  readonly work: CallWork;
  /** The state of its thread that it uses or changes. */
  readonly threadState: readonly ThreadState[];
  /** The frames of the deepest chain of calls. Undefined if it is recursive, or uses `alloca`. */
  readonly stackBytes: number | undefined;
  /** The symbols of the globals that it reaches other than through its arguments. Undefined if not all are known. */
  readonly globals: readonly string[] | undefined;
}

/** What the whole run shows about the functions of one module. */
export class ProgramKnowledge {
  /** For `FunctionEffects`, which then knows all this about the bodies from {@link ProgramKnowledge.prepare}. */
  readonly summaries: Summaries = new Summaries({ about: (body) => this.#bodies.get(body) });
  readonly #bodies = new WeakMap<Body, KnownBody>();
  readonly #effects = new WeakMap<Instruction, CallEffects>();
  readonly #tags: Tags;
  readonly #facts: () => FileFacts;
  readonly #callees = once(() => new Map(this.#facts().callees));
  readonly #bodyFacts = once(() => new Map(this.#facts().bodies));

  /** @param facts This module's, from `combineSummaries`. By default it is summarised and combined by itself. */
  constructor(
    readonly module: Module,
    facts?: FileFacts,
  ) {
    this.#tags = new Tags(module);
    this.#facts = () => facts ?? factsAlone(module);
  }

  /** False if a file of the run could not be read. `observed` then lists all that it might notice. */
  get isComplete(): boolean {
    return this.#facts().isIncomplete !== true;
  }

  /** Which of `errno`, `fenv` and `fork` some file of the run reads, changes or calls. */
  get observed(): readonly ThreadState[] {
    return this.#facts().observed;
  }

  /**
   * Like `prepareForAnalysis`, but each call with a summary comes after instructions that compute what it touches, and
   * a call in a loop that cannot unwind has no edge for that.
   * @param like For a body that is made from another function's: that one. Only the facts about its arguments and about
   * globals carry over.
   */
  prepare(fn: IrFunction, like?: IrFunction): Prepared {
    const facts = this.#bodyFacts().get((like ?? fn).name);
    let known!: KnownBody;
    const prepared = prepareForAnalysis(fn, {
      edit: (editor) => {
        const isSame = like === undefined && facts?.size === editor.instructions.length;
        known = new KnownBody(isSame || like ? facts : undefined);
        editor.instructions.forEach((instruction, index) => {
          const key = isSame ? String(index) : `unknown ${index}`;
          known.name(isCall(instruction) ? this.#addCall(instruction, key, editor, known) : instruction, key);
        });
      },
    });
    this.#bodies.set(prepared.body, known);
    return prepared;
  }

  /** Undefined unless the call is in a body from {@link ProgramKnowledge.prepare}, and its callee has a summary. */
  callOf(call: Instruction): CallProfile | undefined {
    const effects = this.#effects.get(call);
    if (effects === undefined) return undefined;
    const { least, estimate, isBounded } = effects.work;
    const terms = estimate.map(([coefficient, ...atoms]) => ({
      coefficient,
      factors: atoms.map((atom) => call.operands[(atom as { index: number }).index + 1]!),
    }));
    const typical = typicalOf(
      estimate.map(([coefficient, ...atoms], k) => {
        const { factors } = terms[k]!;
        const constant = factors.reduce(
          (product, each) => (each.kind === "int" ? product * Number(each.value) : product),
          coefficient,
        );
        return [constant, ...atoms.filter((_, f) => factors[f]!.kind !== "int")];
      }),
    );
    const work = { least, terms, typical: Math.max(least, typical), isBounded };
    const { touches, strays, readsAnything, threadState, stackBytes } = effects;
    const named = touches.flatMap(({ base }) =>
      partsOf(base).flatMap((atom) => (atom.kind === "global" ? atom.name : [])),
    );
    const globals = strays.read || strays.write || readsAnything ? undefined : named;
    return { work, threadState, stackBytes, globals };
  }

  /** The signed values that callers, initialisers and stores can give an argument or a load of a prepared body. */
  rangeOf(value: Value, { body }: Prepared): ValueRange | undefined {
    return this.#bodies.get(body)?.rangeOf(value);
  }

  /** Returns the call, or what has taken its place. */
  #addCall(written: InstructionOf<Call>, key: string, editor: BodyEditor, known: KnownBody): Instruction {
    const callee = calledFunction(written);
    const facts = callee
      ? this.#callees().get(callee.name)
      : known.facts.indirectCalls.find(([call]) => call === key)?.[1];
    const withoutUnwinding = () =>
      written.op === "invoke" && editor.isInLoop(written) ? editor.dropUnwindEdge(written) : written;
    const signature = [written, ...written.operands.slice(1)].map(({ type }) => type.text);
    if (facts === undefined || !fits(signature, facts))
      return libraryEffect(written)?.returns ? withoutUnwinding() : written;

    const { effects, keeps, returnsNew } = facts;
    let call = written;
    let effect: CallEffect;
    if ("fault" in effects) effect = declaredEffect(call) ?? faultyEffect(facts.name, effects);
    else if (writesAstray(key, effects, known)) {
      effect = faultyEffect(facts.name, {
        culprit: facts.name,
        fault: "writes memory that has no name here",
      });
    } else {
      call = withoutUnwinding();
      effect = probedEffect(call, key, effects, new Probes(editor, written, this.module, this.#tags), known);
      if (callee === undefined) effect = { ...effect, restsOnCallers: true };
      this.#effects.set(call, effects);
    }
    const isKept = (index: number): boolean =>
      call.argumentAttributes[index]?.byval === undefined && (keeps[index] ?? true);
    known.calls.set(call, { effect, keeps: isKept, returnsNew: returnsNew && callee !== undefined });
    return call;
  }
}

/** They depend only on the module, so all who ask share them. */
const FACTS_ALONE = new WeakMap<Module, FileFacts>();

/**
 * What a module shows by itself. A malformed function costs the others their facts, and is reported only if it is analysed itself.
 */
export function factsAlone(module: Module): FileFacts {
  try {
    if (!FACTS_ALONE.has(module)) FACTS_ALONE.set(module, combineSummaries([summarizeModule(module)])[0]!);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    FACTS_ALONE.set(module, NO_FACTS);
  }
  return FACTS_ALONE.get(module)!;
}
