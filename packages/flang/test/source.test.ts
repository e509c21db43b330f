import { describe, expect, test } from "vitest";
import {
  findDoConstructs,
  findModuleNames,
  findProgramUnits,
  readFlags,
  readStatements,
  readSymbols,
} from "../src";

const FREE = { isFixed: false };
const FIXED = { isFixed: true };
const read = (lines, form = FREE) => readStatements(lines.join("\n"), form);
const brief = ({ label, compact, line, endLine }) => `${line}-${endLine} ${label ?? ""}:${compact}`;

describe("statements", () => {
  test.each([
    ["a comment between continued lines", FREE, ["x = 1 + & ! one", "", "! two", "  & 2"], ["1-4 :x=1+2"]],
    ["a name that is split", FREE, ["to&", "&tal = 0"], ["1-2 :total=0"]],
    ["marks in a literal", FREE, ["print *, 'it''s ! &", "&; over' ; y = 2"], ["1-2 :print*,''", "2-2 :y=2"]],
    ["labels", FREE, ["10 continue; 20 x = 1"], ["1-1 10:continue", "1-1 20:x=1"]],
    [
      "a line for the preprocessor inside one",
      FREE,
      ["x = 1 &", "#if A", " + 2", "#endif"],
      ["1-3 :x=1+2", "2-2 :#ifa", "4-4 :#endif"],
    ],
    [
      "columns",
      FIXED,
      ["C note", "   10 X = 1", "* note", "     1  + 2", "     0Y = 3"],
      ["2-4 10:x=1+2", "5-5 :y=3"],
    ],
    ["card numbers", FIXED, [`${"      X = 1".padEnd(72)}ABC00010`], ["1-1 :x=1"]],
    ["longer lines", { ...FIXED, lastColumn: 132 }, [`${"      X = 1".padEnd(72)}+ 2`], ["1-1 :x=1+2"]],
    ["tabs", FIXED, ["10\tX = 1", "\t1 + 2", "\tY = 3"], ["1-2 10:x=1+2", "3-3 :y=3"]],
    ["! as a continuation mark", FIXED, ["      X = 1", "     ! + 2", "  ! note"], ["1-2 :x=1+2"]],
    ["a Hollerith constant", FIXED, ["      CALL F(4HA'!B, X) ! note"], ["1-1 :callf('',x)"]],
  ])("%s", (_name, form, lines, expected) => expect(read(lines, form).map(brief)).toEqual(expected));

  test.each([
    [FREE, ["!$omp parallel &", "!$OMP& do", "!$ x = 1", "!$acc loop"]],
    [FIXED, ["C$OMP PARALLEL", "*$omp+ DO", "C$    X = 1", "C$ACC LOOP"]],
  ])("directives, and lines behind !$", (form, lines) => {
    expect(read(lines, form)).toMatchObject([
      { kind: "directive", compact: "paralleldo", endLine: 2 },
      { kind: "code", compact: "x=1", isConditional: true },
    ]);
  });

  test("line ends and a byte-order mark change nothing", () => {
    const lines = ["do i = 1, &", "  n", "end do"];
    for (const end of ["\r\n", "\r"])
      expect(readStatements(`\uFEFF${lines.join(end)}`, FREE)).toEqual(read(lines));
  });
});

test("do constructs", () => {
  const lines = [
    "DO 10 I = 1.5",
    "DO 10 I = 1, N",
    "DO 10, J = 1, MIN(I, M)",
    "10 A(I) = 0",
    "outer: do while (x == 1)",
  ];
  const rest = ["do concurrent (k = 1:n) local(t)", "do", "done = 1", "enddo", "end do", "end do outer"];
  const found = findDoConstructs(read([...lines, ...rest]));
  expect(
    found.map(({ kind, variable, start, end, parent }) => [
      kind,
      variable,
      start.line,
      end.line,
      parent?.start.line,
    ]),
  ).toEqual([
    ["counted", "i", 2, 4, undefined],
    ["counted", "j", 3, 4, 2],
    ["while", undefined, 5, 11, undefined],
    ["concurrent", undefined, 6, 10, 5],
    ["endless", undefined, 7, 9, 6],
  ]);
});

test("program units, and the modules that they define and use", () => {
  const statements = read([
    ...[
      "module subroutines",
      "use, intrinsic :: iso_c_binding",
      "use :: Sizes, only: n",
      "type t",
      "contains",
      "procedure :: f",
    ],
    ...["end type", "interface", "subroutine g()", "use callbacks", "end", "end interface", "contains"],
    ...["pure real(kind(1d0)) function f(x)", "real functions(3)", "user = 1", "end function", "end module"],
    ...[
      "submodule (geometry:plane) circles",
      "contains",
      "module procedure area",
      "end procedure",
      "end",
      "use subroutines",
      "end",
    ],
  ]);
  expect(
    findProgramUnits(statements).map((each) => [
      each.kind,
      each.name,
      each.prefixes,
      each.body.length,
      each.end.line,
    ]),
  ).toEqual([
    ["module", "subroutines", [], 0, 18],
    ["function", "f", ["pure"], 1, 17],
    ["submodule", "circles", [], 0, 23],
    ["procedure", "area", [], 0, 22],
    ["program", "", [], 0, 25],
  ]);
  expect(findModuleNames(statements)).toEqual({
    defined: ["subroutines", "geometry:circles"],
    used: ["geometry:plane", "sizes", "callbacks"],
  });
});

test.each([
  [
    "a.f90",
    "-O3 -c -o a.o -Jmods -I inc -DN=2 -Wall",
    { kept: ["-DN=2", "-nocpp", "-ffree-form"], folders: ["mods", "inc"], unrecognized: [] },
  ],
  ["a.F", "-ffixed-line-length-none", { kept: ["-cpp", "-ffixed-form", "-ffixed-line-length=0"] }],
  [
    "a.f",
    "-free -fpp -real-size 64 -i8 -module mods -qopenmp",
    {
      kept: ["-fdefault-real-8", "-fdefault-integer-8", "-cpp", "-ffree-form"],
      folders: ["mods"],
      openmp: true,
    },
  ],
  [
    "a.f",
    "-extend-source 132 -warn all -xHost",
    { form: { isFixed: true, lastColumn: 132 }, unrecognized: [] },
  ],
  [
    "a.f90",
    "-fplugin=x.so -load x.so -Xflang -load y.so",
    { kept: ["-nocpp", "-ffree-form"], unrecognized: ["-fplugin=x.so"] },
  ],
  [
    "a.f90",
    "-freal-4-real-8 -assume byterecl,dummy_aliases",
    { unsupported: ["-freal-4-real-8", "-assumebyterecl,dummy_aliases"] },
  ],
])("the flags of %s: %s", (file, flags, expected) =>
  expect(readFlags(file, flags.split(" "))).toMatchObject(expected),
);

test("an initialiser is not taken for attributes or a shape", () => {
  const [{ symbols }] = readSymbols(
    [
      "Global scope: size=0 alignment=1 sourceRange=0 bytes",
      "  Module scope: m size=8 alignment=4 sourceRange=9 bytes",
      '    s, PUBLIC, TARGET size=8 offset=0: ObjectEntity type: CHARACTER(8_4,1) init:" shape: 1_8:2_8"',
    ].join("\n"),
  );
  expect(symbols).toMatchObject([{ name: "s", attributes: ["public", "target", "initialized"], shape: [] }]);
});
