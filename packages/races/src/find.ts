import { entryOf } from "@x/base";
import type { IrFunction, Module } from "@x/ir";
import { nameOf } from "@x/loop-analysis/internal";
import { clauseOf, type Directive, type Directives } from "./directives/directive";
import { judgeProgram } from "./judge/judge";
import { type Construct, chainOf } from "./lower/constructs";
import { isMain } from "./lower/frame";
import { lower, type Plan } from "./lower/lower";
import type { LoweredProgram } from "./lower/program";
import type { Finding, RaceAnalysis } from "./result";
import { type RaceOptions, Unit } from "./unit";

/** How far up the callers a function is followed, in how many of them, and how large it may be. */
const MAX_CALLER_DEPTH = 3;
const MAX_CALLERS = 6;
const MAX_FOLLOWED_SIZE = 4000;

/** Whether a directive needs a team that another directive has started. */
function isOrphaned({ leaves: [leaf] }: Directive): boolean {
  return !/^(parallel|teams|target.*|simd)$/.test(leaf!);
}

function isOpenQuestion(finding: Finding): boolean {
  return finding.kind === "requirement" || finding.kind === "doubt";
}

function isOverBudget(finding: Finding): boolean {
  return finding.kind === "doubt" && finding.doubt === "budget";
}

/** The directives that a finding counts against: those around each of its places. */
function directivesOf({ constructs }: Finding): Set<Directive> {
  return new Set(
    constructs.flatMap(chainOf).flatMap(({ kind, directive }) => (kind === "directive" ? directive : [])),
  );
}

class Search {
  readonly #programs = new Map<IrFunction, LoweredProgram>();
  /** The directives that were found inside a team with threads, in their own function or through a call. */
  readonly #inTeams = new Set<Directive>();
  readonly #refused = new Set<IrFunction>();

  constructor(readonly unit: Unit) {
    for (const fn of unit.functionsWithDirectives()) this.#programs.set(fn, lower(unit, fn, {}));
    for (const { constructs, refused } of this.#programs.values()) {
      for (const construct of constructs) {
        if (chainOf(construct.parent).some(({ level }) => level === "threads" || level === "teams"))
          this.#inTeams.add(construct.directive);
      }
      for (const fn of refused) this.#refused.add(fn);
    }
  }

  run(): RaceAnalysis {
    const { unit } = this;
    const findings = new Map<Directive, Finding[]>();
    const outermost = new Map<Directive, IrFunction>();
    const shown = new Set<Directive>();
    const isChosen = (fn: IrFunction) =>
      unit.options.only?.({ name: nameOf(fn), linkageName: fn.name, file: fn.subprogram()?.file.name }) ??
      true;
    for (const [fn, program] of this.#programs) {
      const own = program.constructs
        .filter((each) => each.isOutermost && each.parent === undefined)
        .map(({ directive }) => directive);
      for (const directive of unit.directivesOf(fn)) shown.add(directive);
      for (const directive of isChosen(fn) ? own : [])
        if (!outermost.has(directive)) outermost.set(directive, fn);
      // A function that isn't chosen may still hold the team of one that is.
      const isNeeded =
        isChosen(fn) ||
        [...this.#programs.keys()].some(
          (other) =>
            isChosen(other) &&
            program.constructs.some(({ directive }) => unit.directivesOf(other).includes(directive)),
        );
      for (const finding of isNeeded ? this.#check(fn, program, own) : []) {
        for (const directive of directivesOf(finding)) entryOf(findings, directive, () => []).push(finding);
      }
    }
    for (const directive of shown) entryOf(findings, directive, () => []);
    const regions = [...outermost].map(([directive, fn]) => ({
      directive,
      function: fn,
      findings: findings.get(directive)!,
    }));
    return { regions: regions.sort((a, b) => a.directive.id - b.directive.id), findings };
  }

  #check(fn: IrFunction, program: LoweredProgram, own: readonly Directive[]): Finding[] {
    const { unit } = this;
    const orphans = own.filter(isOrphaned);
    const unseen = orphans.filter((each) => !this.#inTeams.has(each) || this.#refused.has(fn));
    if (unseen.length > 0 && !this.#isOnlySerial(fn, new Set())) return this.#checkOrphans(fn, unseen);
    const offloaded = own.find((each) => each.leaves[0] === "target" && clauseOf(each, "nowait"));
    const plan: Plan = offloaded ? { around: { level: "serial", directive: offloaded } } : {};
    if (unseen.length === 0 && orphans.length === own.length) return [];
    const found = judgeProgram(unit, offloaded ? lower(unit, fn, plan) : program, () => true);
    return offloaded ? found : this.#inCallers(fn, found);
  }

  /** Without its team, a function is checked as if all threads called it alike, or one did and the others ran its tasks. */
  #checkOrphans(fn: IrFunction, orphans: readonly Directive[]): Finding[] {
    const program = lower(this.unit, fn, { around: { level: "assumed", directive: orphans[0]! } });
    const nodes = program.constructs.filter(
      ({ kind, directive }) => kind === "directive" && orphans.includes(directive),
    );
    const isCheckable = ({ directive }: Construct) =>
      /^(for|sections|single|loop|distribute|task.*)$/.test(directive.leaves[0]!);
    return [
      ...judgeProgram(this.unit, program, () => true),
      ...nodes.flatMap((node): Finding | [] => {
        const about = { constructs: [node], context: undefined };
        if (isCheckable(node) || (node.directive.association === "none" && nodes.some(isCheckable)))
          return { kind: "assumed-team", ...about };
        if (this.unit.isUnused(fn)) return [];
        return { kind: "gap", ...about, what: "orphan", name: "", position: node.position };
      }),
    ];
  }

  /** Whether every chain of calls to a function is known, starts in `main`, and is outside all teams. */
  #isOnlySerial(fn: IrFunction, seen: Set<IrFunction>): boolean {
    if (this.#refused.has(fn)) return false;
    if (isMain(fn) || seen.has(fn)) return true;
    seen.add(fn);
    return this.unit.callersOf(fn)?.every((caller) => this.#isOnlySerial(caller, seen)) ?? false;
  }

  /** What a function's own code leaves open, its callers may settle: it is checked again inside each of them. */
  #inCallers(fn: IrFunction, found: Finding[]): Finding[] {
    const { unit } = this;
    const own = unit.directivesOf(fn);
    const through = new Set([fn]);
    let roots = [fn];
    for (
      let depth = 0;
      depth < MAX_CALLER_DEPTH && found.some(isOpenQuestion) && !found.some(isOverBudget);
      depth++
    ) {
      const callers = roots.map((root) =>
        root.arguments.length > 0 || depth === 0 ? unit.callersOf(root) : undefined,
      );
      if (callers.every((each) => each === undefined)) break;
      for (const [at, root] of roots.entries()) if (callers[at] !== undefined) through.add(root);
      roots = [...new Set(roots.flatMap((root, at) => callers[at] ?? root))];
      const size = [...new Set([...through, ...roots])].reduce(
        (sum, each) => sum + each.body()!.valueCount,
        0,
      );
      if (roots.length > MAX_CALLERS || size > MAX_FOLLOWED_SIZE || roots.some((root) => through.has(root)))
        break;
      const programs = roots.map((root) => lower(unit, root, { through }));
      const isComplete = programs.every(({ refused }) => ![...through].some((each) => refused.has(each)));
      if (!isComplete) break;
      const again = programs.flatMap((program) =>
        judgeProgram(unit, program, ({ directive }) => own.includes(directive)),
      );
      const hasRace = (findings: readonly Finding[]) => findings.some(({ kind }) => kind === "race");
      if (!again.some(isOpenQuestion) || (hasRace(again) && !hasRace(found))) return again;
    }
    return found;
  }
}

/**
 * Checks the OpenMP constructs of a module for races and wrong clauses.
 * @param module The IR of the marked text, as the compiler emits it without OpenMP.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 * import { readModule } from "@x/llvm";
 * import { findRaces, markDirectives } from "@x/races";
 *
 * const unit = { file: "f.c", text: "int count;\nvoid f(void) {\n#pragma omp parallel\n  count++;\n}" };
 * const compiler = findCompiler();
 * const { dialect } = await compiler.compile(unit);
 * const marked = markDirectives(await compiler.inspect(unit, dialect, ["-E", "-fopenmp"]), "c");
 * const module = readModule(await compiler.compilePreprocessed(unit, dialect, marked.text, false));
 * console.log(findRaces(module, marked).regions[0]?.findings[0]?.kind); // → race
 * ```
 */
export function findRaces(module: Module, directives: Directives, options: RaceOptions = {}): RaceAnalysis {
  return new Search(new Unit(module, directives, options)).run();
}
