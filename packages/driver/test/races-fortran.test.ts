import { readFileSync } from "node:fs";
import { findFlang } from "@x/flang/node";
import { hasFlang } from "@x/testing";
import { describe, expect, test } from "vitest";
import { check, checkFile, folder, withFixes, wrongStatuses } from "./race-cases";

describe.skipIf(!hasFlang())("Fortran", { timeout: 120_000 }, () => {
  test.each([
    ["constructs.f90", 40],
    ["concurrent.f90", 14],
    ["fixed.F", 10],
    ["traps.f90", 30],
    ["parts.f90", 13],
  ])("each procedure of %s has the status in its name", async (name, count) => {
    const { regions } = await checkFile(name);
    expect(wrongStatuses(regions)).toEqual([]);
    expect(new Set(regions.map((region) => region.function)).size).toBeGreaterThanOrEqual(count);
  });

  test("line ends, a byte-order mark and letter case change nothing", async () => {
    const text = readFileSync(`${folder}concurrent.f90`, "utf8");
    const { regions } = await check("saved.f90", `\uFEFF${text.toUpperCase().replaceAll("\n", " \r\n")}`);
    expect(wrongStatuses(regions)).toEqual([]);
    expect(regions.length).toBeGreaterThanOrEqual(14);
  });

  test("a race is told in Fortran's names, and belongs to its loop", async () => {
    const text = `subroutine sweep(g)
  real :: g(0:9, 100)
  !$omp parallel do
  do j = 2, 100
    g(0, j) = g(0, j - 1)
  end do
end`;
    const { regions, functions } = await check("sweep.f90", text);
    expect(regions).toMatchObject([{ line: 3, column: 3, text: "!$omp parallel do", status: "race" }]);
    expect(regions[0].findings[0].accesses).toMatchObject([
      { line: 5, kind: "write", text: "g(0, j)", by: "iteration j = 51" },
      { line: 5, kind: "read", text: "g(0, j - 1)", by: "iteration j = 52" },
    ]);
    expect(regions[0].findings[0].message).toContain("writes g(0, 51)");
    expect(functions[0].loops[0].directive.status).toBe("race");
  });

  test("a module in another file keeps its threadprivate variables", async () => {
    const user = `subroutine square(n, a)
  use scratch, only: u => t
  real :: a(n)
  !$omp parallel do
  do i = 1, n
    u = a(i)
    a(i) = u*u
  end do
end`;
    const statusWith = async (directive) => {
      const others = { "scratch.f90": `module scratch\nreal :: t\n${directive}\nend module\n` };
      return (await check("square.f90", user, {}, others)).regions[0].status;
    };
    expect([await statusWith("!$omp threadprivate(t)"), await statusWith("")]).toEqual(["safe", "race"]);
  });

  const loop = (clauses, ...body) => [`!$omp parallel do${clauses}`, "do i = 1, n", ...body, "end do"];
  const region = (...body) => ["!$omp parallel", ...body, "!$omp end parallel"];
  const FIXES = [
    ["add private(t)", loop("", "t = a(i)", "a(i) = t*t")],
    ["use private(t) in place of its shared clause", loop(" SHARED(A, T) ! why", "t = a(i)", "a(i) = t")],
    ["add reduction(+:t)", loop(" schedule(static, 1000) shared(a, n) num_threads(n)", "t = t + a(i)")],
    ["add reduction(ior:k)", loop("", "k = ior(k, i)")],
    [
      "use reduction(.and.:ok) in place of its reduction clause",
      loop(" reduction(.or.:ok)", "ok = ok .and. a(i) > 0"),
    ],
    ["add private(c)", loop("", "c = a(i)", "a(i) = c*b")],
    ["add lastprivate(k)", loop("", "k = i")],
    ["make the update `omp atomic`", loop("", "a(mod(i, 4) + 1) = a(mod(i, 4) + 1) + 1")],
    [
      "remove `nowait`",
      region(
        "!$omp do",
        "do i = 1, n",
        "a(i) = 0",
        "end do",
        "!$omp end do nowait",
        "!$omp single",
        "t = a(1)",
        "!$omp end single",
      ),
    ],
    [
      "put `omp barrier` before",
      region("!$omp master", "t = 1", "!$omp end master", "!$omp do", "do i = 1, n", "a(i) = t", "end do"),
    ],
    ["add reduce(*:t)", ["do concurrent (i = 1:n)", "t = t*a(i)", "end do"]],
  ];

  test.each(["fixes.f90", "fixes.f"])(
    "in %s, the edits of a fix compile and make the region safe",
    async (file) => {
      const text = FIXES.flatMap(([, body], at) => [
        `subroutine f${at}(n, a, k, ok)`,
        "real a(n)",
        "logical ok",
        "common /pair/ b, c",
        "t = 1",
        ...body,
        "end",
      ])
        .map((line) => (line.startsWith("!") ? line : `      ${line}`))
        .join("\n");
      const { regions } = await check(file, text);
      expect(regions.map(({ findings }) => findings[0].fix?.description)).toEqual(
        FIXES.map(([fix]) => expect.stringContaining(fix)),
      );
      const fixed = withFixes(text, regions);
      await findFlang().compile({ file, text: fixed, lowersDirectives: true });
      expect((await check(file, fixed)).regions.map(({ status }) => status)).toEqual(FIXES.map(() => "safe"));
    },
  );
});
