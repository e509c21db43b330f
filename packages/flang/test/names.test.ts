import { findProgramUnits, namesIn, readStatements, SymbolTable } from "@x/flang";
import { expect, test } from "vitest";

const symbol = (name, more = {}) => ({ name, kind: "variable", attributes: [], ...more });
const scope = (kind, name, symbols, children = []) => ({ kind, name, symbols, children, equivalences: [] });

test("names are those outside strings, with or without components", () => {
  const code = "Grid % Cells(i) = 1.5e0_dp + f('x y', k=n)";
  expect(namesIn(code).join()).toBe("grid,i,f,k,n");
  expect(namesIn(code, { components: true }).join()).toBe("grid,cells,i,f,k,n");
});

test("a name is followed through hosts and renames, and is never a common block's", () => {
  const inner = scope("procedure", "inner", [symbol("x", { kind: "other", isFromHost: true })]);
  const own = [
    symbol("x"),
    symbol("x", { kind: "common" }),
    symbol("u", { use: { module: "m", name: "t" } }),
  ];
  const names = new SymbolTable([
    scope("module", "m", [symbol("t")]),
    scope("procedure", "outer", own, [inner]),
  ]);
  const text = "subroutine outer\ncontains\nsubroutine inner\nend subroutine\nend";
  expect(names.scopesOf(findProgramUnits(readStatements(text, { isFixed: false }))[1])).toEqual([inner]);
  const meaningOf = (name) => {
    const found = names.lookUp(inner, name);
    return found && `${found.symbol.kind} ${found.scope.name}::${found.symbol.name}`;
  };
  expect(["x", "u", "t"].map(meaningOf)).toEqual(["variable outer::x", "variable m::t", undefined]);
});
