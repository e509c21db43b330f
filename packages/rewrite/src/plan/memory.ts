// Gives each thread its own copy of what a loop keeps in memory: by a clause where a small variable is used only by its
// name, through a new local for one element, and otherwise on the heap.

import {
  ancestors,
  type Declaration,
  declare,
  descendants,
  isStatement,
  type Node,
  partsOf,
  type Type,
  templateRoleOf,
  unwrap,
} from "@x/source";
import { refuse } from "../refusal";
import type { Site as AccessSite, MemoryShare } from "../survey/shares";
import type { LoopSurvey } from "../survey/survey";
import { MAX_STACK_BYTES } from "../survey/threads";
import type { Draft } from "./draft";
import type { Header } from "./header";
import { addReduction } from "./reductions";
import { addEdits, addScalar, isPlainData, isScalar, memberAround, substitution } from "./scalars";
import {
  asWritten,
  expressionText,
  isAssignment,
  operandsOf,
  type Site,
  targetOf,
  variablesIn,
} from "./site";

/** The operators for which zero changes nothing, so that an element whose copy stays zero need not even exist. */
const ZERO_IS_IDENTITY = /^[+|^]$/;

export function planMemory(site: Site, survey: LoopSurvey, header: Header, draft: Draft): void {
  let room = MAX_STACK_BYTES - survey.threads.stackBytes;
  for (const share of survey.shares.memory) {
    draft.copiesMemory = true;
    const { variable, objectBytes = Infinity } = share;
    // An array may be declared with its length only further down.
    const type = variable && site.usesOf(site.variable(variable))[0]?.type;
    const bytes =
      type?.kind === "array" && isPartOf(share, type)
        ? (objectBytes / Number(type.length)) * share.array!.constantLength!
        : objectBytes;
    const isOneElement = type?.kind === "array" && share.element !== undefined && share.sites !== undefined;
    // No clause may name a static member. In a template, clang leaves the body's uses of a global pointing to the original.
    const isMissed =
      variable?.symbol !== undefined &&
      (templateRoleOf(site.loop) !== undefined || isStaticMember(site.variable(variable)));
    if (
      type !== undefined &&
      !isOneElement &&
      !isMissed &&
      bytes <= room &&
      addClause(site, survey, draft, share, type)
    )
      room -= bytes;
    else if (share.element !== undefined && share.sites !== undefined)
      planElement(site, survey, draft, share);
    else planHeapCopy(site, header, draft, share);
  }
  planThreadLocals(site, survey, draft);
  for (const update of survey.shares.atomics) planAtomic(site, draft, update);
}

function isStaticMember({ nodes }: Declaration): boolean {
  return nodes.some(({ parent }) => /Record|ClassTemplate/.test(parent?.kind ?? ""));
}

function elementTypeOf(type: Type): Type {
  return type.kind === "array" ? elementTypeOf(type.element!) : type;
}

/** Whether a reduction takes only the first elements of an array of numbers. */
function isPartOf({ role, array }: MemoryShare, type: Type): boolean {
  return (
    role.kind === "reduction" &&
    type.element!.kind !== "array" &&
    (array?.constantLength ?? Infinity) < Number(type.length)
  );
}

/** Tells whether a clause on the whole variable will do. */
function addClause(site: Site, survey: LoopSurvey, draft: Draft, share: MemoryShare, type: Type): boolean {
  const { variable, role, objectBytes, array } = share;
  const name = variable!.identifier;
  const element = elementTypeOf(type);
  if (
    !isPlainData(site, type) ||
    (role.kind === "reduction" && (!isScalar(element) || element.kind === "pointer"))
  )
    return false;
  if (isScalar(type)) addScalar(site, survey, draft, name, type, role);
  else if (role.kind === "reduction") {
    const isPart = isPartOf(share, type);
    addReduction(site, draft, isPart ? `${name}[0:${array!.constantLength}]` : name, element, role);
    draft.copiedElements += isPart ? array!.constantLength! : objectBytes! / 4;
  } else if (role.last) {
    // The elements that the loop doesn't write are copied back too.
    draft.clauses.add("firstprivate(@)", name);
    draft.clauses.add("lastprivate(@)", name);
    draft.copiedElements += objectBytes! / 8;
  } else draft.clauses.add("private(@)", name);
  return true;
}

/** The lvalues that the IR's loads and stores at some places go through. */
function lvaluesAt(site: Site, sites: readonly AccessSite[], name: string): Node[] {
  const file = site.loop.range!.file.path;
  const found = sites.map(({ line, column, kind }) => {
    const nodes = site.unit.expressionsAt({ file, line, column }, site.loop);
    const isLoaded = ({ parent, type }: Node): boolean =>
      parent!.kind === "ParenExpr"
        ? isLoaded({ ...parent!, type })
        : parent!.details.castKind === "LValueToRValue" && type!.kind !== "pointer";
    const updated = nodes
      .filter((node) => isAssignment(node) && (kind === "write" || node.operator !== "="))
      .map((node) => unwrap(targetOf(node)));
    const candidates = [
      ...updated,
      ...(kind === "read" ? nodes.filter((node) => node.kind !== "ParenExpr" && isLoaded(node)) : []),
    ];
    // All of a macro has one position, so there the IR doesn't tell which expression it means.
    const [only, ...others] = candidates.filter(
      (node) => node.declaration?.storage !== "automatic" || node.declaration.type!.kind === "reference",
    );
    if (only === undefined || others.length > 0)
      return refuse(
        "rewrite",
        `use a local variable for ${name}: not all its uses in the loop can be told from others`,
      );
    return only;
  });
  return [...new Set(found)];
}

function hasEffects(node: Node): boolean {
  return isAssignment(node) || node.children.some(hasEffects);
}

/** One element or member becomes a local, which is stored back after the loop. */
function planElement(site: Site, survey: LoopSurvey, draft: Draft, share: MemoryShare): void {
  const { role, exists, isAlwaysAccessed } = share;
  const element = site.accept(share.element!);
  // It is read after the loop's first clause, and written after the loop.
  const changed = [
    ...survey.shares.scalars.map(({ variable }) => variable.identifier),
    ...descendants(partsOf(site.loop).init ?? site.loop.children[0]!).flatMap((node) =>
      isAssignment(node)
        ? variablesIn(targetOf(node)).map(({ name }) => name)
        : node.kind === "VarDecl"
          ? node.name!
          : [],
    ),
  ];
  if (share.element!.variables.some(({ identifier }) => changed.includes(identifier)))
    refuse("rewrite", `use a local variable for ${element}, and store it after the loop`);
  const nodes = lvaluesAt(site, share.sites!, element);
  const type = nodes[0]!.type!;
  const isBitField = ({ declaration }: Node) =>
    declaration?.nodes.some(({ details }) => details.isBitfield === true);
  if (
    !isScalar(type) ||
    nodes.some((node) => node.type!.unqualified !== type.unqualified || hasEffects(node) || isBitField(node))
  )
    refuse("rewrite", `use a local variable for ${element}, and store it after the loop`);
  const local = site.fresh.take(
    `${element.replace(/\[.*/, "")}_${role.kind === "reduction" ? "total" : "copy"}`,
  );
  addEdits(
    draft,
    nodes.map((node) => substitution(node, local, element)),
  );
  addScalar(site, survey, draft, local, type, role);
  const { runs } = survey.counting;
  const declaration = site.declare(type, local);
  // An element that the loop leaves as it was may be read-only. `!=` can't tell the sign of a sum that is zero.
  const mayStay =
    role.kind === "reduction" &&
    (/^m(in|ax)$/.test(role.operator) || !/^(floating|complex)$/.test(type.kind));
  const store = `${mayStay ? `if (${element} != ${local}) ` : ""}${element} = ${local};`;
  if (role.kind === "private" && !role.last) draft.before.push(`${declaration};`);
  else if (isAlwaysAccessed && runs !== undefined && (runs === true || site.flawOf(runs) === undefined)) {
    if (runs !== true) draft.conditions.push(site.accept(runs));
    draft.before.push(`${declaration} = ${element};`);
    draft.after.push(store);
  } else if (role.kind === "reduction" && ZERO_IS_IDENTITY.test(role.operator) && type.kind !== "enum") {
    draft.before.push(`${declaration} = 0;`);
    draft.after.push(`if (${local} != 0) ${element} ${role.operator}= ${local};`);
  } else if (exists) {
    draft.before.push(`${declaration} = ${element};`);
    draft.after.push(store);
  } else
    refuse("rewrite", `use a local variable for ${element}: it need not exist where the loop doesn't use it`);
}

/** Whether a pointer is only followed here, so that nothing can tell it from a pointer to a copy. */
function isOnlyFollowed(pointer: Node): boolean {
  const { kind, operator, details, type } = pointer.parent!;
  if (kind === "ArraySubscriptExpr" || operator === "*" || details.isArrow === true) return true;
  const isDerived =
    /^(ImplicitCast|Paren)Expr$/.test(kind) || (kind === "BinaryOperator" && /^[-+]$/.test(operator!));
  return isDerived && type!.kind === "pointer" && isOnlyFollowed(pointer.parent!);
}

/** Makes the loop's uses of an array go through a pointer, and gives that pointer's name and the type of an element. */
function redirect(
  site: Site,
  draft: Draft,
  { variable, sites, name }: MemoryShare,
  base: string,
): { pointer: string; element: Type } {
  const declaration = variable && site.variable(variable);
  const decays = ({ parent }: Node) =>
    /^(ArrayToPointerDecay|LValueToRValue)$/.test(String(parent!.details.castKind));
  if (
    declaration?.type?.element !== undefined &&
    declaration.type.kind !== "reference" &&
    base === declaration.name &&
    (declaration.type.kind === "array" || site.usesOf(declaration).every(isOnlyFollowed)) &&
    site.usesOf(declaration).every((use) => decays(use) && !expressionText(use)?.includes("::"))
  )
    return { pointer: base, element: declaration.type.element };
  const advice = `declare ${name} inside the loop: a copy wouldn't reach the pointers or functions that use it`;
  const nodes = lvaluesAt(site, sites ?? refuse("rewrite", advice), name);
  const arrays = nodes.map((node) =>
    node.kind === "ArraySubscriptExpr" || node.operator === "[]" ? unwrap(operandsOf(node)[0]!) : undefined,
  );
  const plain = (text: string | undefined) => text?.replace(/\s|^this->|^::|\.data\(\)$/g, "");
  if (
    arrays.some(
      (node) =>
        node === undefined ||
        plain(expressionText(node)) !== plain(base) ||
        node.declaration?.nodes.some((each) => site.nodes.includes(each)),
    )
  )
    refuse("rewrite", advice);
  const pointer = site.fresh.take(`${plain(base)!.replace(/\[.*/, "")}_own`);
  addEdits(
    draft,
    arrays.map((node) => substitution(node!, pointer, name)),
  );
  return { pointer, element: nodes[0]!.type! };
}

function planHeapCopy(site: Site, header: Header, draft: Draft, share: MemoryShare): void {
  const { role, name, array } = share;
  const advice =
    role.kind === "private"
      ? `declare ${name} inside the loop`
      : `accumulate in a local array, and update ${name} after the loop`;
  if (array === undefined || (role.kind === "reduction" && !ZERO_IS_IDENTITY.test(role.operator)))
    refuse("rewrite", advice);
  const base = site.accept(array.base);
  const { pointer, element } = redirect(site, draft, share, base);
  if (
    !isPlainData(site, element) ||
    (role.kind === "reduction" && !/^(integer|floating)$/.test(element.kind))
  )
    refuse("rewrite", advice);
  const pointerTo = (declarator: string) =>
    declare(site.typeName(element), element.kind === "array" ? `(*${declarator})` : `*${declarator}`);
  const stem = base.replace(/\[.*|\.data\(\)$/, "");
  const length = array.constantLength === undefined ? site.fresh.take(`${stem}_length`) : array.length.text;
  // These come first, since they are valid before the loop's first clause.
  if (array.constantLength === undefined)
    draft.before.unshift(`const long long ${length} = ${site.accept(array.length)};`);
  const needsOriginal = role.kind === "reduction" || role.last;
  const shared = site.fresh.take(`${stem}_shared`);
  if (needsOriginal)
    draft.before.unshift(
      `${pointerTo(`const ${shared}`)} = ${/[)]$/.test(base) || pointer === base ? base : `&${base}[0]`};`,
    );
  const own = role.kind === "private" && role.last ? site.fresh.take(`${stem}_copy`) : pointer;
  const library = site.allocatorPrefix();
  draft.heapCopies.push({
    name: own,
    allocation: `${pointerTo(`const ${own}`)} = (${pointerTo("")})${library}calloc(${length}, sizeof *${own});`,
    release: `${library}free(${own});`,
  });
  if (array.constantLength === undefined) draft.copiedLengths.push(array.length.text);
  else draft.copiedElements += array.constantLength;
  if (role.kind === "reduction") {
    const k = site.fresh.take("k");
    draft.inRegion.push(`long long ${k};`);
    draft.merges.push(
      `for (${k} = 0; ${k} < ${length}; ${k}++)`,
      `${site.style.step}if (${own}[${k}] != 0) ${shared}[${k}] ${role.operator}= ${own}[${k}];`,
    );
  } else if (role.last) {
    const isLast = header.isLast ?? refuse("rewrite", `${advice}, and copy the last iteration's values back`);
    draft.prologue.push(
      `/* The last iteration leaves its values in the original. */`,
      `${pointerTo(`const ${pointer}`)} = ${isLast} ? ${shared} : ${own};`,
    );
  }
}

/** The thread-local numbers that the loop only reads are read once, before it, on the thread that they belong to. */
function planThreadLocals(site: Site, { threads }: LoopSurvey, draft: Draft): void {
  const advice =
    "it uses a thread-local variable, of which each thread has its own: copy that to a local first";
  const uses = site.nodes.filter(
    ({ kind, declaration }) => kind === "DeclRefExpr" && declaration!.storage === "thread",
  );
  if (new Set(uses.map(({ declaration }) => declaration)).size < threads.threadLocals)
    refuse("region", advice);
  const copies = new Map<string, string>();
  for (const use of uses) {
    const node = isScalar(use.type!) ? use : memberAround(use)?.node;
    const text = node?.parent?.details.castKind === "LValueToRValue" ? expressionText(node) : undefined;
    if (text === undefined || use.declaration!.nodes.some((each) => site.nodes.includes(each)))
      refuse("region", advice);
    if (!copies.has(text)) {
      copies.set(text, site.fresh.take(`${text}_copy`));
      draft.before.push(`${site.declare(node!.type!, copies.get(text)!)} = ${text};`);
    }
    draft.edits.push(substitution(node!, copies.get(text)!, text));
  }
}

/** `x++`, `x += e` or `x = x + e`, or one of their relatives. */
function isAtomicForm({ kind, operator, children }: Node): boolean {
  if (kind !== "BinaryOperator")
    return /^(CompoundAssign|Unary)Operator$/.test(kind) && /^(\+\+|--|[-+*&|^]=)$/.test(operator!);
  const [target, value] = [children[0]!, asWritten(children[1]!)];
  const isSame = (operand: Node) =>
    expressionText(operand) !== undefined && expressionText(operand) === expressionText(target);
  return (
    value.kind === "BinaryOperator" &&
    /^[-+*&|^]$/.test(value.operator!) &&
    isSame(value.children[0]!) &&
    !hasEffects(target)
  );
}

function planAtomic(site: Site, draft: Draft, { line, column }: AccessSite): void {
  const { file } = site.loop.range!;
  const [update, other] = site.unit
    .expressionsAt({ file: file.path, line, column }, site.loop)
    .filter(isAssignment);
  const isUpdate = update !== undefined && isAtomicForm(update);
  const isNative =
    isUpdate &&
    /^(integer|floating)$/.test(update.type!.kind) &&
    !/128|long double/.test(update.type!.canonical);
  const isInExpression = (node: Node) => ancestors(node).some(({ kind }) => kind === "StmtExpr");
  if (!isNative || other !== undefined || !isStatement(update) || !update.isExact || isInExpression(update))
    refuse(
      "rewrite",
      "write each update that must be atomic as a statement of its own, such as `a[k] += x;`",
    );
  const { start } = update.range!;
  const before = file.text.slice(file.lineStart(start), start);
  const indent = file.indentAt(start) + (before.trim() === "" ? "" : site.style.step);
  const opening = before.trim() === "" ? "" : `\n${indent}`;
  draft.edits.push({
    start: start - (opening === "" ? 0 : before.length - before.trimEnd().length),
    end: start,
    text: `${opening}#pragma omp atomic\n${indent}`,
  });
}
