// Gives each thread its own copy of the locals that a loop changes: by a clause, or through a new local for a member.

import { entryOf } from "@x/base";
import {
  ancestors,
  contains,
  type Declaration,
  isImplicit,
  isStatement,
  type Node,
  type Type,
  textOf,
  unwrap,
} from "@x/source";
import { refuse } from "../refusal";
import { grouped } from "../survey/code";
import type { Role, ScalarShare } from "../survey/shares";
import type { LoopSurvey } from "../survey/survey";
import { MAX_STACK_BYTES } from "../survey/threads";
import { applyEdits, type Edit } from "../text/edits";
import { block } from "../text/lines";
import type { Draft } from "./draft";
import type { Header } from "./header";
import { addReduction } from "./reductions";
import { asWritten, expressionText, isAssignment, operandsOf, type Site, variablesIn } from "./site";

/** Whether a variable of this type is a single number or pointer. */
export function isScalar({ kind }: Type): boolean {
  return /^(integer|floating|complex|boolean|enum|pointer)$/.test(kind);
}

/** Whether making, copying and destroying an object of this type only moves its bytes. */
export function isPlainData(site: Site, type: Type): boolean {
  if (type.isConst || type.isVolatile) return false;
  if (type.kind === "array") return /^\d+$/.test(type.length!) && isPlainData(site, type.element!);
  if (type.kind !== "record") return isScalar(type) || /__vector_size__|ext_vector_type/.test(type.canonical);
  if (
    /^std::(__\w+::)?(array|complex)<(unsigned )?(char|short|int|long|float|double)( long)?(, \d+\w*)?>$/.test(
      type.unqualified,
    )
  )
    return true;
  const name = /\w+$/.exec(type.unqualified)?.[0];
  const records = site.unit
    .nodes()
    .filter((node) => node.details.completeDefinition === true && name !== undefined && node.name === name);
  const isPlain = ({ details, children }: Node) =>
    children.every((member) =>
      member.kind === "FieldDecl"
        ? isPlainData(site, member.type!)
        : !/^CXX(Con|De)structorDecl$/.test(member.kind) || member.details.isImplicit === true,
    ) &&
    !children.some(({ name, details }) => name === "operator=" && details.isImplicit !== true) &&
    (site.unit.language === "c" || (details.definitionData as { isPOD?: boolean }).isPOD === true);
  return (records.length > 0 || site.unit.language === "c") && records.every(isPlain);
}

/** The edit that puts other text in an expression's place. Refuses one that a macro's body writes. */
export function substitution(node: Node, text: string, what: string): Edit {
  const range = node.isExact ? node.range : node.spelling;
  const place = node.origin === "macro-argument" && node.spelling !== undefined ? node.spelling : range;
  if (place === undefined) return refuse("macro", `a macro uses ${what}, which needs a copy for each thread`);
  return { start: place.start, end: place.end - Number(place.file.text[place.end - 1] === ";"), text };
}

/** Adds edits, each once: a macro may use its argument several times. */
export function addEdits(draft: Draft, edits: readonly Edit[]): void {
  draft.edits.push(...new Map(edits.map((edit) => [edit.start, edit])).values());
}

export function planScalars(site: Site, survey: LoopSurvey, header: Header, draft: Draft): void {
  const groups = new Map<string, ScalarShare[]>();
  for (const share of survey.shares.scalars)
    if (!header.handled.includes(share))
      entryOf(groups, `${share.variable.identifier} ${share.variable.line}`, () => []).push(share);
  const extremes: { name: string; type: Type; role: Role; declaration: Declaration }[] = [];
  for (const shares of groups.values()) {
    const { variable, member, isOnlyNamed, role } = shares[0]!;
    const declaration = site.variable(variable);
    if (declaration === header.canonical?.counter) continue;
    if (!isOnlyNamed)
      refuse(
        "rewrite",
        `declare ${variable.identifier} inside the loop: a clause wouldn't reach the pointers, references or captures that lead to it`,
      );
    const { name, type } = declaration;
    const isComplexSum =
      role.kind === "reduction" &&
      shares.every((each) => each.role.kind === "reduction") &&
      /^(_Complex|std::(__\w+::)?complex<)/.test(type!.unqualified);
    if (role.kind === "extreme" || role.kind === "place") {
      if (member !== "" || !isScalar(type!))
        refuse("rewrite", "keep the extreme and its place in local variables");
      extremes.push({ name, type: type!, role, declaration });
    } else if ((member === "" && isScalar(type!)) || isComplexSum)
      addScalar(site, survey, draft, name, type!, role);
    else planAggregate(site, survey, draft, declaration, shares);
  }
  if (extremes.length > 0) planExtreme(site, header, draft, extremes);
}

/** The clauses for a whole scalar variable. */
export function addScalar(
  site: Site,
  { counting }: LoopSurvey,
  draft: Draft,
  name: string,
  type: Type,
  role: Role,
): void {
  switch (role.kind) {
    case "private":
      // GCC copies back even what no iteration has set.
      if (role.last && counting.runs !== true) draft.clauses.add("firstprivate(@)", name);
      draft.clauses.add(role.last ? "lastprivate(@)" : "private(@)", name);
      return;
    case "restored":
      draft.clauses.add("firstprivate(@)", name);
      return;
    case "reduction":
      addReduction(site, draft, name, type, role);
      return;
    case "induction":
      if (!role.accumulates || type.kind !== "integer")
        refuse("rewrite", `compute ${name} from the counter in each iteration`);
      addReduction(site, draft, name, type, { kind: "reduction", operator: "+", mayBeInfinite: false });
      return;
    case "extreme":
    case "place":
      refuse("rewrite", "keep the extreme and its place in local variables");
  }
}

/** A struct or an array of which the loop changes some members. */
function planAggregate(
  site: Site,
  survey: LoopSurvey,
  draft: Draft,
  declaration: Declaration,
  shares: readonly ScalarShare[],
): void {
  const { name, type } = declaration;
  const { usedMembers, bytes = Infinity } = shares[0]!;
  const isScratch = shares.every(
    ({ role }) => role.kind === "restored" || (role.kind === "private" && !role.last),
  );
  if (isScratch && bytes <= MAX_STACK_BYTES / 16 && isPlainData(site, type!)) {
    const isOverwritten =
      shares.length >= usedMembers.length && shares.every(({ role }) => role.kind === "private");
    draft.clauses.add(isOverwritten ? "private(@)" : "firstprivate(@)", name);
    return;
  }
  const uses = site.usesOf(declaration).map(memberAround);
  if (uses.some((use) => use === undefined || !usedMembers.includes(use.member)))
    refuse(
      "rewrite",
      `declare ${name} inside the loop, or use plain variables for its members: no clause copies just those`,
    );
  for (const { member, role } of shares) {
    const nodes = uses.filter((use) => use!.member === member).map((use) => use!.node);
    const memberType = nodes[0]?.type ?? refuse("rewrite", `use a plain variable for ${name}${member}`);
    const local = site.fresh.take(name + member);
    const isScratch = role.kind === "private" && !role.last;
    draft.before.push(`${site.declare(memberType, local)}${isScratch ? "" : ` = ${name}${member}`};`);
    addEdits(
      draft,
      nodes.map((node) => substitution(node, local, name + member)),
    );
    addScalar(site, survey, draft, local, memberType, role);
    if (!isScratch && role.kind !== "restored") draft.after.push(`${name}${member} = ${local};`);
  }
}

/** The scalar member that a use of a variable selects with `.` and constant subscripts. */
export function memberAround(use: Node): { node: Node; member: string } | undefined {
  let member = "";
  for (const node of ancestors(use)) {
    const index = node.kind === "ArraySubscriptExpr" ? unwrap(node.children[1]!) : undefined;
    if (isImplicit(node) || node.kind === "ParenExpr") continue;
    if (node.kind === "MemberExpr" && node.details.isArrow !== true)
      member += node.name ? `.${node.name}` : "";
    else if (index?.kind === "IntegerLiteral") member += `[${index.value}]`;
    else return undefined;
    if (isScalar(node.type!)) return { node, member };
  }
  return undefined;
}

/** Each thread finds its own extreme and notes when it did. The best wins, and of equals the one that the loop would keep. */
function planExtreme(
  site: Site,
  header: Header,
  draft: Draft,
  variables: readonly { name: string; type: Type; role: Role; declaration: Declaration }[],
): void {
  const [extreme, other] = variables;
  const { role } = extreme!;
  const place = role.kind === "extreme" && role.isPlace ? extreme : other;
  const advice = "set the extreme and its place together, under one `if`";
  if (
    role.kind !== "extreme" ||
    place === undefined ||
    variables.slice(1).some((each) => each.role.kind !== "place") ||
    header.order === undefined
  )
    refuse("rewrite", advice);
  const counter = header.canonical?.counter;
  const hidesCounter = ({ kind, name, declaration }: Node) =>
    /^(Var|Binding|EnumConstant)Decl$/.test(kind) && name === counter?.name && declaration !== counter;
  if (counter !== undefined && site.nodes.some(hidesCounter))
    refuse("rewrite", `rename the inner ${counter.name}, which hides the counter`);
  const assignments = site
    .usesOf(place.declaration)
    .map((use) => use.parent!)
    .filter((node) => node.details.castKind !== "LValueToRValue");
  const isPlain = (node: Node) =>
    isAssignment(node) &&
    node.operator === "=" &&
    node.isExact &&
    !variablesIn(operandsOf(node)[1]!).includes(place.declaration) &&
    (isStatement(node) || node.parent!.operator === ",");
  if (assignments.length === 0 || !assignments.every(isPlain)) refuse("rewrite", advice);
  const [found, when, anyFound, bestWhen] = ["found", "found_at", "any_found", "best_at"].map((wish) =>
    site.fresh.take(wish),
  );
  const shared = variables.map(({ name }) => site.fresh.take(`${name}_shared`));
  draft.before.push(
    ...variables.map(({ name, type }, at) => `${site.declare(type, shared[at]!)} = ${name};`),
    `int ${anyFound} = 0;`,
    `long long ${bestWhen} = 0;`,
  );
  draft.regionClauses.push(`firstprivate(${variables.map(({ name }) => name).join(", ")})`);
  draft.inRegion.push(`int ${found} = 0;`, `long long ${when} = 0;`);
  draft.edits.push(
    ...assignments.map(({ range }) => ({
      start: range!.start,
      end: range!.start,
      text: `${found} = 1, ${when} = ${header.order}, `,
    })),
  );
  const [ours, theirs] = [extreme!.name, shared[0]!].map((name) =>
    role.isPlace ? (keyOf(site, place.declaration, name) ?? refuse("rewrite", advice)) : name,
  );
  const wins = `${ours} ${role.operator === "max" ? ">" : "<"} ${theirs} || (${ours} == ${theirs} && ${when} ${role.keeps === "first" ? "<" : ">"} ${bestWhen})`;
  const copies = [
    ...variables.map(({ name }, at) => `${shared[at]} = ${name};`),
    `${anyFound} = 1;`,
    `${bestWhen} = ${when};`,
  ];
  draft.merges.push(...block([`if (${found} && (!${anyFound} ||`, `    ${wins}))`], copies, site.style));
  draft.after.push(...variables.map(({ name }, at) => `${name} = ${shared[at]};`));
}

/** Whether a comparison converts this operand in a way that changes the order of its values. */
function isReordered(operand: Node): boolean {
  const isMadeUnsigned = operand.type!.isUnsigned && !asWritten(operand).type!.isUnsigned;
  return isMadeUnsigned || operand.details.castKind === "IntegralToFloating";
}

/** The side of the loop's comparison that reads the best place, such as `a[best]`, with `name` for that place. */
function keyOf(site: Site, place: Declaration, name: string): string | undefined {
  const reads = site.usesOf(place).filter(({ parent }) => parent!.details.castKind === "LValueToRValue");
  const key =
    reads[0] &&
    [reads[0], ...ancestors(reads[0])].find(({ parent }) => /^[<>]=?$/.test(parent?.operator ?? ""));
  const isInvariant = (variable: Declaration) =>
    variable === place ||
    (!variable.nodes.some((node) => site.nodes.includes(node)) &&
      site.usesOf(variable).every(({ parent }) => !isAssignment(parent!)));
  if (
    key === undefined ||
    expressionText(key) === undefined ||
    isReordered(key) ||
    !reads.every((read) => read.isExact && contains(key, read)) ||
    !variablesIn(key).every(isInvariant)
  )
    return undefined;
  const { start } = key.range!;
  const text = applyEdits(
    textOf(key.range!),
    reads.map(({ range }) => ({ start: range!.start - start, end: range!.end - start, text: name })),
  );
  return grouped(text.replace(/\s+/g, " "));
}
