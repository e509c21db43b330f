// clang's JSON dump, as it arrives. With the C++ library it has hundreds of megabytes, so only the top-level
// declarations that are wanted are kept and parsed. The dump is indented by two spaces for each level, which marks
// where they end, and it names a location's file only when that changes.

export interface RawLocation {
  readonly offset?: number;
  readonly tokLen?: number;
  file?: string;
  readonly spellingLoc?: RawLocation;
  readonly expansionLoc?: RawLocation;
  readonly isMacroArgExpansion?: boolean;
}

export interface RawType {
  readonly qualType: string;
  readonly desugaredQualType?: string;
}

/** The fields that are read by name. The others are kept as a node's `details`. */
export interface RawNode {
  readonly id?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly loc?: RawLocation;
  readonly range?: { readonly begin: RawLocation; readonly end: RawLocation };
  readonly type?: RawType;
  readonly inner?: readonly RawNode[];
  readonly array_filler?: readonly RawNode[];
  readonly referencedDecl?: RawNode;
  readonly referencedMemberDecl?: string;
  readonly previousDecl?: string;
  readonly [detail: string]: unknown;
}

export interface DumpFilter {
  readonly keepsFile: (file: string) => boolean;
  /** Asked for top-level functions, by their symbol. */
  readonly keepsBody: (linkageName: string) => boolean;
}

const DECLARATION_END = "\n    }";
const CHILDREN = ',\n      "inner": [';
/** Without the space that follows it, which would slow the search through a text that is mostly spaces. */
const FILE_KEY = '"file":';

export class DumpReader {
  readonly #declarations: RawNode[] = [];
  /** The start of a line that hasn't ended yet, with the line end before it. */
  #rest = "";
  #kept = "";
  #state: "preamble" | "head" | "keeping" | "skipping" = "preamble";
  /** The last file that the dump named. */
  #file = "";
  #fileBeforeDeclaration = "";

  constructor(private readonly filter: DumpFilter) {}

  write(piece: string): void {
    const text = this.#rest + piece;
    const cut = Math.max(text.lastIndexOf("\n"), 0);
    this.#rest = text.slice(cut);
    // clang on Windows ends lines in CRLF.
    let lines = text[cut - 1] === "\r" ? text.slice(0, cut).replaceAll("\r", "") : text.slice(0, cut);
    if (this.#state === "preamble") {
      const start = lines.indexOf("\n    {");
      if (start < 0) return;
      lines = lines.slice(start);
      this.#state = "head";
    }
    for (let from = 0; from < lines.length; ) {
      const end = lines.indexOf(DECLARATION_END, from);
      this.#take(lines.slice(from, end < 0 ? undefined : end));
      if (end < 0) return;
      this.#finishDeclaration();
      from = end + DECLARATION_END.length;
    }
  }

  /** The declarations that were kept. Each of their locations names its file. */
  declarations(): readonly RawNode[] {
    return this.#declarations;
  }

  #take(lines: string): void {
    this.#file = lastFileIn(lines) ?? this.#file;
    if (this.#state === "skipping") return;
    this.#kept += lines;
    if (this.#state !== "head") return;
    const children = this.#kept.indexOf(CHILDREN);
    if (children < 0) return;
    const head = this.#kept.slice(0, children);
    const declaration = this.#parse(head);
    const isBodyUnwanted =
      declaration.kind === "FunctionDecl" && !this.filter.keepsBody(String(declaration.mangledName));
    this.#state = this.#isWanted(declaration) && !isBodyUnwanted ? "keeping" : "skipping";
    if (this.#state === "skipping") this.#kept = head;
  }

  #finishDeclaration(): void {
    const declaration = this.#parse(this.#kept);
    if (this.#isWanted(declaration)) this.#declarations.push(declaration);
    this.#kept = "";
    this.#state = "head";
    this.#fileBeforeDeclaration = this.#file;
  }

  #isWanted({ loc, range }: RawNode): boolean {
    const file = [loc, range?.begin].map((at) => (at?.expansionLoc ?? at)?.file).find(Boolean);
    return file !== undefined && this.filter.keepsFile(file);
  }

  #parse(text: string): RawNode {
    const declaration = JSON.parse(`${text.slice(text.indexOf("{"))}}`) as RawNode;
    nameFiles(declaration, this.#fileBeforeDeclaration);
    return declaration;
  }
}

/** The file under `includedFrom` doesn't count. It is the only one that no comma follows. */
function lastFileIn(lines: string): string | undefined {
  let last: string | undefined;
  for (let at = lines.indexOf(FILE_KEY); at >= 0; at = lines.indexOf(FILE_KEY, at + 1)) {
    const lineEnd = lines.indexOf("\n", at);
    const end = lineEnd < 0 ? lines.length : lineEnd;
    if (lines[end - 1] === ",") last = lines.slice(at + FILE_KEY.length, end - 1);
  }
  return last === undefined ? undefined : (JSON.parse(last) as string);
}

/** Visits the locations in the order in which they were printed. */
function nameFiles(root: RawNode, first: string): void {
  let file = first;
  const name = (location: RawLocation | undefined): void => {
    if (location === undefined) return;
    name(location.spellingLoc);
    name(location.expansionLoc);
    if (location.offset !== undefined) file = location.file ??= file;
  };
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop()!;
    name(node.loc);
    name(node.range?.begin);
    name(node.range?.end);
    const children = node.inner ?? node.array_filler ?? [];
    for (let at = children.length - 1; at >= 0; at--) pending.push(children[at]!);
  }
}
