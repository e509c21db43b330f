import type { DirectiveCheck, Finding, LoopReport } from "@x/loop-report";
import type { Code, Construct } from "../source/code";
import { clauseOf, integerIn, isModelled } from "../source/directive";
import { counterOf, type ForLoop, forLoopAt } from "../source/header";
import { isName, type Span } from "../source/tokens";
import { isArrayObject, isReachedOnlyByName, mayAssign, mentions } from "../source/variables";
import { findingsOf, type Rules, writtenBy } from "./findings";
import { Schedule } from "./schedule";
import { sharingUnder } from "./sharing";

/** Library functions that order nothing between the threads that call them. */
const NEVER_SYNCHRONISES =
  /^(f?printf|f?puts|putchar|rand|abs|labs|mem(cpy|set|move)|omp_get_\w+|__assert_fail|(sqrt|exp|log|pow|sin|cos|tan|fabs|fmin|fmax|floor|ceil)[fl]?)$/;

/** Checks a loop under its directive. `loops` are all those of its function. */
export function checkDirective(
  code: Code,
  construct: Construct,
  loop: LoopReport,
  loops: readonly LoopReport[],
): DirectiveCheck {
  const unique = new Map<string, Finding>();
  for (const { file, ...finding } of examine(code, construct, loop, loops)) {
    // One finding of each kind about a variable is enough.
    const key = `${finding.kind} ${finding.variable ?? finding.message}`;
    if (!unique.has(key))
      unique.set(key, file === undefined || file === loop.file ? finding : { file, ...finding });
  }
  const rank = ({ kind }: Finding) => ["conflict", "clause", "unknown", "note"].indexOf(kind);
  const findings = [...unique.values()].sort((a, b) => rank(a) - rank(b));
  const status =
    findings[0] === undefined
      ? "safe"
      : (["race", "race", "unknown", "unproved"] as const)[rank(findings[0])]!;
  return {
    text: construct.token.text.replace(/\\\n|\s+/g, " ").trim(),
    line: construct.token.line,
    status,
    findings,
  };
}

function examine(
  code: Code,
  construct: Construct,
  loop: LoopReport,
  loops: readonly LoopReport[],
): Finding[] {
  const unknown = (message: string, line = construct.token.line): Finding => ({
    kind: "unknown",
    line,
    column: 0,
    message,
  });
  const notModelled = ({ name, token }: Construct) =>
    unknown(`\`omp ${name}\` is not modelled`, token.file === loop.file ? token.line : undefined);
  if (!isModelled(construct)) return [notModelled(construct)];
  const runs: Span[] = [construct, ...code.reachableFrom(construct)];
  const inner = code.constructs.filter(
    (other) =>
      other !== construct && runs.some(({ start, end }) => start <= other.start && other.start < end),
  );
  const foreign = inner.find((other) => !isModelled(other) && !other.name.startsWith("declare"));
  if (foreign !== undefined) return [notModelled(foreign)];
  const local = code.threadLocals.find((name) => runs.some((span) => mentions(code, span, name).length > 0));
  if (local !== undefined) return [unknown(`${local} is thread-local, which is not modelled`)];
  const statements = associatedLoops(code, construct);
  const nest = statements && nestOf(loop, loops, statements.length);
  if (statements === undefined || nest === undefined)
    return [unknown("the loops that it collapses were not found")];
  const rules: Rules = {
    schedule: new Schedule(construct, code.words(statements.at(-1)!.body)),
    counters: statements.flatMap((statement) => counterOf(statement) ?? []),
    sharing: sharingUnder(construct),
    isArray: (name) => isArrayObject(code, construct.start, name),
    reach(name) {
      if (mentions(code, statements[0]!, name).length === 0) return "only otherwise";
      return isReachedOnlyByName(code, statements[0]!, name, isArrayObject(code, construct.start, name))
        ? "by name"
        : "perhaps otherwise";
    },
  };
  const around = code.constructs.filter(
    (other) => other.start < construct.start && construct.start < other.end && !isModelled(other),
  );
  const surroundings = around.map(({ name, token }) =>
    unknown(`the \`omp ${name}\` around it is not modelled`, token.line),
  );
  if (rules.schedule.isSerial(loop)) return surroundings;
  const defined = new Set(code.definitions.map(({ name }) => name));
  const mayLock =
    loop.reasons.some(
      ({ kind }) =>
        kind === "volatile" &&
        runs.some((span) => code.words(span).some((word) => /atomic|__sync_/i.test(word))),
    ) ||
    (loop.reasons.some(({ kind }) => kind === "call") &&
      runs.some((span) =>
        code.calls(span).some((name) => !NEVER_SYNCHRONISES.test(name) && !defined.has(name)),
      ));
  const findings = nest
    .flatMap((member) => findingsOf(member, rules, member === nest.at(-1)))
    .map((finding): Finding => {
      if (finding.kind === "note" || finding.kind === "unknown") return finding;
      if (mayLock)
        return { ...finding, kind: "note", message: `${finding.message} (unless a lock protects it)` };
      const owner = inner.find((other) => privatises(code, other, finding.variable ?? ""));
      if (owner === undefined) return finding;
      return {
        ...finding,
        kind: "note",
        message: `${finding.variable} is private only within the directive on line ${owner.token.line}`,
      };
    });
  const unset = neverSet(code, construct, statements[0]!, loop).map(
    (variable): Finding => ({
      kind: "note",
      line: loop.line,
      column: loop.column,
      message: `${variable} is private, so it has no value, but the loop only reads it: use firstprivate(${variable})`,
      variable,
      clause: `firstprivate(${variable})`,
    }),
  );
  return [...findings, ...unset, ...surroundings];
}

/** The scalars whose copies start without a value, and that the loop uses without ever setting them. */
function neverSet(code: Code, { clauses }: Construct, statement: ForLoop, loop: LoopReport): string[] {
  const listedIn = (...names: string[]): string[] =>
    clauses.flatMap(({ name, words }) => (names.includes(name) ? words.filter(isName) : []));
  const known = [...listedIn("firstprivate"), ...writtenBy(loop)];
  return listedIn("private", "lastprivate").filter((name) => {
    const uses = mentions(code, statement, name);
    const isScalar =
      !isArrayObject(code, statement.start, name) && uses.every((at) => code.word(at + 1) !== ".");
    return uses.length > 0 && isScalar && !known.includes(name) && !mayAssign(code, statement, name);
  });
}

/** The loops whose iterations a directive distributes, outermost first. */
function associatedLoops(code: Code, construct: Construct): ForLoop[] | undefined {
  const collapse = clauseOf(construct, "collapse");
  const count = collapse === undefined ? 1 : integerIn(collapse);
  const statements: ForLoop[] = [];
  for (let at = construct.start; at < construct.end && statements.length !== count; at++) {
    if (code.word(at) === "for") statements.push(forLoopAt(code, at));
  }
  return statements.length === count && count > 0 ? statements : undefined;
}

function nestOf(loop: LoopReport, loops: readonly LoopReport[], depth: number): LoopReport[] | undefined {
  if (depth === 1) return [loop];
  const children = loops.filter(({ parent }) => parent === loop.id);
  const rest = children.length === 1 ? nestOf(children[0]!, loops, depth - 1) : undefined;
  return rest && [loop, ...rest];
}

function privatises(code: Code, construct: Construct, variable: string): boolean {
  const { kind } = sharingUnder(construct)(variable);
  const isCounter =
    associatedLoops(code, construct)?.some((statement) => counterOf(statement) === variable) ?? false;
  return isCounter || kind === "private" || kind === "firstprivate";
}
