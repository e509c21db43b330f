import type { ThreadState } from "@x/effects";
import { Formats, isErrno, libraryName, threadStateOfName } from "@x/effects/internal";
import {
  type BodyEditor,
  type GlobalAlias,
  type GlobalVariable,
  type Instruction,
  type IrFunction,
  intrinsicName,
  isCall,
  type Module,
  type Prepared,
  prepareForAnalysis,
  stripCasts,
} from "@x/ir";
import { contextOf } from "./context";
import { findFills } from "./fills";
import { FlowBuilder } from "./flow-builder";
import { guardsOf } from "./guards";
import { Initializers } from "./initializers";
import { keepingOf, returnsNew } from "./keeping";
import { ownEffectsOf } from "./own-effects";
import { questionsOf } from "./questions";
import { isStandard, linkageOf, nameOf } from "./symbols";
import type { FileSummary, FunctionSummary, VariableSummary } from "./types";

/** Options of {@link summarizeModule}. */
export interface SummaryOptions {
  /** Chooses the functions whose loops will be analysed. By default all but those of the C++ library. */
  isAnalysed?(fn: IrFunction): boolean;
  /** Called when a function's body is no longer needed. */
  onDone?(fn: IrFunction): void;
}

/**
 * Summarises what other files, or the C runtime, can reach of a module, and the functions that have loops. Throws
 * `InputError` if one of them is malformed.
 */
export function summarizeModule(module: Module, options: SummaryOptions = {}): FileSummary {
  const isAnalysed = (fn: IrFunction): boolean =>
    fn.mayHaveLoops() && (options.isAnalysed?.(fn) ?? !isStandard(fn.name));
  const reached = new Set<IrFunction | GlobalVariable | GlobalAlias>([
    ...module.functions.filter((fn) => isExported(fn) || isAnalysed(fn)),
    ...module.globals().filter((global) => global.defined && (isExported(global) || global.kind === "alias")),
  ]);
  const initializers = new Initializers();
  const observers = new Observers();
  const functions: FunctionSummary[] = [];
  const variables: VariableSummary[] = [];
  const aliases: [string, string][] = [];
  for (const symbol of reached) {
    if (!symbol.defined) continue;
    if (symbol.kind === "function") {
      const { summary, flow } = summarizeFunction(symbol, isAnalysed(symbol));
      functions.push(summary);
      observers.add(flow.prepared);
      for (const mentioned of flow.references.symbols) reached.add(mentioned);
      options.onDone?.(symbol);
      continue;
    }
    if (symbol.kind === "global") variables.push(summarizeVariable(symbol, initializers.add(symbol)));
    else {
      const target = stripCasts(symbol.aliasee());
      initializers.references.of(target);
      if (!symbol.interposable && (target.kind === "function" || target.kind === "global"))
        aliases.push([nameOf(symbol), nameOf(target)]);
      // What an `ifunc` stands for is chosen by a function that isn't named here.
      else
        for (const each of target.kind === "unknown" ? module.functions : [target])
          initializers.references.escape(each);
    }
    for (const mentioned of initializers.references.symbols) reached.add(mentioned);
    initializers.references.symbols.clear();
  }
  return {
    functions,
    variables,
    aliases,
    ...(module.language.rules.hasDescriptors && {
      declarations: module
        .globals()
        .flatMap((each) => (each.kind === "global" && !each.constant && isExported(each) ? each.name : [])),
    }),
    initializers: initializers.finish(),
    observes: [...observers.found].sort(),
  };
}

/** A definition that the compiler keeps even if its file doesn't use it. */
function isExported({ linkage }: IrFunction | GlobalVariable | GlobalAlias): boolean {
  return !["internal", "private", "linkonce_odr", "available_externally"].includes(linkage);
}

function summarizeVariable(variable: GlobalVariable, isZeroed: boolean): VariableSummary {
  return {
    name: nameOf(variable),
    linkage: linkageOf(variable),
    bytes: Number(variable.valueType.size),
    isConstant: variable.constant,
    isThreadLocal: variable.threadLocal,
    isZeroed,
  };
}

function summarizeFunction(
  fn: IrFunction,
  isAnalysed: boolean,
): { summary: FunctionSummary; flow: FlowBuilder } {
  let listed: readonly Instruction[] = [];
  let hasInlinedLoops = false;
  const edit = (editor: BodyEditor): void => {
    ({ instructions: listed, hasInlinedLoops } = editor);
  };
  const analysed = isAnalysed ? prepareForAnalysis(fn, { edit }) : undefined;
  const hasLoops = analysed !== undefined && analysed.loops.loops.length > 0;
  // A callee with loops stays a call here, so that its own loops can be analysed with what this caller passes.
  const prepared = hasLoops && !hasInlinedLoops ? analysed : prepareForAnalysis(fn, { inline: "loop-free" });
  const flow = new FlowBuilder(prepared);
  const context = { ...contextOf(prepared), flow };
  findFills(context);
  flow.build();
  const behaviour = {
    keeps: fn.arguments.map((argument) =>
      argument.type.kind === "pointer" ? keepingOf(argument, flow) : [],
    ),
    returnsNew: returnsNew(flow, context.effects),
    effects: ownEffectsOf(context),
  };
  const guards = guardsOf(context);
  const questions = hasLoops
    ? questionsOf(analysed === prepared ? context : contextOf(analysed), listed, flow)
    : undefined;
  const { result, parameters, variadic } = fn.signature;
  const summary: FunctionSummary = {
    name: nameOf(fn),
    sourceName: fn.subprogram()?.qualifiedName ?? fn.name,
    linkage: linkageOf(fn),
    isExported: isExported(fn),
    signature: [result, ...parameters].map(({ text }) => text),
    isVariadic: variadic,
    resultParameter: fn.arguments.find(({ attributes }) => attributes.sret !== undefined)?.id,
    flow: flow.finish(guards),
    behaviour,
    questions,
  };
  return { summary, flow };
}

/** Finds the code that could notice if a loop's work moved to other threads. */
class Observers {
  readonly found = new Set<ThreadState>();
  readonly #formats = new Formats();
  readonly #names = new Set<string | undefined>([undefined]);

  add({ body }: Prepared): void {
    for (const instruction of body.blocks.flatMap((block) => block.instructions)) {
      if (instruction.operands.some(isErrno)) this.found.add("errno");
      if (!isCall(instruction)) continue;
      if (this.#formats.mentionsErrno(instruction)) this.found.add("errno");
      const name = intrinsicName(instruction) ?? libraryName(instruction);
      if (this.#names.has(name)) continue;
      this.#names.add(name);
      for (const state of threadStateOfName(name!)) if (state !== "identity") this.found.add(state);
    }
  }
}
