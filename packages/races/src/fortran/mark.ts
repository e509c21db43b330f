// Turns the directives and the `do concurrent` constructs of a Fortran source into calls, as `c/mark.ts` does for C.

import {
  type ActiveText,
  type DoConstruct,
  type FortranScope,
  findDoConstructs,
  findProgramUnits,
  type ProgramUnit,
  type SourceForm,
  type SourceLine,
  type Statement,
  SymbolTable,
} from "@x/flang";
import {
  type Clause,
  type Directive,
  type Directives,
  MARKERS,
  type Operand,
  type Place,
} from "../directives/directive";
import type { ParsedDirective } from "../directives/parse";
import { type Concurrent, readConcurrent } from "./concurrent";
import { declareCopy } from "./copies";
import { LineEditor, layOut, oneStatementPerLine, statementsOf } from "./lines";
import { ImplicitSharing } from "./sharing";
import { findNodes, type Node } from "./structure";
import { ThreadPrivateSet, threadPrivateIn } from "./thread-private";
import { UnitScope } from "./variables";
import { parseWords } from "./words";

/** A Fortran file, as flang has compiled it. */
export interface FortranSource extends ActiveText {
  /** Whether its directives count. Its `do concurrent` constructs always do. */
  readonly openmp: boolean;
  readonly scopes: readonly FortranScope[];
  /** Of this file, and of those whose modules it uses. */
  readonly threadPrivate: ThreadPrivateSet;
}

/** A Fortran file with calls in place of its directives. */
export interface MarkedFortran extends Directives {
  readonly lines: readonly SourceLine[];
  readonly form: SourceForm;
}

/** The marked text calls these by other names, since the user's own may hide them. */
const INTRINSICS = ["merge", "sizeof", "len", "lbound", "ubound"];
const USE = `use loopscope_markers, ${INTRINSICS.map((name) => `loopscope_${name} => ${name}`)}`;

/** They are pure, so that they may stand in `do concurrent`. An address is passed as it is, whatever the variable. */
function markerModule(): string[] {
  const address = ["type(*), intent(in) :: x(*)", "!dir$ ignore_tkr(tkrc) x"];
  const procedure = (
    kind: string,
    name: keyof typeof MARKERS,
    dummies: string,
    declarations: string[] = [],
  ) => [
    `pure ${kind} loopscope_${name}(${dummies}) bind(c, name="${MARKERS[name]}")`,
    `integer(4), value :: ${/^id(, at)?/.exec(dummies)![0]}`,
    ...declarations,
    "end",
  ];
  return [
    "module loopscope_markers",
    "interface",
    ...procedure("integer(4) function", "directive", "id"),
    ...procedure("integer(4) function", "part", "id"),
    ...procedure("subroutine", "edge", "id"),
    ...procedure("subroutine", "value", "id, at, n", ["integer(8), value :: n"]),
    ...procedure("subroutine", "item", "id, at, x, n", [...address, "integer(8), value :: n"]),
    ...procedure("subroutine", "copy", "id, at, x", address),
    ...procedure("subroutine", "allocated", "id, at, x, n", [...address, "integer(8), value :: n"]),
    "end interface",
    `intrinsic ${INTRINSICS}`,
    "end module",
  ];
}

const COPYING = /^(private|firstprivate|lastprivate|reduction|linear|counters|unmapped)$/;

class Marker {
  readonly directives: Directive[] = [];

  readonly editor: LineEditor;
  readonly threadPrivate: ThreadPrivateSet;
  readonly #names: SymbolTable;
  readonly #loops: ReadonlyMap<Statement, DoConstruct>;
  /** The loops that ended on a labelled statement, and now have an `end do`. */
  readonly #closed = new Set<DoConstruct>();

  constructor(readonly source: FortranSource) {
    const { form, openmp } = source;
    this.#names = new SymbolTable(source.scopes);
    this.threadPrivate = openmp ? source.threadPrivate : new ThreadPrivateSet([]);
    this.editor = new LineEditor(oneStatementPerLine(source.lines, form), form);
    const statements = statementsOf(this.editor.source, form).filter(
      ({ kind }) => openmp || kind !== "directive",
    );
    this.#loops = new Map(findDoConstructs(statements).map((loop) => [loop.start, loop]));

    for (const unit of findProgramUnits(statements)) this.#markUnit(unit);
    for (const loop of this.#loops.values())
      if (this.#closed.has(loop.parent!) && loop.parent!.end === loop.end) this.#closeLoop(loop);
  }

  #markUnit(unit: ProgramUnit): void {
    const { editor } = this;
    const scope = new UnitScope(this.#names, unit);
    // The main program's variables are all saved, but flang keeps small ones on the stack.
    for (const statement of unit.kind === "program" ? unit.declarations : []) {
      const names = threadPrivateIn(statement).filter((name) => scope.variable(name)?.isStatic === false);
      if (names.length > 0) editor.before(statement, [`save ${names}`]);
    }
    const nodes = findNodes(unit.body, this.#loops);
    if (nodes.length === 0) return;
    if (unit.header !== undefined) editor.after(unit.header, [USE]);
    else editor.before(unit.declarations[0] ?? unit.body[0]!, [USE]);
    const concurrent = new Map(
      nodes.flatMap((node) =>
        node.start.kind === "code" ? [[node, readConcurrent(node.start)] as const] : [],
      ),
    );
    const parsed = new Map(
      nodes.map((node) => [
        node,
        parseWords(
          { leaves: node.leaves, clauses: concurrent.get(node)?.clauses ?? node.clauses },
          (block) => scope.membersOf(block),
          (depth) => this.#nest(node, depth).flatMap(({ variable }) => variable ?? []),
        ),
      ]),
    );
    const sharing = new ImplicitSharing(scope, this.threadPrivate, this.#loops, parsed);
    for (const [node, own] of parsed) {
      const operands = [...own.operands];
      const implicit = sharing
        .copiesOf(node, concurrent.get(node)?.own ?? [])
        .map(({ clause, name }): Clause => {
          operands.push({ index: operands.length, kind: "variable", text: name });
          return { name: clause, modifiers: [], items: operands.slice(-1), isImplicit: true };
        });
      this.#mark(
        node,
        { ...own, operands, clauses: [...own.clauses, ...implicit] },
        scope,
        concurrent.get(node),
      );
    }
  }

  /** The first `depth` loops of a loop directive, of which each is the first inside the one before. */
  #nest({ loop, body }: Node, depth: number): DoConstruct[] {
    const loops = loop === undefined || body === undefined ? [] : [loop];
    for (const statement of loop?.kind === "counted" ? (body ?? []) : []) {
      const inner = this.#loops.get(statement);
      if (loops.length < depth && inner?.parent === loops.at(-1)) loops.push(inner!);
    }
    return loops;
  }

  #placeOf({ line, column }: Statement): Place {
    const { file, line: own } = this.editor.source[line - 1]!;
    return { file, line: own, column };
  }

  #mark(node: Node, parsed: ParsedDirective, scope: UnitScope, concurrent: Concurrent | undefined): void {
    const { editor } = this;
    const { start, body, loop, end } = node;
    const id = this.directives.length;
    const copies = this.#copies(node, parsed, scope, id);
    const place = this.#placeOf(start);
    const sentinel = concurrent ? -1 : editor.source[start.line - 1]!.text.search(/\S/);
    this.directives.push({
      ...parsed,
      ...place,
      ...(sentinel >= 0 && { column: sentinel + 1 }),
      id,
      text: `${concurrent ? "" : "!$omp "}${start.text.replace(/\s+/g, " ")}`,
      clauses: copies.clauses,
      association: body === undefined ? "none" : parsed.association,
      loop: loop && this.#placeOf(loop.start),
      end: end && this.#placeOf(end),
      isConcurrent: concurrent !== undefined,
      unmodelled:
        parsed.unmodelled ??
        copies.unmodelled ??
        (node.missing && `${node.leaves.join(" ")} without its ${node.missing}`),
    });
    const needed = new Set(
      copies.clauses.flatMap(({ name, items, value }) =>
        name === "shared" || name === "map" ? [] : [...items, value].map((each) => each?.index),
      ),
    );
    const calls = parsed.operands
      .filter(({ index }) => needed.has(index))
      .map((operand) => pass(id, operand));
    const edge = `call loopscope_edge(${id}_4)`;
    const enter = (marker: string) => [`if (loopscope_${marker}(${id}_4) /= 0) then`, edge, "else"];
    const leave = [edge, "end if", edge];
    if (concurrent && start.label !== undefined) editor.before(start, [`${start.label} continue`]);
    if (body === undefined) {
      editor.before(start, [...calls, `call loopscope_edge(loopscope_directive(${id}_4))`]);
      return;
    }
    const { associations, declarations, setUp } = copies;
    const [associate, block] = [associations.length > 0, declarations.length > 0];
    editor.before(start, [
      ...calls,
      ...(associate ? [`associate (${associations})`] : []),
      ...enter("directive"),
      ...(block ? ["block", ...declarations, ...setUp] : []),
    ]);
    const last = loop?.end ?? end ?? body.at(-1)!;
    const loops = this.#nest(node, parsed.collapse);
    for (const each of loops.slice(0, 1)) this.#closeOuterLoops(each);
    editor.after(
      last,
      [...(block ? ["end block"] : []), ...leave, ...(associate ? ["end associate"] : [])],
      start,
    );
    if (concurrent) editor.replace(start, concurrent.header);
    for (const each of loops) this.#closeLoop(each, concurrent?.header);
    const innermost = loops.at(-1);
    if (innermost !== undefined) {
      editor.after(innermost.start, enter("part"), start);
      if (this.#closed.has(innermost)) editor.after(innermost.end!, leave, start);
      else editor.closeBefore(innermost.end!, leave, start);
    }
    if (node.leaves.at(-1) !== "sections") return;
    editor.before(start, enter("part"));
    for (const section of node.sections)
      if (section !== body[0]) editor.before(section, [...leave, ...enter("part")]);
    editor.after(last, leave, start);
  }

  /** Loops that share their last statement are closed from the outside in. */
  #closeOuterLoops({ parent, end }: DoConstruct): void {
    if (parent === undefined || parent.end !== end) return;
    this.#closeOuterLoops(parent);
    this.#closeLoop(parent);
  }

  /** Gives a loop that ends on a labelled statement an `end do`, so that a construct can end between the two. */
  #closeLoop(loop: DoConstruct, header = loop.start.text): void {
    const { start, end, label } = loop;
    if (label === undefined || end!.compact.startsWith("enddo") || this.#closed.has(loop)) return;
    this.#closed.add(loop);
    const own = start.label === undefined || loop.kind === "concurrent" ? "" : `${start.label} `;
    this.editor.replace(start, own + header.replace(/(?<=^(?:[\w$]+\s*:\s*)?d\s*o)[\s\d]+,?/i, " "));
    this.editor.after(end!, ["end do"]);
  }

  /** The text that declares a construct's copies, and the clauses that are left for lowering. */
  #copies(node: Node, { clauses }: ParsedDirective, scope: UnitScope, id: number) {
    const [associations, declarations, setUp]: [string[], string[], string[]] = [[], [], []];
    const dropped = new Set<string>();
    let unmodelled: string | undefined;
    const listed = clauses.flatMap(({ name, items }) =>
      COPYING.test(name) ? items.map((item) => ({ clause: name, item })) : [],
    );
    for (const name of new Set(listed.map(({ item }) => item.text))) {
      const own = listed.filter(({ item }) => item.text === name);
      const variable = scope.variable(name, node.blockNames.has(name));
      const text =
        variable &&
        node.body &&
        declareCopy(
          variable,
          `loopscope_${id}_${own[0]!.item.index}`,
          own.map(({ clause }) => clause),
          scope,
          node.body,
        );
      // Lanes and the tasks of a loop would share a plain local.
      const isModelled =
        text !== undefined && (text.setUp === undefined || !/simd|loop/.test(node.leaves.at(-1)!));
      if (!isModelled || text.setUp !== undefined) dropped.add(name);
      // A name that only the directive mentions is no variable to flang.
      if (!isModelled && variable !== undefined) unmodelled ??= `${own[0]!.clause}(${name})`;
      if (!isModelled) continue;
      if (text.association !== undefined) associations.push(text.association);
      declarations.push(text.declaration);
      const item = `${id}_4, ${own[0]!.item.index}_4, ${name}`;
      setUp.push(...(text.setUp ?? [`call loopscope_copy(${item})`]));
      if (text.isAllocated && own.every(({ clause }) => clause === "private"))
        setUp.push(`call loopscope_allocated(${item}, loopscope_sizeof(${name}))`);
    }
    const kept = clauses.map((clause) =>
      COPYING.test(clause.name)
        ? { ...clause, items: clause.items.filter(({ text }) => !dropped.has(text)) }
        : clause,
    );
    return { associations, declarations, setUp, clauses: kept, unmodelled };
  }
}

function pass(id: number, { index, kind, text }: Operand): string {
  const first = `${id}_4, ${index}_4`;
  if (kind === "value") return `call loopscope_value(${first}, 0_8 + (${text}))`;
  if (kind === "truth") return `call loopscope_value(${first}, loopscope_merge(1_8, 0_8, ${text}))`;
  return `call loopscope_item(${first}, ${text}, ${kind === "variable" ? `loopscope_sizeof(${text})` : "0_8"})`;
}

/** Whether a Fortran source may hold a directive or a `do concurrent`. */
export function mayHaveFortranDirectives(text: string): boolean {
  return /[!c*]\$omp|concurrent/i.test(text);
}

/** Marks the OpenMP directives and the `do concurrent` constructs of a Fortran file. */
export function markFortran(source: FortranSource): MarkedFortran {
  const { directives, threadPrivate, editor } = new Marker(source);
  const { form } = source;
  const module = layOut(markerModule(), form).map((text, at) => ({ file: "<markers>", line: at + 1, text }));
  return {
    lines: [...module, ...editor.lines],
    form,
    directives,
    threadPrivate: [...threadPrivate.symbols].map((symbol) => ({ symbol })),
    hasConstructors: false,
    listsAllCopies: true,
  };
}
