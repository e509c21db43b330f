// Each command, on an input of any size.
import { printMatrixMarket } from "@x/tensor";
import { times } from "../analysis/inputs";
import { scatteredMatrix } from "./calls";

export interface Invocation {
  /** The middle of three sizes, each ten times the one before. */
  readonly size: number;
  /** The command reads a file of this name, with this text. */
  readonly file: string;
  text(size: number): string;
  readonly args: readonly string[];
}

/** Functions with a nest of depth 2 each. The first nest's loops are on lines 2 and 3. */
function filters(count: number): string {
  return times(
    count,
    (k) => `void filter${k}(int n, int m, float *restrict out, const float *restrict in) {
  for (int j = ${k % 4}; j < m - ${k}; j++)
    for (int i = 0; i < n; i++)
      out[i * m + j] = in[i * m + j + ${k}] * ${k + 2} - in[i * m + j];
}
`,
  ).join("");
}

/** One nest whose statements each read the array that the one before wrote. Its loops are on lines 3 and 4. */
function pipeline(count: number): string {
  return `float ${times(count + 1, (k) => `a${k}[500][500]`).join(", ")};
void pipeline(void) {
  for (int j = 2; j < 500; j++)
    for (int i = 1; i < 500; i++) {
${times(count, (k) => `      a${k + 1}[i][j] = a${k}[i - 1][j - ${k % 3}] + ${k};\n`).join("")}    }
}
`;
}

/** One function whose time step is so many loops in a row, each under this directive. */
function timeStep(count: number, directive = ""): string {
  const loop = (k: number) =>
    `${directive}    for (int i = 1; i < n; i++) v${k % 3}[i] += v${(k + 1) % 3}[i - 1] * ${k + 2};\n`;
  return `void simulate(int steps, int n, double *v0, double *v1, double *v2) {
  for (int t = 0; t < steps; t++) {
${times(count, loop).join("")}  }
}
`;
}

function fortranFilters(count: number): string {
  const filter = (k: number) => `subroutine filter${k}(n, m, out, in)
  real out(n, m), in(n, m + ${k})
  do j = 1, m
    do i = 1, n
      out(i, j) = in(i, j + ${k}) * ${k + 2} - in(i, j)
    end do
  end do
end
`;
  return times(count, filter).join("");
}

/** One parallel region of worksharing loops, with a barrier after every second one. */
function phases(count: number): string {
  const loop = (k: number) => `#pragma omp for${k % 2 === 0 ? " nowait" : ""}
    for (int i = 1; i < 999; i++) v${k % 4}[i] = v${(k + 2) % 4}[i - 1] + ${k};
`;
  return `double v0[1000], v1[1000], v2[1000], v3[1000];
void phases(void) {
#pragma omp parallel
  {
${times(count, loop).join("")}  }
}
`;
}

function matrix(entries: number): string {
  return [...printMatrixMarket(scatteredMatrix(entries))].join("");
}

const c = (size: number, text: Invocation["text"], command: string): Invocation => ({
  size,
  file: "input.c",
  text,
  args: command.split(" "),
});

export const COMMANDS: Readonly<Record<string, Invocation>> = {
  "`analyze`: functions": c(30, filters, "analyze input.c --no-cache"),
  "`analyze --diff`: functions": c(30, filters, "analyze input.c --no-cache --diff"),
  "`analyze`, as HTML: functions": c(30, filters, "analyze input.c --no-cache --output-format html"),
  "`analyze`: statements in a nest": c(30, pipeline, "analyze input.c --no-cache"),
  "`analyze`: loops in a parallel region": c(20, phases, "analyze input.c --no-cache"),
  "`analyze`: regions in a function": c(
    20,
    (size) => timeStep(size, "#pragma omp parallel for\n"),
    "analyze input.c --no-cache",
  ),
  "`analyze --diff`: loops in a function": c(20, timeStep, "analyze input.c --no-cache --diff"),
  "`analyze --diff`: Fortran subroutines": {
    size: 20,
    file: "input.f90",
    text: fortranFilters,
    args: ["analyze", "input.f90", "--no-cache", "--diff"],
  },
  "`optimize`: loops in a function": c(20, timeStep, "optimize input.c --no-cache"),
  "`print scev`: loops in a function": c(20, timeStep, "print scev input.c"),
  "`print scops`: loops in a function": c(20, timeStep, "print scops input.c"),
  "`optimize`: functions": c(10, filters, "optimize input.c --no-cache"),
  "`optimize`: statements in a nest": c(10, pipeline, "optimize input.c --no-cache"),
  "`check`: statements in a nest": c(30, pipeline, "check input.c --transform interchange(3,4)"),
  "`print scev`: functions": c(100, filters, "print scev input.c"),
  "`print delinearize`: functions": c(100, filters, "print delinearize input.c"),
  "`print da`: statements in a nest": c(10, pipeline, "print da input.c"),
  "`print scops`: statements in a nest": c(30, pipeline, "print scops input.c"),
  "`sparse`: entries of a squared matrix": {
    size: 50_000,
    file: "a.mtx",
    text: matrix,
    args: ["sparse", "C(i,j) = A(i,k) * A(k,j)", "--input", "A=a.mtx", "--output", "c.mtx"],
  },
};
