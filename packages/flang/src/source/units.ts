import { isAssignment, type Statement, skeletonOf } from "./statements";

/** A program unit or a procedure. The bodies of interface blocks are not among them. */
export interface ProgramUnit {
  /** `procedure` is a `module procedure` that has a body. */
  readonly kind: "program" | "module" | "submodule" | "subroutine" | "function" | "procedure" | "block data";
  /** In lower case. Empty for a main program without a `program` statement. */
  readonly name: string;
  /** The statement that opens it. */
  readonly header: Statement | undefined;
  /** Such as `pure`, `elemental` and `recursive`. */
  readonly prefixes: readonly string[];
  /** Its specification part, with the type definitions, interface blocks and directives in it. */
  readonly declarations: readonly Statement[];
  /** Its execution part. Statement functions count as the start of that. */
  readonly body: readonly Statement[];
  readonly end: Statement | undefined;
  /** The unit that `contains` it. */
  readonly parent: ProgramUnit | undefined;
}

interface Draft extends ProgramUnit {
  readonly declarations: Statement[];
  readonly body: Statement[];
  end: Statement | undefined;
  readonly parent: Draft | undefined;
  hasContains: boolean;
}

const NAME = "[a-z_$][\\w$]*";
const PREFIX = "impure|pure|elemental|non_recursive|recursive|module|simple";
const TYPE = "integer|real|complex|logical|character|double(?:precision|complex)|byte|type|class";
const PREFIXES = `((?:${PREFIX}|(?:${TYPE})(?:\\*?\\(\\)|\\*\\d+)?)*)`;
const PROCEDURE = new RegExp(`^${PREFIXES}(?:(subroutine)(${NAME})|(function)(${NAME})\\(\\))`);
const OTHER_UNIT = new RegExp(`^(program|submodule(?=\\()|module|blockdata)(?:\\(\\))?(${NAME})?$`);
const END = /^end((program|(sub)?module|subroutine|function|procedure|blockdata)[\w$]*)?$/;
const DECLARATION = new RegExp(
  `^(${TYPE}|use|import|implicit|parameter|format|entry|data|namelist|dimension|common|equivalence|external|` +
    "intrinsic|save|allocatable|pointer|target|optional|intent|value|volatile|asynchronous|contiguous|protected|" +
    "public|private|bind|codimension|procedure|generic|enum|endenum|include|automatic|static)(?![\\w$]*:[^:])",
);

/** The program units and procedures among some statements, each before those that it contains. */
export function findProgramUnits(statements: readonly Statement[]): ProgramUnit[] {
  const units: Draft[] = [];
  let unit: Draft | undefined;
  /** The interface blocks and type definitions that are open. */
  let nesting = 0;
  const open = (kind: Draft["kind"], name: string, header?: Statement, prefixes: string[] = []): Draft => {
    const parts = { declarations: [], body: [], end: undefined, hasContains: false };
    units.push({ kind, name, header, prefixes, parent: unit, ...parts });
    return units.at(-1)!;
  };
  for (const statement of statements) {
    const isCode = statement.kind === "code";
    const skeleton = isCode && !isAssignment(statement) ? skeletonOf(statement.compact) : "";
    if (unit === undefined || unit.hasContains) {
      if (!isCode || skeleton.startsWith("include'")) continue;
      const heading = headingOf(skeleton, unit !== undefined);
      if (heading !== undefined) {
        unit = open(heading.kind, heading.name, statement, heading.prefixes);
        continue;
      }
      unit ??= open("program", "");
    }
    const isDeclaring = unit.body.length === 0;
    const opens = isDeclaring && /^((abstract)?interface|type(?!\(|is\())/.test(skeleton);
    if (opens || nesting > 0) {
      nesting += opens ? 1 : /^end(interface|type)/.test(skeleton) ? -1 : 0;
      unit.declarations.push(statement);
    } else if (END.test(skeleton)) {
      unit.end = statement;
      unit = unit.parent;
    } else if (skeleton === "contains") {
      unit.hasContains = true;
    } else {
      (isDeclaring && isSpecification(statement, skeleton) ? unit.declarations : unit.body).push(statement);
    }
  }
  return units;
}

function isSpecification({ kind, compact }: Statement, skeleton: string): boolean {
  if (kind === "directive") return /^(threadprivate|declare|requires|allocate\()/.test(compact);
  return kind === "preprocessor" || DECLARATION.test(skeleton);
}

function headingOf(
  skeleton: string,
  isContained: boolean,
): { kind: ProgramUnit["kind"]; name: string; prefixes?: string[] } | undefined {
  // At the top, `module subroutines` names a module.
  const [, other, name = ""] = isContained ? [] : (OTHER_UNIT.exec(skeleton) ?? []);
  if (other !== undefined) return { kind: other === "blockdata" ? "block data" : (other as "module"), name };
  const separate = new RegExp(`^moduleprocedure(${NAME})$`).exec(skeleton)?.[1];
  if (separate !== undefined) return { kind: "procedure", name: separate };
  const [found, prefixes, subroutine, first, , second] = PROCEDURE.exec(skeleton) ?? [];
  if (found === undefined) return undefined;
  return {
    kind: subroutine ? "subroutine" : "function",
    name: (first ?? second)!,
    prefixes: prefixes!.match(new RegExp(PREFIX, "g")) ?? [],
  };
}

/** The modules that a source defines and uses. A submodule is `ancestor:name`, and uses its parent. */
export interface ModuleNames {
  readonly defined: readonly string[];
  /** Under any condition of the preprocessor. Those that it asks for as `intrinsic` are left out. */
  readonly used: readonly string[];
}

/** Which modules some statements define and use. */
export function findModuleNames(statements: readonly Statement[]): ModuleNames {
  const defined = new Set<string>();
  const used = new Set<string>();
  for (const { kind, name, header } of findProgramUnits(statements)) {
    if (kind === "module") defined.add(name);
    const parent = kind === "submodule" ? /\((.*)\)/.exec(header!.compact)![1]! : undefined;
    if (parent === undefined) continue;
    defined.add(`${parent.split(":")[0]}:${name}`);
    used.add(parent);
  }
  for (const { kind, compact } of statements) {
    const name = kind === "code" && /^use(?:(?:,non_intrinsic)?::)?([a-z][\w$]*)(,|$)/.exec(compact)?.[1];
    if (name && !defined.has(name)) used.add(name);
  }
  return { defined: [...defined], used: [...used].filter((name) => !defined.has(name)) };
}

/** False only if no dummy argument can be a target, or volatile. An include, a macro or a parent module may hide that. */
export function mayDeclareTargets(statements: readonly Statement[]): boolean {
  return statements.some(
    ({ kind, compact }) =>
      kind === "preprocessor" || /target|volatile|asynchronous|^(include|submodule)/.test(compact),
  );
}
