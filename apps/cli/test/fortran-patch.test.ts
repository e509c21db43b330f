import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { applyPatch } from "diff";
import { describe, expect, test } from "vitest";
import { generateFortranProgram } from "./fortran-programs";
import { isInstalled, loopscope, project } from "./harness";

const COMPILERS = ["gfortran", "flang-22"].filter(isInstalled);

/** What a program prints on four threads, or else why it didn't build or run. */
function outputOf(compiler, file, text, ...flags) {
  const cwd = project({ [file]: text });
  const built = spawnSync(compiler, ["-w", ...flags, file, "-o", "program"], { cwd, encoding: "utf8" });
  if (built.status !== 0) return `not built: ${built.stderr}`;
  const env = { OMP_NUM_THREADS: "4", OMP_WAIT_POLICY: "passive", KMP_USE_YIELD: "0" };
  const { stdout, status, signal } = spawnSync(join(cwd, "program"), { env, encoding: "utf8" });
  return `${stdout}ended with ${signal ?? status}`;
}

function expectSameOutput(file, text, patched) {
  const serial = outputOf(COMPILERS[0], file, text);
  expect(serial).toMatch(/\d\nended with 0$/);
  for (const compiler of COMPILERS)
    expect(outputOf(compiler, file, patched, "-fopenmp"), compiler).toBe(serial);
}

function patch(file, text, ...options) {
  const { stdout, stderr } = loopscope(["analyze", file, "--diff", ...options], {
    cwd: project({ [file]: text }),
  });
  expect(stderr).not.toMatch(/\bbug\b|error/);
  return { patched: applyPatch(text, stdout), notes: stderr };
}

// For a long run: PATCH_SEEDS=100-199 npx vitest run apps/cli/test/fortran-patch.test.ts
const [first, last = first] = (process.env.PATCH_SEEDS ?? "0-1").split("-").map(Number);
const CASES = 40;

describe.skipIf(!COMPILERS.includes("flang-22"))("a Fortran patch", { timeout: 600_000 }, () => {
  test.each(Array.from({ length: last - first + 1 }, (_, at) => first + at))(
    "keeps what program %i prints",
    (seed) => {
      const { file, text } = generateFortranProgram(seed, CASES);
      const minWork = seed % 8 < 5 ? "0" : "20";
      const { patched } = patch(file, text, "--whole-program", "--reorder-floats", "--min-work", minWork);
      const expected = outputOf(COMPILERS[0], file, text).split("\n");
      expect(expected.at(-1), expected[0]).toBe("ended with 0");
      for (const compiler of COMPILERS) {
        const output = outputOf(compiler, file, patched, "-fopenmp");
        expect(output).not.toMatch(/^not built/);
        expect(
          output
            .split("\n")
            .filter((line, at) => line !== expected[at])
            .slice(0, 9),
          compiler,
        ).toEqual([]);
      }
      const cases = patched.split(/subroutine case/).filter((code) => /!\$omp/i.test(code));
      expect(cases.length).toBeGreaterThan(0.15 * CASES);
      if (process.env.PATCH_SEEDS) process.stdout.write(`seed ${seed}: ${cases.length} cases\n`);
    },
  );

  test("collapses a short outer loop with the next, whatever their limits", () => {
    const text = `integer :: grid(4, -5:40, 3) = 0
call fill(grid, -5, 40)
call fill(grid, 7, 7)
call fill(grid, 8, 7)
print '(23i6)', grid
contains
subroutine fill(a, lo, hi)
  integer :: a(:, -5:, :), lo, hi, t
  do k = 1, 3
    do j = lo, hi
      t = 100 * k + j
      do i = 1, size(a, 1)
        a(i, j, k) = a(i, j, k) + t * i
      end do
    end do
  end do
end subroutine
end
`;
    const { patched } = patch("fill.f90", text, "--min-work", "0");
    expect(patched).toMatch(/!\$omp parallel do .*collapse\(2\)/);
    expectSameOutput("fill.f90", text, patched);
  });

  test("makes scattered updates atomic, so that none is lost", () => {
    const text = `subroutine tally(n, bin, w, sums)
  integer :: bin(n), w(n), sums(*)
  do i = 1, n
    sums(bin(i)) = sums(bin(i)) + (w(i) + 1)
    sums(bin(i) + 1) = sums(bin(i) + 1) - w(i)
  end do
end
integer, parameter :: n = 2000000
integer, save :: bin(n), w(n), sums(3) = 0
bin = 1
bin(::3) = 2
w = 2
call tally(n, bin, w, sums)
print '(3i9)', sums
end
`;
    const { patched } = patch("tally.f90", text, "--min-work", "0");
    expect(patched.match(/!\$omp atomic/g)).toHaveLength(2);
    expectSameOutput("tally.f90", text, patched);
  });

  test("continues its lines in fixed form, renumbers the copy's labels, and keeps the line ends", () => {
    const names = Array.from({ length: 9 }, (_, at) => `TEMPORARY${at}`);
    const text = [
      "      SUBROUTINE SCALE(N, A)",
      "      REAL A(N)",
      "      DO 10 I = 1, N",
      ...names.map((name, at) => `         ${name} = ${names[at - 1] ?? "A(I)"} + 1`),
      `         A(I) = ${names.at(-1)}`,
      "   10 CONTINUE",
      "      END",
      "      REAL A(1000000)",
      "      A = 1",
      "      CALL SCALE(1000000, A)",
      "      CALL SCALE(3, A)",
      "      PRINT *, INT(A(1)), INT(A(1000000))",
      "      END",
      "",
    ].join("\r\n");
    const { patched } = patch("scale.f", text);
    expect(patched).toMatch(/\r\n!\$OMP PARALLEL DO PRIVATE\(.*\r\n!\$OMP& /);
    expect(patched).toMatch(/DO 99 I[\s\S]* 99 CONTINUE\r\n {6}ELSE\r\n {6}DO 10 I/);
    expect(patched.split("\r\n").filter((line) => line.length > 72 || line.includes("\n"))).toEqual([]);
    for (const compiler of COMPILERS)
      expect(outputOf(compiler, "scale.f", patched, "-fopenmp")).toMatch(/^\s*19\s+10\nended with 0/);
    expect(patch("scale.f", patched).notes).toMatch(/0 loops made parallel/);
  });

  test("leaves a loop that uses a threadprivate variable of another file, or calls a routine with directives", () => {
    const cwd = project({
      "state.f90": `module state
  integer :: own, common_to_all
  !$omp threadprivate(own)
contains
  subroutine wait(x)
    !$omp barrier
    x = 1
  end subroutine
end module
`,
      "fill.f90": `subroutine fill(a)
  use state, mine => own
  real a(100)
  do i = 1, 100
    a(i) = mine
  end do
  do i = 1, 100
    call wait(a(i))
  end do
  do i = 1, 100
    a(i) = common_to_all
  end do
end
`,
    });
    const { stdout, stderr } = loopscope(["analyze", ".", "--diff", "--min-work", "0"], { cwd });
    expect(stderr).toMatch(/fill.f90:4: skipped: .*threadprivate/);
    expect(stderr).toMatch(/fill.f90:7: skipped: .*directives/);
    expect(stdout).toMatch(/\+ {2}!\$omp parallel do\n.*\n.*common_to_all/);
  });

  test("copies no assumed-shape array, with which gfortran crashes if it has a stride", () => {
    const text = (shape) => `subroutine sums(a, w, m)
  integer a(100), w(${shape})
  do k = 1, 100
    do j = 1, 3
      w(j) = k + j
    end do
    a(k) = w(1) * w(2) * w(3)
  end do
end
`;
    for (const shape of [":", "0:"])
      expect(patch("w.f90", text(shape), "--min-work", "0").notes).toMatch(/:3: skipped: .*explicit shape/);
    expect(patch("w.f90", text("m"), "--min-work", "0").patched).toMatch(/lastprivate\(w\)/);
  });

  test("keeps large local arrays off the stack, where gfortran's -fopenmp would put them", () => {
    const text = `program main
  implicit none
  integer :: big(8000000), i
  do i = 1, size(big)
    big(i) = mod(i, 7)
  end do
  print *, sum(big)
end
`;
    const { patched } = patch("big.f90", text);
    expect(patched).toContain("!$omp parallel do");
    for (const compiler of COMPILERS)
      expect(outputOf(compiler, "big.f90", patched, "-fopenmp")).toMatch(/^\s*23999998\nended with 0/);
  });
});
