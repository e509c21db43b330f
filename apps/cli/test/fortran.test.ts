import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isInstalled, loopscope, project } from "./harness";

const SIZES = "module sizes\n  use kinds\n  integer, parameter :: n = 8\n  real(wp) :: u(0:n)\nend\n";
const KINDS = "module kinds\n  integer, parameter :: wp = 8\nend\n";
const SHIFT =
  "subroutine shift\n  use sizes, only: n, v => u\n  do i = 1, n\n    v(i) = v(i - 1)\n  end do\nend\n";

function loopsOf(cwd, ...args) {
  const { stdout, stderr } = loopscope(["analyze", "--output-format", "json", ...args], { cwd });
  expect(stderr).not.toMatch(/error/);
  return JSON.parse(stdout).functions.flatMap(({ loops }) => loops);
}

const verdictsOf = (...args) =>
  loopsOf(...args).map(({ file, line, verdict }) => `${file}:${line} ${verdict}`);

test("without flang, the error says how to install it", () => {
  const { status, stderr } = loopscope(["analyze", "a.f90", "--flang", "./none"], {
    cwd: project({ "a.f90": "end\n" }),
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining("apt install flang-22")]);
});

describe.skipIf(!isInstalled("flang-22"))("Fortran", () => {
  test("modules are found beside their user, and another compiler's are left alone", () => {
    const files = { "a.f90": SHIFT, "b.f90": SIZES, "c.f90": KINDS, "sizes.mod": "GFORTRAN module" };
    const cwd = project(files);
    const [{ dependences }] = loopsOf(cwd, "a.f90");
    expect(dependences[0]).toMatchObject({ sink: { text: "v(i - 1)" }, witness: { element: "v(1)" } });
    expect(readdirSync(cwd).sort()).toEqual(Object.keys(files));
  });

  test("an error in a module is shown in its own file, and a missing one says what to do", () => {
    const errorOf = (files) =>
      loopscope(["analyze", "a.f90"], { cwd: project({ "a.f90": SHIFT, ...files }) }).stderr;
    expect(errorOf({ "b.f90": "module sizes\n  integer :: n =\nend\n" })).toMatch(
      /b\.f90:2:.*while compiling a\.f90/s,
    );
    expect(errorOf({})).toMatch(/a\.f90:2:.*'sizes'.*Name the source of that module/s);
  });

  test("a compile database gives each file its form, macros and includes", () => {
    const cwd = project({
      "src/old.f": `      SUBROUTINE OLD(A)\n      REAL A(100)\n      INCLUDE 'body.h'\n      END\n`,
      "inc/body.h": `      DO 10 I = 1, 50\n${"   10 A(I) = A(I".padEnd(80)}+ GAP)\n`,
      "src/new.f90":
        "subroutine new(a)\n  real a(100)\n  do i = 1, 50\n    a(i) = a(i + GAP)\n  end do\nend\n",
      "compile_commands.json": JSON.stringify([
        {
          directory: ".",
          file: "src/old.f",
          command: "gfortran -cpp -DGAP=1 -ffixed-line-length-132 -Iinc -c src/old.f",
        },
        { directory: ".", file: "src/new.f90", command: "ifx -fpp -DGAP=50 -module mods -O3 -c src/new.f90" },
      ]),
    });
    expect(verdictsOf(cwd, ".", "-j1")).toEqual(["inc/body.h:1 carried", "src/new.f90:3 parallel"]);
  });

  test("a callee in another file is seen through its arguments", () => {
    const cwd = project({
      "fill.f90": "subroutine fill(a, j, n)\n  real a(100, 100)\n  a(1:n, j) = 0\nend\n",
      "main.f90":
        "real a(100, 100)\ndo j = 1, 99\n  call fill(a, j + 1, 100)\nend do\ndo j = 1, 99\n  call fill(a, 1, j)\nend do\nprint *, a\nend\n",
    });
    const [first, second] = verdictsOf(cwd, ".", "--whole-program", "-j1");
    expect([first, second.endsWith("parallel")]).toEqual(["main.f90:2 parallel", false]);
  });

  test("a callee that is defined elsewhere has its name in the source", () => {
    const cwd = project({
      "grid.f90": "module grid\ncontains\nsubroutine step(i)\nend subroutine\nend module\n",
      "main.f90": "use grid\ndo i = 1, 9\n  call step(i)\n  call log_to(i)\nend do\nend\n",
    });
    const [{ reasons }] = loopsOf(cwd, "main.f90");
    expect(reasons.map(({ message }) => message.split(" ")[0])).toEqual(["grid::step", "log_to"]);
  });

  test("a comment grants a fact in any case, and only to what follows it", () => {
    const copy = (name, comment) => [
      `      SUBROUTINE ${name}(P, Q)`,
      "      REAL, POINTER :: P(:), Q(:)",
      comment,
      "      DO 10 I = 1, 9",
      "   10 P(I) = Q(I)",
      "      END",
    ];
    const cwd = project({
      "a.f": [...copy("ONE", "C     LOOPSCOPE: ASSUME DISTINCT(P, Q)"), ...copy("TWO", "")].join("\n"),
    });
    expect(loopsOf(cwd, "a.f").map(({ requires }) => requires[0].granted)).toEqual([true, false]);
  });

  test.each([
    ["", "parallel"],
    [", target", "conditional"],
  ])("in flang's own IR, assumed-shape arrays%s are %s", (attribute, verdict) => {
    const cwd = project({
      "a.f90": `subroutine s(u, v)\n  real${attribute} :: u(:), v(:)\n  do i = 1, 9\n    v(i) = u(i + 1)\n  end do\nend\n`,
    });
    spawnSync("flang-22", ["-g", "-S", "-emit-llvm", "a.f90"], { cwd });
    expect(verdictsOf(cwd, "a.ll")).toEqual([`a.f90:3 ${verdict}`]);
  });

  test("optimize says that it rewrites only C and C++", () => {
    const { stdout, stderr } = loopscope(["optimize", "a.f90"], { cwd: project({ "a.f90": "end\n" }) });
    expect([stdout, stderr]).toEqual(["", expect.stringContaining("optimize rewrites only C and C++")]);
  });
});
