import { entryOf } from "@x/base";
import {
  calledFunction,
  type GlobalVariable,
  type Instruction,
  type IrFunction,
  intrinsicName,
  isCall,
  type Module,
  type Value,
} from "@x/ir";
import type { FunctionIdentity } from "@x/loop-analysis";
import { type Directive, type Directives, MARKERS, type ThreadPrivate } from "./directives/directive";
import { variablesIn } from "./lower/addresses";
import { constantOf } from "./lower/extents";
import { calleeName, isMain } from "./lower/frame";
import { Knowledge, type WrittenUnit } from "./model/knowledge";
import { SerialCode } from "./serial-code";

/** What is known beyond the module, and how hard to try. */
export interface RaceOptions {
  /** Whether nothing outside the files of the run calls into them. */
  readonly isWholeProgram?: boolean;
  /** Whether no other file calls the function of this symbol. `static` functions need not be named. */
  hasNoOtherCallers?(symbol: string): boolean;
  /** Whether a file, named as in the debug information, is a system header. */
  isSystemFile?(file: string): boolean;
  /** Chooses the functions whose regions are checked. By default all are. */
  only?(fn: FunctionIdentity): boolean;
  /** Gives the facts from callers, points-to sets and the summaries of other files. */
  readonly written?: WrittenUnit;
  /** The solver's budget for each team. */
  readonly steps?: number;
}

/** In instructions as written, with those of its callees. */
const MAX_HELPER_SIZE = 120;

/** A marked module: its directives, and who calls whom. */
export class Unit {
  readonly directives: readonly Directive[];
  readonly hasConstructors: boolean;
  readonly listsAllCopies: boolean;
  readonly hasThreadPrivate: boolean;
  readonly keepsDataOnDevice: boolean;
  readonly knowledge: Knowledge;
  readonly #threadPrivate: ReadonlySet<Value>;
  readonly #own = new Map<IrFunction, readonly Directive[]>();
  readonly #callers = new Map<IrFunction, readonly IrFunction[] | undefined>();
  readonly #sizes = new Map<IrFunction, number>();
  readonly #private = new Map<IrFunction, boolean>();
  readonly #returning = new Map<IrFunction, boolean>();
  readonly #serial = new SerialCode(this);

  constructor(
    readonly module: Module,
    { directives, threadPrivate, hasConstructors, listsAllCopies = false }: Directives,
    readonly options: RaceOptions,
  ) {
    this.directives = directives;
    this.hasConstructors = hasConstructors;
    this.listsAllCopies = listsAllCopies;
    this.keepsDataOnDevice = directives.some(({ leaves }) => /^target (update|\w+ data)$/.test(leaves[0]!));
    this.knowledge = new Knowledge(module, options.written);
    const globals = module.globals().filter((each) => each.kind === "global");
    this.#threadPrivate = new Set([
      ...globals.filter(({ threadLocal }) => threadLocal),
      ...threadPrivate.flatMap((named) =>
        "symbol" in named
          ? globals.filter(({ name }) => name === named.symbol)
          : globalsNamed(globals, named),
      ),
    ]);
    this.hasThreadPrivate = this.#threadPrivate.size > 0;
  }

  readonly isThreadPrivate = (variable: Value): boolean => this.#threadPrivate.has(variable);

  maySetSerially(variable: GlobalVariable): boolean {
    return this.#serial.maySet(variable);
  }

  /** Whether every path through a function of the program's own ends the process. */
  neverReturns(fn: IrFunction): boolean {
    if (!this.#returning.has(fn)) {
      this.#returning.set(fn, true);
      if (!fn.defined || fn.interposable || this.isSystem(fn)) return false;
      const stops = (each: Instruction) => {
        const callee = isCall(each) ? calledFunction(each) : undefined;
        return callee !== undefined && this.neverReturns(callee);
      };
      const reached = new Set([fn.body()!.blocks[0]!]);
      let returns = false;
      for (const { instructions, successors } of reached) {
        if (instructions.some(stops)) continue;
        returns ||= instructions.at(-1)!.op === "ret";
        for (const next of successors) reached.add(next);
      }
      this.#returning.set(fn, returns);
    }
    return !this.#returning.get(fn);
  }

  /** The functions that call one, by name. */
  #mentioning(symbol: string): IrFunction[] {
    const target = this.module.symbol(symbol);
    const users = target === undefined ? [] : [...this.module.mayMention(target)];
    return users.filter((user) => user.kind === "function");
  }

  functionsWithDirectives(): IrFunction[] {
    const found = new Set(this.#mentioning(MARKERS.directive));
    return this.module.functions.filter((fn) => found.has(fn) && this.directivesOf(fn).length > 0);
  }

  directivesOf(fn: IrFunction): readonly Directive[] {
    return entryOf(this.#own, fn, () =>
      [...fn.calls()].flatMap((call) =>
        calleeName(call) === MARKERS.directive ? this.directives[constantOf(call.operands[1])!]! : [],
      ),
    );
  }

  /** Undefined unless all are known. */
  callersOf(fn: IrFunction): readonly IrFunction[] | undefined {
    return entryOf(this.#callers, fn, () => {
      if (fn.linkage !== "internal" && !this.options.hasNoOtherCallers?.(fn.name)) return undefined;
      const callers: IrFunction[] = [];
      for (const user of this.module.mayMention(fn)) {
        if (user.kind !== "function") return undefined;
        const uses = instructionsOf(user).filter(({ operands }) =>
          operands.some((each) => mentions(each, fn)),
        );
        const isPlainCall = (use: Instruction) =>
          isCall(use) &&
          calledFunction(use) === fn &&
          !use.operands.slice(1).some((each) => mentions(each, fn));
        if (!uses.every(isPlainCall)) return undefined;
        if (uses.length > 0) callers.push(user);
      }
      return callers.length > 0 ? callers : undefined;
    });
  }

  /** Whether the whole program is known, and nothing in it leads to a function. */
  isUnused(fn: IrFunction): boolean {
    return (
      !isMain(fn) &&
      this.options.hasNoOtherCallers?.(fn.name) === true &&
      [...this.module.mayMention(fn)].length === 0
    );
  }

  /** Whether code that is not seen may call it, with any arguments. */
  isOpen(fn: IrFunction): boolean {
    const isInternal = fn.linkage === "internal" || this.options.isWholeProgram === true;
    return (
      isMain(fn) || !isInternal || (fn.linkage === "internal" && [...this.module.mayMention(fn)].length === 0)
    );
  }

  isSystem(fn: IrFunction): boolean {
    const file = fn.subprogram()?.file.name;
    return file === undefined || file === "<markers>" || this.options.isSystemFile?.(file) === true;
  }

  /** Whether a report should show the call rather than the function's own lines: a library's code, or an accessor. */
  isDetail(fn: IrFunction): boolean {
    const isAccessor =
      fn.linkage.endsWith("_odr") && !fn.mayHaveLoops() && this.directivesOf(fn).length === 0;
    return isAccessor || this.isSystem(fn);
  }

  /** Whether it is a library's or an accessor's few plain instructions, with nothing in them to lower. */
  isSmallHelper(fn: IrFunction): boolean {
    return this.#helperSize(fn) <= MAX_HELPER_SIZE;
  }

  #helperSize(fn: IrFunction): number {
    if (this.#sizes.has(fn)) return this.#sizes.get(fn)!;
    this.#sizes.set(fn, Infinity);
    if (!fn.defined || fn.interposable || fn.mayHaveLoops() || !this.isDetail(fn)) return Infinity;
    const sizes = instructionsOf(fn).map((each) => {
      if (
        each.op === "opaque" ||
        each.op === "invoke" ||
        each.operands.flatMap(variablesIn).some(this.isThreadPrivate)
      )
        return Infinity;
      if (each.op === "load" || each.op === "store") return each.atomic || each.volatile ? Infinity : 1;
      const callee = isCall(each) && intrinsicName(each) === undefined ? calledFunction(each) : null;
      return callee === null ? 1 : callee === undefined ? Infinity : this.#helperSize(callee);
    });
    this.#sizes.set(
      fn,
      sizes.reduce((sum, size) => sum + size, 0),
    );
    return this.#sizes.get(fn)!;
  }

  /** Whether no other function changes the default number of threads. */
  decidesTeamSize(fn: IrFunction): boolean {
    const setters = this.#mentioning("omp_set_num_threads");
    return (
      setters.every((each) => each === fn) &&
      setters.length + this.#mentioning("omp_get_max_threads").length > 0
    );
  }

  /** Whether a function calls itself, and its calls and their tasks touch only variables of their own. */
  keepsToItself(fn: IrFunction): boolean {
    return entryOf(this.#private, fn, () => {
      if (![...fn.calls()].some((call) => calledFunction(call) === fn)) return false;
      if (!this.directivesOf(fn).every(({ leaves }) => /^task(wait|group|yield)?$/.test(leaves[0]!)))
        return false;
      return instructionsOf(fn).every((each) => {
        if (each.op === "load" || each.op === "store") return isLocal(each.operands[0]);
        if (!isCall(each)) return each.op !== "opaque" || each.pure;
        const isMarker = calleeName(each)?.startsWith("__loopscope_");
        return (
          isMarker ||
          calledFunction(each) === fn ||
          /^(lifetime|fmuladd|expect)/.test(intrinsicName(each) ?? "")
        );
      });
    });
  }
}

function instructionsOf(fn: IrFunction): Instruction[] {
  return fn.body()?.blocks.flatMap(({ instructions }) => instructions) ?? [];
}

function mentions(value: Value, fn: IrFunction): boolean {
  return value === fn || (value.kind === "expression" && value.operands.some((each) => mentions(each, fn)));
}

function isLocal(pointer: Value): boolean {
  if (pointer.kind !== "instruction") return false;
  return (
    pointer.op === "alloca" ||
    ((pointer.op === "getelementptr" || pointer.op === "bitcast") && isLocal(pointer.operands[0]))
  );
}

/** A static local is declared just before its directive. Any other variable of that name is not meant. */
function globalsNamed(
  globals: readonly GlobalVariable[],
  { name, line, file, isNested }: ThreadPrivate,
): GlobalVariable[] {
  const mangled = `${name.length}${name}E`;
  const named = globals.filter(
    (each) => each.name.includes(name) && (each.variable()?.name ?? each.name) === name,
  );
  const local = named
    .filter((each) => {
      const variable = each.variable();
      return isNested && variable?.scope?.file.name === file && variable.line <= line;
    })
    .sort((a, b) => b.variable()!.line - a.variable()!.line)[0];
  const members = globals.filter((each) => each.name.startsWith("_ZN") && each.name.endsWith(mangled));
  const outer = named.filter((each) => each.variable()?.scope === undefined && !members.includes(each));
  if (local !== undefined) return [local];
  return (isNested ? members.length === 0 : outer.length > 0) ? outer : members;
}
