// flang's table of symbols, as `-fdebug-dump-symbols` prints it. The IR lacks most attributes, `target` above all.

/** A name that a scope declares or refers to. */
export interface FortranSymbol {
  /** In lower case. */
  readonly name: string;
  readonly kind: "variable" | "procedure" | "type" | "common" | "other";
  /**
   * In lower case, as flang prints them: `allocatable`, `pointer`, `target`, `save`, `volatile`, `optional`, `value`,
   * `intent(in)`, `parameter`, `pure`, `elemental`, `craypointee`, and besides `dummy`, `result` and `initialized`.
   */
  readonly attributes: readonly string[];
  /** Such as `real(8)` or `type(grid)`. */
  readonly type?: string;
  /** The bounds of each dimension, such as `0:9`, `1:*` or `:`. Empty for a scalar. */
  readonly shape?: readonly string[];
  /** In its common block, its derived type or its scope's storage. */
  readonly offset?: number;
  readonly bytes?: number;
  /** The dummy arguments of a procedure, or the members of a common block. */
  readonly members?: readonly string[];
  /** Given if a `use` brings it in: the module, and its name there. */
  readonly use?: { readonly module: string; readonly name: string };
  /** It belongs to a scope around this one. */
  readonly isFromHost?: boolean;
  /** Its name for the linker, if it has `bind(c)`. */
  readonly bindName?: string;
}

/** A module, a procedure, a derived type, or a construct that has names of its own. */
export interface FortranScope {
  readonly kind: "module" | "program" | "procedure" | "type" | "construct";
  /** In lower case. Empty for a construct. */
  readonly name: string;
  readonly symbols: readonly FortranSymbol[];
  /** The sets of names that `equivalence` gives one storage. */
  readonly equivalences: readonly (readonly string[])[];
  readonly children: readonly FortranScope[];
}

interface Draft extends FortranScope {
  readonly symbols: FortranSymbol[];
  readonly equivalences: string[][];
  readonly children: Draft[];
}

const SCOPE_KINDS: Readonly<Record<string, FortranScope["kind"]>> = {
  Module: "module",
  MainProgram: "program",
  Subprogram: "procedure",
  DerivedType: "type",
};

const SYMBOL_KINDS: Readonly<Record<string, FortranSymbol["kind"]>> = {
  ObjectEntity: "variable",
  AssocEntity: "variable",
  Subprogram: "procedure",
  ProcEntity: "procedure",
  DerivedType: "type",
  CommonBlockDetails: "common",
};

const SCOPE = /^(\w+) scope:(?: ([^\s=]+)(?= |$))?/;
const SYMBOL = /^([\w$]*)((?:, [\w()]+)*)(?: \(([^:]*)\))?(?: size=(\d+) offset=(\d+))?: (\w+)(.*)$/;

/** The outermost scopes of a file and of the modules that it uses, without the intrinsic modules. */
export function readSymbols(dump: string): FortranScope[] {
  const scope = (kind: Draft["kind"], name = ""): Draft => ({
    kind,
    name: name.toLowerCase(),
    symbols: [],
    equivalences: [],
    children: [],
  });
  const global = scope("construct");
  /** By depth. Undefined for a scope that is left out. */
  const open: (Draft | undefined)[] = [global];
  for (const line of dump.split(/\r?\n/)) {
    const text = line.trimStart();
    const depth = (line.length - text.length) >> 1;
    const parent = open[depth - 1];
    const [, kind, name] = SCOPE.exec(text) ?? [];
    if (kind !== undefined && depth > 0) {
      const isKept = parent !== undefined && kind !== "IntrinsicModules" && !name?.startsWith(".");
      open[depth] = isKept ? scope(SCOPE_KINDS[kind] ?? "construct", name) : undefined;
      parent?.children.push(...(isKept ? [open[depth]!] : []));
    } else if (text.startsWith("Equivalence Sets:")) {
      const sets = splitOutside(text.slice(text.indexOf("(")), " ");
      parent?.equivalences.push(...sets.map((set) => splitOutside(set.slice(1, -1), ",").map(leadingName)));
    } else {
      const symbol = parent && readSymbol(text);
      if (symbol) parent.symbols.push(symbol);
    }
  }
  return global.children;
}

function readSymbol(text: string): FortranSymbol | undefined {
  const [, name, written, flags, bytes, offset, details, all] = SYMBOL.exec(text) ?? [];
  if (name === undefined) return undefined;
  const attributes = `${written}, ${flags ?? ""}`.toLowerCase().split(", ");
  const base = { name: name.toLowerCase(), attributes: attributes.filter((word) => word !== "") };
  const used = details === "Use" ? / from (\S+) in (\S+)/.exec(all!) : null;
  if (used) return { ...base, kind: "other", use: { module: used[2]!, name: used[1]! } };
  if (details === "HostAssoc") return { ...base, kind: "other", isFromHost: true };
  // An initialiser may hold any text.
  const [rest = "", initializer] = all!.split(/ (?:init|expr):/);
  const kind = SYMBOL_KINDS[details!] ?? "other";
  if (/^ (isDummy|dummy)\b/.test(rest)) base.attributes.push("dummy");
  if (/^ funcResult\b/.test(rest)) base.attributes.push("result");
  if (initializer !== undefined && details === "ObjectEntity") base.attributes.push("initialized");
  const words = splitOutside(rest.trim(), " ");
  const after = (word: string) => (words.includes(word) ? words[words.indexOf(word) + 1] : undefined);
  const shape = after("shape:")?.replace(/(?<![\w$])(\d+)_\d+/g, "$1");
  const dummies = details === "Subprogram" ? words.find((word) => word.startsWith("(")) : undefined;
  const members =
    kind === "common"
      ? rest.split(":").at(-1)!.match(/\S+/g)
      : dummies && splitOutside(dummies.slice(1, -1), ",").map((dummy) => dummy.split(" ").at(-1)!);
  return {
    ...base,
    kind,
    ...(kind === "variable" && {
      type: after("type:")?.toLowerCase(),
      shape: splitOutside(shape ?? "", ","),
    }),
    ...(bytes !== undefined && { bytes: Number(bytes), offset: Number(offset) }),
    ...(members && { members }),
    bindName: /bindName:(\S+)/.exec(rest)?.[1],
  };
}

function leadingName(text: string): string {
  return /^[\w$]*/.exec(text)![0];
}

/** Splits at the separators that are in no parentheses, and drops empty parts. */
export function splitOutside(text: string, separator: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    depth += character === "(" ? 1 : character === ")" ? -1 : 0;
    if (character === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.filter((part) => part !== "");
}
