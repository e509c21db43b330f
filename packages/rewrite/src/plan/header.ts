// Gives the parallel version a header that OpenMP runs as C runs the original: the user's own where that is so, the same
// with its limits copied to locals, or else a count from 0 from which each induction variable is computed.

import { type Declaration, descendants, initializerOf, type Node, partsOf, unwrap } from "@x/source";
import { refuse } from "../refusal";
import { grouped } from "../survey/code";
import type { Role, ScalarShare } from "../survey/shares";
import type { LoopSurvey } from "../survey/survey";
import { linesOf } from "../text/lines";
import { type CanonicalHeader, isCounterType, readHeader } from "./canonical";
import type { Draft } from "./draft";
import { expressionText, isAssignment, operandText, type Site, targetOf, variablesIn } from "./site";

type InductionShare = ScalarShare & { readonly role: Extract<Role, { kind: "induction" }> };

/** What the rest of a plan needs to know of the header. */
export interface Header {
  /** The user's, if it is kept. */
  readonly canonical: CanonicalHeader | undefined;
  /** Roughly the number of iterations, in the user's words, as an operand that is valid just before the loop. */
  readonly trips: string | undefined;
  /** In the body: whether this is the last iteration. */
  readonly isLast: string | undefined;
  /** In the body: an integer that grows from one iteration to the next. */
  readonly order: string | undefined;
  /** The variables that the header has taken care of. */
  readonly handled: readonly ScalarShare[];
}

export function planHeader(site: Site, survey: LoopSurvey, draft: Draft): Header {
  const inductions = survey.shares.scalars.filter(
    (share): share is InductionShare => share.role.kind === "induction",
  );
  if (site.loop.kind === "CXXForRangeStmt") return planRange(site, survey, draft, inductions);
  const header = readHeader(site.loop);
  const counter = inductions.find(({ variable }) => variable.identifier === header?.counter.name);
  const others = inductions.filter((each) => each !== counter && !isSum(each));
  const conditions = survey.counting.conditions?.some((each) => site.flawOf(each))
    ? undefined
    : survey.counting.conditions;
  if (
    header === undefined ||
    counter !== inductions[0] ||
    counter === undefined ||
    conditions === undefined ||
    !isCountedAsWritten(header, counter) ||
    !others.every((each) => isLinear(site, each))
  )
    return planCount(site, survey, draft, inductions);
  draft.conditions.push(...conditions.map((each) => site.accept(each)));
  for (const each of others) addLinear(site, each, draft);
  return { ...planLimits(site, survey, draft, header, counter), handled: [counter, ...others] };
}

function isSum({ role }: InductionShare): boolean {
  return role.accumulates;
}

function isCountedAsWritten(
  { rises, step, counter }: CanonicalHeader,
  { role, isOnlyNamed, member }: InductionShare,
): boolean {
  const isIterator = counter.type!.kind === "record";
  const movesAsWritten =
    role.constantStep === undefined
      ? step !== undefined
      : role.constantStep !== 0 && role.constantStep > 0 === rises;
  return isOnlyNamed && role.writes === 1 && movesAsWritten && (isIterator ? !role.liveAfter : member === "");
}

function isLinear(site: Site, { role, member, isOnlyNamed, variable }: InductionShare): boolean {
  const isSmall = role.constantStep !== undefined && Math.abs(role.constantStep) < 2 ** 16;
  return isSmall && member === "" && isOnlyNamed && isCounterType(site.variable(variable).type);
}

function addLinear(site: Site, { role, variable }: InductionShare, draft: Draft): void {
  // clang multiplies the step by an iteration number that may have 32 bits and no sign, and only then widens it.
  const suffix = /^(unsigned )?int$/.test(site.variable(variable).type!.unqualified) ? "" : "LL";
  if (role.constantStep === 0) draft.clauses.add("firstprivate(@)", variable.identifier);
  else
    draft.clauses.add(
      role.constantStep === 1 ? "linear(@)" : `linear(@:${role.constantStep}${suffix})`,
      variable.identifier,
    );
}

/** Each thread evaluates the limits for itself, with its own copies of variables, while others may be running the body. */
function planLimits(
  site: Site,
  survey: LoopSurvey,
  draft: Draft,
  header: CanonicalHeader,
  { role }: InductionShare,
): Omit<Header, "handled"> {
  const { counter, first, bound, step, rises, relation, declares } = header;
  const { init } = partsOf(site.loop);
  const { scalars, memory } = survey.shares;
  const copied = new Set([...scalars, ...memory].map(({ variable }) => variable?.identifier));
  const readsCopy = (limit: Node) => variablesIn(limit).some(({ name }) => copied.has(name));
  const textOf = (node: Node) =>
    expressionText(node) ?? refuse("macro", "a macro writes several parts of its header");
  const replace = (node: Node, text: string) =>
    draft.edits.push({ start: node.range!.start, end: node.range!.end, text });
  const copy = (node: Node, wish: string, type = node.type!): string => {
    const name = site.fresh.take(wish);
    const declaration =
      type.kind === "record"
        ? `const auto ${name}`
        : type.kind === "pointer"
          ? site.declare(type, name)
          : `const ${site.declare(type, name)}`;
    draft.before.push(`${declaration} = ${textOf(node)};`);
    return name;
  };
  const hasEffects =
    first === undefined
      ? init !== undefined
      : survey.counting.firstClause === "effects" || mayHaveEffects(first);
  let start: string | undefined;
  if (first === undefined) {
    // The first clause runs as a statement, before the loop.
    const condition = partsOf(site.loop).condition!;
    const opening = site.loop.range!.file.text.indexOf("(", site.loop.range!.start) + 1;
    if (!condition.isExact || init?.isExact === false)
      refuse("macro", "a macro writes several parts of its header");
    runFirstClause(site, survey, draft);
    start = site.fresh.take(`${counter.name}_first`);
    draft.before.push(
      `${counter.type!.kind === "record" ? `const auto ${start}` : site.declare(counter.type!, start)} = ${counter.name};`,
    );
    draft.edits.push({ start: opening, end: condition.range!.start, text: `${counter.name} = ${start}; ` });
  } else if (hasEffects || survey.counting.firstClause !== "fixed" || readsCopy(first)) {
    start = copy(first, `${counter.name}_first`, counter.type);
    draft.beforeHasEffects ||= hasEffects;
    replace(first, start);
  }
  const end = readsCopy(bound) ? copy(bound, `${counter.name}_bound`) : undefined;
  if (end !== undefined) replace(bound, end);
  if (step !== undefined && readsCopy(step)) replace(step, copy(step, `${counter.name}_step`));
  // The limits can be written before the statement only if its first clause neither declares nor changes what they read.
  const isVisible = !hasEffects && [bound, step].every((limit) => limit === undefined || limit.isExact);
  if (step !== undefined && role.constantStep === undefined) {
    const text = isVisible
      ? operandText(step)
      : role.step && `${rises ? "" : "-"}(${site.accept(role.step)})`;
    draft.conditions.push(`${text ?? refuse("rewrite", "compute its step before the loop")} > 0`);
  }
  if (role.liveAfter && !declares) {
    draft.clauses.add("lastprivate(@)", counter.name);
    // `lastprivate` leaves the counter alone if no iteration runs.
    if (survey.counting.runs !== true && first !== undefined)
      draft.before.push(`${counter.name} = ${start ?? textOf(first)};`);
    draft.beforeHasEffects ||= first !== undefined && readsCopy(first);
  }
  const limit = end ?? operandText(bound);
  const isUnit = Math.abs(role.constantStep ?? 0) === 1;
  const last =
    relation.endsWith("=") && relation !== "!=" ? counter.name : `${counter.name} ${rises ? "+" : "-"} 1`;
  return {
    canonical: header,
    trips: isVisible ? tripsOf(header, role.constantStep) : undefined,
    isLast: isUnit && limit !== undefined ? `${last} == ${limit}` : undefined,
    order: counter.type!.kind === "integer" ? `${rises ? "" : "-"}(long long)${counter.name}` : undefined,
  };
}

/** The IR doesn't show what a small function does to a local that it is given, once that is kept in a register. */
function mayHaveEffects(expression: Node): boolean {
  const isNumber = ({ type, details }: Node) =>
    /^(integer|floating|enum|boolean)$/.test(type?.kind ?? "") && details.valueCategory !== "lvalue";
  return descendants(expression).some((node) => {
    if (!node.kind.endsWith("CallExpr")) return isAssignment(node);
    const isAccessor =
      node.declaration?.nodes.length === 0 &&
      /^(c?(begin|end)|size|data|min|max|operator[-+]|operator\[\])$/.test(node.declaration.name);
    return !isAccessor && (node.kind !== "CallExpr" || !node.children.slice(1).every(isNumber));
  });
}

function runFirstClause(site: Site, survey: LoopSurvey, draft: Draft): void {
  const { init } = partsOf(site.loop);
  if (init === undefined) return;
  if (!init.isExact) refuse("macro", "a macro writes several parts of its header");
  const lines = linesOf(init.range!);
  draft.before.push(...lines.slice(0, -1), lines.at(-1)!.replace(/;?$/, ";"));
  draft.beforeHasEffects ||=
    init.kind !== "DeclStmt" || survey.counting.firstClause === "effects" || mayHaveEffects(init);
}

function tripsOf(
  { counter, first, bound, step, rises }: CanonicalHeader,
  constantStep: number | undefined,
): string | undefined {
  const [low, high] = rises ? [first, bound] : [bound, first];
  const isSmall = (node: Node | undefined) => node !== undefined && Number(unwrap(node).value) <= 8;
  const [from, to] = [
    low === undefined ? counter.name : operandText(low),
    high === undefined ? counter.name : operandText(high),
  ];
  if (from === undefined || to === undefined) return undefined;
  const distance = isSmall(low)
    ? to
    : `(${counter.type!.kind === "integer" ? "(double)" : ""}${to} - ${from})`;
  if (step === undefined || Math.abs(constantStep ?? 0) === 1) return distance;
  return constantStep === undefined
    ? `(${distance} / (${operandText(step)} + 0.01))`
    : `(${distance} / ${Math.abs(constantStep)})`;
}

function planRange(
  site: Site,
  survey: LoopSurvey,
  draft: Draft,
  inductions: readonly InductionShare[],
): Header {
  const [init, rangeStatement, begin] = site.loop.children as Node[];
  const range = initializerOf(rangeStatement!.children[0]!)!;
  const isNamed = descendants(range).every(
    (node) =>
      /^(DeclRefExpr|MemberExpr|CXXThisExpr|ImplicitCastExpr|ParenExpr|ArraySubscriptExpr|IntegerLiteral)$/.test(
        node.kind,
      ) ||
      node.operator === "[]" ||
      node.operator === "*",
  );
  const copied = new Set(
    [...survey.shares.scalars, ...survey.shares.memory].map(({ variable }) => variable?.identifier),
  );
  const others = inductions.filter((each) => !isSum(each));
  const isStandard =
    range.type!.kind === "array" || /^std::(__\w+::)?(vector|array|span)</.test(range.type!.unqualified);
  if (
    init!.kind !== "Absent" ||
    !isStandard ||
    !isCounterType(begin!.children[0]?.type) ||
    !isNamed ||
    survey.counting.firstClause !== "fixed" ||
    variablesIn(range).some(({ name }) => copied.has(name)) ||
    !others.every((each) => isLinear(site, each))
  )
    refuse("rewrite", "for OpenMP, loop over an index");
  for (const each of others) addLinear(site, each, draft);
  const text = range.type!.kind === "array" ? undefined : operandText(range);
  return {
    canonical: undefined,
    trips: text && `${text}.size()`,
    isLast: undefined,
    order: undefined,
    handled: others,
  };
}

/** `for (k = 0; k < count; k++) { i = i_first + k * step; … }` */
function planCount(
  site: Site,
  survey: LoopSurvey,
  draft: Draft,
  inductions: readonly InductionShare[],
): Header {
  const { condition, increment, body } = partsOf(site.loop);
  const { count: total, period } = survey.counting;
  const counted =
    "for OpenMP, write it as a `for` loop with an `int` or pointer counter, a fixed step and one test with < or >";
  if (site.loop.kind === "DoStmt" || total === undefined || condition === undefined || !body.isExact)
    return refuse("rewrite", counted);
  const stepping = [condition, increment].flatMap((part) =>
    part === undefined ? [] : descendants(part).filter(isAssignment),
  );
  const computed = inductions.filter(
    (each) =>
      !isSum(each) || stepping.some((node) => unwrap(targetOf(node)).name === each.variable.identifier),
  );
  const declarations = computed.map(({ variable }) => site.variable(variable));
  const isComputed = (node: Node) =>
    declarations.includes(unwrap(targetOf(node)).declaration as Declaration) &&
    unwrap(targetOf(node)).kind === "DeclRefExpr";
  const hasCalls = [condition, increment].some(
    (part) =>
      part !== undefined &&
      descendants(part).some(
        ({ kind, declaration }) =>
          kind.endsWith("CallExpr") && !/^(size|length|operator\[\])$/.test(declaration?.name ?? ""),
      ),
  );
  if (
    !stepping.every(isComputed) ||
    hasCalls ||
    site.loop.children.some(
      ({ kind }, at) =>
        kind === "DeclStmt" &&
        (at > 0 || site.loop.kind === "WhileStmt") &&
        at < site.loop.children.length - 1,
    )
  )
    refuse("rewrite", counted);
  const count = site.fresh.take("count");
  const index = site.fresh.take("k");
  draft.before.push(`const long long ${count} = ${site.accept(total)};`);
  if (period !== undefined) draft.conditions.push(`${grouped(total.text)} <= ${period}`);
  const steps = computed.map(({ role, variable, member, isOnlyNamed }, at) => {
    const isPlain = member === "" && isOnlyNamed && /^(integer|pointer)$/.test(declarations[at]!.type!.kind);
    if (!isPlain || role.step === undefined)
      return refuse("rewrite", `compute ${variable.identifier}${member} from the counter in each iteration`);
    if (role.constantStep !== undefined) return role.step.text;
    const name = site.fresh.take(`${variable.identifier}_step`);
    draft.before.push(`const long long ${name} = ${site.accept(role.step)};`);
    return name;
  });
  runFirstClause(site, survey, draft);
  if (site.isC89) draft.before.push(`long long ${index};`);
  draft.head = `for (${site.isC89 ? "" : "long long "}${index} = 0; ${index} < ${count}; ${index}++)`;
  const finals: string[] = [];
  for (const [at, { name, type }] of declarations.entries()) {
    const { start } = computed[at]!.role;
    const first = start === undefined ? site.fresh.take(`${name}_first`) : `${start}`;
    const step = steps[at]!;
    const valueAt = (factor: string) => {
      // Unsigned arithmetic wraps around as the variable does.
      const cast = type!.isUnsigned ? "(unsigned long long)" : "";
      const distance = /^-?1$/.test(step) ? factor : `${cast}${factor} * ${step.replace(/^-(?=\d)/, "")}`;
      return `${name} = ${`${first} ${/^-\d/.test(step) ? "-" : "+"} `.replace(/^0 \+ /, "")}${distance};`;
    };
    if (start === undefined) draft.before.push(`${site.declare(type!, first)} = ${name};`);
    draft.prologue.push(valueAt(index));
    draft.clauses.add("private(@)", name);
    finals.push(`if (${count} > 0) ${valueAt(count)}`);
  }
  const isLive = computed.map(({ role }) => role.liveAfter);
  if (descendants(condition).some(isAssignment)) {
    // The test changes a variable, and runs once more than the body.
    const test = `(void)(${expressionText(condition) ?? refuse("macro", "a macro writes several parts of its header")});`;
    draft.prologue.push(test);
    if (isLive.includes(true)) draft.after.push(...finals, test);
  } else draft.after.push(...finals.filter((_, at) => isLive[at]));
  return {
    canonical: undefined,
    trips: undefined,
    isLast: `${index} == ${count} - 1`,
    order: index,
    handled: computed,
  };
}
