import type { Declared, FortranScope } from "@x/flang";
import type { DebugType, DebugVariable, IrFunction } from "@x/ir";
import type { FortranProgram } from "./program";
import { memberOf, typeOfSymbol } from "./types";

/** The name by which a scope knows a variable, which a `use` may have changed. Undefined if it has none. */
function nameIn(
  program: FortranProgram,
  scope: FortranScope | undefined,
  { symbol }: Declared,
): string | undefined {
  const means = (name: string): boolean => program.names.lookUp(scope, name)?.symbol === symbol;
  if (means(symbol.name)) return symbol.name;
  const used = program.names
    .chainOf(scope)
    .flatMap(({ symbols }) => symbols.filter(({ use }) => use !== undefined));
  return used.find(({ name }) => means(name))?.name;
}

/** Storage that several variables share, as an object without a name whose members they are. */
function blockOf(
  program: FortranProgram,
  from: FortranScope | undefined,
  owner: FortranScope,
  names: readonly string[],
): DebugType {
  const declared = names.flatMap((name) => program.names.lookUp(owner, name) ?? []);
  const start = Math.min(...declared.map(({ symbol }) => symbol.offset ?? 0));
  const members = declared.map((each) => {
    const name = nameIn(program, from, each);
    const member = memberOf(
      name ?? each.symbol.name,
      (each.symbol.offset ?? 0) - start,
      typeOfSymbol(each.symbol),
    );
    return name === undefined ? { ...member, access: "private" as const } : member;
  });
  const union = owner.equivalences.some((set) => set.some((name) => names.includes(name)));
  return { kind: "struct", name: "", bytes: undefined, union, members };
}

/** The names that are equivalent to one, directly or not. */
function equivalentsOf({ symbol, scope }: Declared): string[] {
  const names = new Set([symbol.name]);
  for (const name of names)
    for (const set of scope.equivalences) if (set.includes(name)) for (const each of set) names.add(each);
  return [...names];
}

/** A global as a function sees it. Each procedure may divide a common block in its own way. */
export function variableFrom(
  program: FortranProgram,
  symbol: string,
  written: DebugVariable | undefined,
  fn: IrFunction | undefined,
): DebugVariable | undefined {
  if (program.annex === undefined) return symbol.startsWith("_Q") ? written : undefined;
  const from = fn && program.scopeOf(fn.name, fn.subprogram());
  const variable = { scope: undefined, line: 0, parameter: undefined, artificial: false };
  const chain = program.names.chainOf(from);
  const commons = program.declarationsOf(symbol);
  const common =
    chain.flatMap((scope) => commons.filter((each) => each.scope === scope))[0] ??
    commons.find(({ scope }) => scope.kind === "module") ??
    commons[0];
  if (common !== undefined)
    return { ...variable, name: "", type: blockOf(program, from, common.scope, common.symbol.members ?? []) };
  const declared = program.variableOf({ name: symbol });
  const equivalents = declared ? equivalentsOf(declared) : [];
  if (equivalents.length > 1)
    return { ...variable, name: "", type: blockOf(program, from, declared!.scope, equivalents) };
  if (written === undefined || fn === undefined) return written;
  const name = declared && nameIn(program, from, declared);
  return name === written.name
    ? written
    : { ...written, name: name ?? written.name, isOutOfScope: name === undefined };
}
