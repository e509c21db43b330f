// Gives each thread its own copy of the variables that a Fortran loop changes.

import { type FortranSymbol, isAssignment, type Statement, skeletonOf } from "@x/flang";
import { Clauses } from "../plan/clauses";
import { refuse } from "../refusal";
import type { MemoryShare, Role, ScalarShare, Site } from "../survey/shares";
import type { LoopSurvey } from "../survey/survey";
import { MAX_STACK_BYTES } from "../survey/threads";
import { runsOf } from "./header";
import type { FortranSite } from "./site";
import { wordsIn } from "./source";

/** What a directive needs besides `parallel do`. */
export interface Sharing {
  readonly clauses: readonly string[];
  /** The variables in those. */
  readonly copied: readonly string[];
  /** What must hold for the copies to be right. A false `if` clause still makes them, so these need an `if` statement. */
  readonly conditions: readonly string[];
  /** The statements that must be atomic. */
  readonly atomics: readonly Statement[];
  /** The elements that each thread copies or merges: a number, and lengths that are known only at run time. */
  readonly copiedElements: number;
  readonly copiedLengths: readonly string[];
}

/** With these, a clause is not allowed, or doesn't copy what the loop uses. */
const UNCOPYABLE = [
  "pointer",
  "target",
  "optional",
  "volatile",
  "asynchronous",
  "innamelist",
  "craypointee",
  "protected",
];

const LOGICAL_OPERATORS: Readonly<Record<string, string>> = { "&": ".and.", "|": ".or.", "^": ".neqv." };
const BIT_OPERATORS: Readonly<Record<string, string>> = { "&": "iand", "|": "ior", "^": "ieor" };

/** Plans the clauses of a loop, or refuses. */
export function planSharing(site: FortranSite, survey: LoopSurvey): Sharing {
  const planner = new Planner(site, survey);
  for (const share of survey.shares.scalars) planner.addScalar(share);
  for (const share of survey.shares.memory) planner.addMemory(share);
  return {
    ...planner.result(),
    atomics: [...new Set(survey.shares.atomics.map((at) => atomicAt(site, at)))],
  };
}

class Planner {
  readonly #clauses = new Clauses();
  /** By variable. */
  readonly #roles = new Map<string, string>();
  readonly #conditions: string[] = [];
  /** The sizes in bytes of copies that are known only at run time. */
  readonly #sizes: string[] = [];
  readonly #lengths: string[] = [];
  #elements = 0;
  #room: number;

  constructor(
    private readonly site: FortranSite,
    private readonly survey: LoopSurvey,
  ) {
    this.#room = MAX_STACK_BYTES - survey.threads.stackBytes;
  }

  result(): Omit<Sharing, "atomics"> {
    const fits = this.#sizes.length === 0 ? [] : [`${this.#sizes.join(" + ")} <= ${Math.floor(this.#room)}`];
    return {
      clauses: this.#clauses.list(),
      copied: [...this.#roles.keys()],
      conditions: [...new Set([...this.#conditions, ...fits])],
      copiedElements: this.#elements,
      copiedLengths: this.#lengths,
    };
  }

  addScalar({ variable, member, role, usedMembers }: ScalarShare): void {
    const name = variable.identifier.toLowerCase();
    const symbol = this.#copyable(name, false);
    if (role.kind === "induction" && name === this.site.loop.variable) {
      if (role.liveAfter) this.#keepLast(name);
      return;
    }
    const isScratch = role.kind === "restored" || (role.kind === "private" && !role.last);
    const shares = this.survey.shares.scalars.filter(
      (each) => each.variable.identifier === variable.identifier,
    );
    const isComplexSum =
      symbol.type!.startsWith("complex") && role.kind === "reduction" && role.operator === "+";
    if (member === "" || (isComplexSum && shares.length === 2)) this.#add(symbol, role);
    else if (isScratch) this.#add(symbol, shares.length < usedMembers.length ? { kind: "restored" } : role);
    else if (role.kind === "private" && shares.every((each) => each.role.kind === "private")) {
      this.#clauses.add("firstprivate(@)", name);
      this.#add(symbol, role);
    } else if (role.kind === "reduction" && shares.length === usedMembers.length && symbol.shape!.length > 0)
      this.#add(symbol, role);
    else refuse("rewrite", `use a plain variable for the part of ${name} that it changes`);
  }

  addMemory({ name, variable, role, isNamedByCallee }: MemoryShare): void {
    if (variable === undefined)
      refuse(
        "rewrite",
        `use a variable of its own for the part of ${name || "a common block"} that it changes`,
      );
    const symbol = this.#copyable(variable.identifier.toLowerCase(), isNamedByCallee!);
    // The elements that the loop doesn't write are copied back too.
    if (role.kind === "private" && role.last && !isScalar(symbol))
      this.#clauses.add("firstprivate(@)", symbol.name);
    this.#add(symbol, role);
  }

  /**
   * The symbol of a variable, if a clause can name it and would reach each of the loop's uses.
   
   */
  #copyable(name: string, isNamedByCallee: boolean): FortranSymbol {
    const { site } = this;
    const { symbol, scope } = site.lookup(name) ?? {};
    const mentions = ({ text }: Statement) => wordsIn(text).includes(name);
    const isStatementFunction = (each: Statement) =>
      isAssignment(each) &&
      site.lookup(wordsIn(each.text)[0]!)?.symbol.attributes.includes("stmtfunction") === true;
    const isGlobal = scope?.kind === "module" || symbol?.attributes.includes("incommonblock");
    const internal =
      scope?.kind === "module" ? [] : (scope?.children.filter(({ kind }) => kind === "procedure") ?? []);
    const isSeenFromInside =
      internal.some(({ symbols }) => symbols.some((each) => each.name === name && each.isFromHost)) &&
      internal.some((each) => site.statements.some(({ text }) => wordsIn(text).includes(each.name)));
    const hasOtherName =
      (isGlobal && isNamedByCallee) ||
      isSeenFromInside ||
      scope?.equivalences.some((set) => set.includes(name)) ||
      site.constructs.some(mentions) ||
      site.before.some((each) => mentions(each) && isStatementFunction(each));
    if (symbol?.kind !== "variable" || hasOtherName || !site.statements.some(mentions))
      return refuse(
        "rewrite",
        `declare ${name} in a \`block\` inside the loop: a clause wouldn't reach all the ways that lead to it`,
      );
    const attribute = UNCOPYABLE.find((each) => symbol.attributes.includes(each));
    if (attribute !== undefined || /^(class|character)/.test(symbol.type!) || !this.#isPlainType(symbol))
      refuse("rewrite", `use a plain local variable for ${name}: a clause can't copy it as it is declared`);
    return symbol;
  }

  /** Whether making and dropping a copy only moves its bytes. */
  #isPlainType({ type = "" }: FortranSymbol): boolean {
    const name = /^type\(([\w$]+)\)/.exec(type)?.[1];
    if (name === undefined) return true;
    const scope = this.site
      .lookup(name)
      ?.scope.children.find((each) => each.kind === "type" && each.name === name);
    return (
      scope?.symbols.every(
        (each) =>
          each.kind === "variable" &&
          /^(integer|real|complex|logical)/.test(each.type!) &&
          !each.attributes.some((attribute) => /^(allocatable|pointer)$/.test(attribute)),
      ) === true && !this.site.source.statements.some(({ compact }) => /^final\b/.test(compact))
    );
  }

  #add(symbol: FortranSymbol, role: Role): void {
    const { name } = symbol;
    const isLast = role.kind === "private" && role.last;
    const pattern = this.#patternFor(symbol, role);
    const earlier = this.#roles.get(name);
    if (earlier === pattern) return;
    if (earlier !== undefined)
      refuse("rewrite", `use separate variables for the parts of ${name} that it changes`);
    this.#roles.set(name, pattern);
    this.#clauses.add(pattern, name);
    // A compiler may copy back what no iteration has set.
    if (isLast && this.survey.counting.runs !== true) this.#clauses.add("firstprivate(@)", name);
    if (!isScalar(symbol)) this.#reserve(symbol, isLast || role.kind !== "private");
  }

  #patternFor(symbol: FortranSymbol, role: Role): string {
    const { name, type = "" } = symbol;
    switch (role.kind) {
      case "private":
        return role.last ? "lastprivate(@)" : "private(@)";
      case "restored":
        return "firstprivate(@)";
      case "induction":
        if (!role.accumulates) refuse("rewrite", `compute ${name} from the counter in each iteration`);
        return "reduction(+:@)";
      case "extreme":
      case "place":
        return refuse("rewrite", "for OpenMP, find the extreme in one loop and its place in another");
      case "reduction": {
        const isLogical = type.startsWith("logical");
        const operator = isLogical
          ? LOGICAL_OPERATORS[role.operator]
          : (BIT_OPERATORS[role.operator] ?? role.operator);
        if (operator === undefined || type.startsWith("type") || !this.site.isIntrinsic(operator))
          refuse("rewrite", `accumulate ${name} in a plain number: OpenMP has no such reduction here`);
        // A thread's copy starts from the least or greatest finite number.
        if (role.mayBeInfinite && /^m(in|ax)$/.test(operator)) {
          const test = operator === "max" ? `${name} >= -huge(${name})` : `${name} <= huge(${name})`;
          this.#conditions.push(this.#call(isScalar(symbol) ? test : `all(${test})`, name));
        }
        return `reduction(${operator}:@)`;
      }
    }
  }

  /** The counter's value after a loop that doesn't run is its first, which no clause gives. */
  #keepLast(name: string): void {
    this.#clauses.add("lastprivate(@)", name);
    if (this.survey.counting.runs === true) return;
    this.#conditions.push(
      runsOf(this.site.loop) ??
        refuse("rewrite", `set ${name} after the loop, or give the loop a constant step`),
    );
  }

  /** Finds room for a copy of an array or a structure, which a compiler puts on the thread's stack unless it is allocatable. */
  #reserve({ name, shape = [], bytes = 0, attributes }: FortranSymbol, isMoved: boolean): void {
    // `w(1)` is the old way to write `w(*)`.
    if (/(\*|^1:1)$/.test(shape.at(-1) ?? "") && attributes.includes("dummy"))
      refuse("rewrite", `declare ${name} with its size: each thread needs a copy`);
    // gfortran copies an assumed-shape array as if it had no stride.
    if (shape.some((bounds) => bounds.endsWith(":")) && !attributes.includes("allocatable"))
      refuse("rewrite", `give ${name} an explicit shape, or make it a local array: each thread needs a copy`);
    const extents = shape.map((bounds) => /^(-?\d+):(-?\d+)$/.exec(bounds));
    if (extents.every((extent) => extent !== null)) {
      if (bytes > this.#room)
        refuse("region", `a copy of ${name} may not fit on a thread's stack: make it allocatable`);
      this.#room -= bytes;
      if (isMoved)
        this.#elements += extents.reduce((count, [, low, high]) => count * (+high! - +low! + 1), 1);
      return;
    }
    if (attributes.includes("allocatable")) {
      if (this.survey.counting.runs !== true || isMoved)
        this.#conditions.push(this.#call(`allocated(${name})`, name));
    } else this.#sizes.push(this.#call(`size(${name}, kind=8) * (storage_size(${name}) / 8)`, name));
    if (isMoved && !attributes.includes("allocatable")) this.#lengths.push(`size(${name})`);
    else if (isMoved) this.#elements += MAX_STACK_BYTES / 8;
  }

  /** Code that calls intrinsics on a variable. */
  #call(text: string, name: string): string {
    return this.site.accept({ text, variables: [{ identifier: name }], records: [] });
  }
}

function isScalar({ shape = [], type = "" }: FortranSymbol): boolean {
  return shape.length === 0 && !type.startsWith("type");
}

/** The statement of an update, which must have the form `x = x + e` or `x = x - e` and a line of its own. */
function atomicAt({ statements }: FortranSite, { line }: Site): Statement {
  const [statement, other] = statements.filter((each) => each.line <= line && line <= each.endLine);
  const [target, value = ""] = statement?.compact.split(/=(.*)/) ?? [];
  const rest = value.startsWith(target!) ? skeletonOf(value.slice(target!.length)) : "";
  const isPlain =
    statement !== undefined &&
    other === undefined &&
    statement.label === undefined &&
    isAssignment(statement);
  if (
    !isPlain ||
    !/^[-+](?:[^-+]|(?<=\d\.?[de])[-+])+$/.test(rest) ||
    wordsIn(rest).includes(wordsIn(target!)[0]!)
  )
    refuse(
      "rewrite",
      `write the update on line ${line} as \`x = x + (…)\`, on a line of its own, so that it can be atomic`,
    );
  return statement;
}
