import { readModule } from "@x/llvm";
import { compileC } from "@x/testing";
import { beforeAll, expect, test } from "vitest";
import { analyzeModule, explainLoop, headerLines, isPairOf } from "../src";

const SOURCE = `
void stencil(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++) a[i][j] = a[i - 1][j + 1];
}
void sums(int n, float *restrict y, const float a[n][n]) {
  for (int i = 0; i < n; i++) {
    float s = 0;
    for (int j = 0; j <= i; j++) s += a[i][j];
    y[i] = s;
  }
}
void far(float *a) { for (int i = 0; i < 1000; i++) a[i + 500] = a[i]; }
void copy(int n, float *dst, const float *src) { for (int i = 0; i < n; i++) dst[i] = src[i]; }
void scatter(int n, float *restrict a, const int *at) { for (int i = 0; i < n; i++) a[at[i]] = 1; }
void guarded(int n, int *restrict a, const int *b) { for (int i = 1; i < n; i++) if (b[i]) a[i] = a[i - 1]; }
int search(const int *a) { int i = 0; while (a[i]) i++; return i; }
void parity(int n, float *a) { for (int i = 0; i < n; i++) a[2 * i] = a[4 * i + 1]; }
void flat(int h, int w, int ld, float *a) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) a[y * ld + x] += 1;
}
struct vector { int n; float *data; };
void member(struct vector *v) { for (int i = 1; i < v->n; i++) v->data[i] = v->data[i - 1]; }
void fresh(int n, int *restrict a) {
  for (int i = 0; i < n; i++) { int t[2]; t[i & 1] = i; a[i] = t[i & 1]; }
}
void span(int from, int to, int *a) { for (int i = from; i < to; i++) a[i] = 0; }
void ahead(int n, float *a) { for (int i = 0; i < n; i++) a[i] = a[i + 2]; }
void down(int n, float *a) { for (int i = n - 1; i > 0; i--) a[i] = a[i + 1]; }
void mirror(int n, float *a) { for (int i = 1; i < n; i++) a[n - i] = a[n - i + 1]; }
void relax(int n, double a[n][n]) {
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++) a[i][j] = a[i - 1][j] + a[i][j - 1];
}
void product(int n, double c[restrict n][n], const double a[n][n], const double b[n][n]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i][k] * b[k][j];
      c[i][j] = sum;
    }
}
void two(int n, int *restrict a, int *restrict b) { for (int i = 1; i < n; i++) { a[i] = b[i - 1]; b[i] = 1; } }
void slices(int n, int *restrict a, int *s) { for (int i = 0; i < n; i++) for (int k = s[i]; k < s[i + 1]; k++) a[k] = 0; }
void sweeps(int n, float a[n][n]) {
  for (int t = 0; t < 2; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) a[i][j] += 1;
}`;

let module: Awaited<ReturnType<typeof compileC>>;
let reports: ReturnType<typeof analyzeModule>[number]["loops"];
beforeAll(async () => {
  module = await compileC(SOURCE);
  reports = analyzeModule(module).flatMap(({ loops }) => loops);
});

const dependenceOf = (id) => reports.find((loop) => loop.id === id).dependences[0];
const run = (id, values) => explainLoop(module, id).run({ values });
const ends = ({ points }, { from, to }) => `${points[from].label} → ${points[to].label}`;
const arrowsOf = (space) => space.arrows.map((arrow) => `${arrow.kind} ${ends(space, arrow)}`);

test("points have the source's values and elements, and arrows join those that share one", () => {
  const space = run("stencil#2", { n: 3n });
  expect(
    space.points.map(({ label, touches }) => `${label}: ${touches.map(({ element }) => element)}`),
  ).toEqual([
    "i = 1, j = 0: a[0][1],a[1][0]",
    "i = 1, j = 1: a[0][2],a[1][1]",
    "i = 2, j = 0: a[1][1],a[2][0]",
    "i = 2, j = 1: a[1][2],a[2][1]",
  ]);
  expect(space.arrows).toMatchObject([{ from: 1, to: 2, kind: "flow", variable: "a", carrier: "stencil#1" }]);
  expect(space.caveats).toEqual([]);
  expect(run("stencil#1", { n: 1n }).points).toEqual([]);
});

test("a scalar passes along an inner loop, and on to the statement after it", () => {
  expect(arrowsOf(run("sums#1", { n: 2n }))).toEqual([
    "scalar i = 0, j = 0 → i = 0",
    "scalar i = 1, j = 0 → i = 1, j = 1",
    "scalar i = 1, j = 1 → i = 1",
  ]);
});

test("an array that is declared in the body is new in each iteration", () => {
  expect(run("fresh#1", { n: 5n })).toMatchObject({ points: { length: 5 }, arrows: [] });
});

test("a member that bounds the loop is a parameter", () => {
  expect(explainLoop(module, "member#1").parameters).toEqual([
    { name: "v->n", isBound: true, isSigned: true },
  ]);
  expect(arrowsOf(run("member#1", { "v->n": 3n }))).toEqual(["flow i = 1 → i = 2"]);
});

test("the sample input makes the loop run", () => {
  const explanation = explainLoop(module, "span#1");
  expect(explanation.run(explanation.sampleInput()).points.length).toBeGreaterThanOrEqual(6);
});

test("a long loop is clipped, yet reaches its witness", () => {
  const space = explainLoop(module, "far#1").run({ values: {} }, dependenceOf("far#1"));
  expect(space.points.length).toBeLessThan(30);
  expect(space.caveats).toEqual(["clipped"]);
  expect(ends(space, space.witness)).toBe("i = 0 → i = 500");
});

test("pointers are separate until the input places them", () => {
  const [explanation, dependence] = [explainLoop(module, "copy#1"), dependenceOf("copy#1")];
  const input = explanation.sampleInput(dependence);
  expect(explanation.run(input, dependence)).toMatchObject({
    arrows: { length: 5 },
    witness: { from: 0, to: 1 },
  });
  expect(explanation.run({ values: input.values }, dependence)).toMatchObject({ arrows: [], witness: null });
});

test("what data decides is marked, and never guessed", () => {
  const scatter = run("scatter#1", { n: 3n });
  expect(scatter).toMatchObject({ arrows: [], caveats: ["data-address"] });
  expect(scatter.points[1].touches.at(-1)).toMatchObject({ element: "a[?]", subscripts: null });
  expect(run("guarded#1", { n: 3n })).toMatchObject({
    arrows: [{ isUncertain: true }],
    caveats: ["data-branch"],
  });
  const search = run("search#1", {});
  expect(search.caveats).toContain("data-exit");
  expect(search.points.slice(0, 3).map(({ isUncertain }) => isUncertain)).toEqual([true, true, true]);
  expect(explainLoop(module, "slices#1").loops.map(({ isCounted }) => isCounted)).toEqual([false, true]);
});

test.each([
  [["interchange(stencil#1,stencil#2)"], "illegal", [0, 2, 1, 3], [0]],
  [["reverse(stencil#2)"], "legal", [1, 0, 3, 2], []],
  [["reverse(stencil#1)"], "illegal", [2, 3, 0, 1], [0]],
  [["skew(stencil#1,stencil#2,1)", "interchange(stencil#1,stencil#2)"], "legal", [0, 1, 2, 3], []],
])("%s is %s", (steps, answer, order, reversed) => {
  const explanation = explainLoop(module, "stencil#1");
  const input = { values: { n: 3n } };
  const { legality, reorder } = explanation.transform(steps);
  expect(legality.legality).toBe(answer);
  expect(reorder(explanation.run(input), input)).toMatchObject({ order, reversed });
});

test("transforming inner loops leaves the outer loop's order alone", () => {
  const explanation = explainLoop(module, "sweeps#2");
  const input = { values: { n: 2n } };
  const { order, reversed, coordinates } = explanation
    .transform(["interchange(sweeps#2,sweeps#3)"])
    .reorder(explanation.run(input), input);
  expect({ order, reversed }).toEqual({ order: [0, 2, 1, 3, 4, 6, 5, 7], reversed: [] });
  expect(coordinates[5]).toEqual([1n, 1n, 0n]);
});

/** The points in their new order, and how many arrows are reversed. */
function reordered(id, steps, n) {
  const explanation = explainLoop(module, id);
  const { legality, reorder } = explanation.transform(explanation.fit(steps));
  const space = explanation.run({ values: { n } });
  const { order, reversed, isSplit } = reorder(space, { values: { n } });
  const points = order.map((at) => space.points[at].coordinates.join("")).join(" ");
  return { legality: legality.legality, points, reversed: reversed.length, isSplit };
}

// Three digits are i, j and k of the sum, and two are i and j of the store.
test.each([
  ["interchange(product#1,product#2)", "legal", "000 001 00 100 101 10 010 011 01 110 111 11"],
  ["skew(product#1,product#2,1)", "legal", "000 001 00 010 011 01 100 101 10 110 111 11"],
  ["interchange(product#2,product#3)", "conditional", "000 010 001 011 00 01 100 110 101 111 10 11"],
  ["interchange(product#1,product#3)", "conditional", "000 100 010 110 001 101 011 111 00 01 10 11"],
])("under %s, a product's store follows its sum", (step, legality, points) => {
  expect(reordered("product#1", [step], 2n)).toEqual({ legality, points, reversed: 0, isSplit: false });
});

test("a loop that holds more than its inner loop is distributed first, and its part is named from then on", () => {
  const steps = ["tile(product#2,product#3,4)", "reverse(product#2)"];
  expect(explainLoop(module, "product#1").fit(steps)).toEqual([
    "distribute(product#2)",
    "tile(product#2.2,product#3,4)",
    "reverse(product#2.2)",
  ]);
});

test("two statements on one line have each their own time", () => {
  expect(reordered("two#1", ["distribute(two#1)"], 4n)).toMatchObject({
    legality: "illegal",
    reversed: 2,
    isSplit: true,
  });
});

test.each([
  ["down#1", "i = 2 → i = 1", "a[2]"],
  ["mirror#1", "i = 1 → i = 2", "a[2]"],
])(
  "the witness that is drawn for %s has the values and the element of the one that is told",
  (id, iterations, element) => {
    const [explanation, dependence] = [explainLoop(module, id), dependenceOf(id)];
    const { sourceIteration, sinkIteration } = dependence.witness;
    expect([`${sourceIteration} → ${sinkIteration}`, dependence.witness.element]).toEqual([
      iterations,
      element,
    ]);
    const space = explanation.run(explanation.sampleInput(dependence), dependence);
    expect(ends(space, space.witness)).toBe(iterations);
    expect(space.points[space.witness.from].touches.at(-1).element).toBe(element);
  },
);

test("the working starts from the access that runs first, so its distance is the verdict's", () => {
  const explanation = explainLoop(module, "ahead#1");
  expect(dependenceOf("ahead#1").vectors).toEqual([["2"]]);
  for (const working of [explanation.working(0), explanation.working(0, dependenceOf("ahead#1"))])
    expect(working).toMatchObject({
      addresses: [{ access: { text: "a[i + 2]" } }, { access: { text: "a[i]" } }],
      steps: [{ explanation: expect.stringContaining("i′ - i = 2") }],
      vectors: [["2"]],
    });
});

test("the working of an inner loop says which loops stand still", () => {
  expect(explainLoop(module, "stencil#2").working(0)).toMatchObject({
    within: ["i"],
    outcome: "independent",
  });
  expect(explainLoop(module, "stencil#1").working(0).within).toEqual([]);
});

test("the model has a piece for each distance, counted in iterations", () => {
  const pieces = (id) =>
    explainLoop(module, id)
      .model()
      .dependences.map(({ piece, distance }) => `${piece.replace(/S\d+| :.*/g, "")} by ${distance}`);
  expect(pieces("relax#1")).toEqual(["[i, j] -> [i, j + 1] by 0,1", "[i, j] -> [i + 1, j] by 1,0"]);
  expect(pieces("down#1")).toEqual(["[i] -> [i - 1] by 1"]);
  expect(explainLoop(module, "scatter#1").model()).toMatchObject({ kind: "rejected" });
});

test.each([
  [["interchange(relax#1,relax#2)"], [], ["[i, j] -> [j, i]"]],
  [["skew(relax#1,relax#2,1)", "interchange(relax#1,relax#2)"], [], ["[i, j] -> [i + j, i]"]],
  [["tile(relax#1,relax#2,4)"], [], ["[i, j] -> [floor((i - 1)/4), floor((j - 1)/4), i, j]"]],
  [["reverse(relax#2)"], ["i"], ["[j] -> [-j]"]],
])("the schedule after %s is in the source's variables", (steps, within, times) => {
  const schedule = explainLoop(module, "relax#1").transform(steps).schedule();
  expect({ ...schedule, times: schedule.times.map((time) => time.replace(/S\d+/, "")) }).toEqual({
    within,
    times,
  });
});

test("the working gives recurrences, the shape and each test's numbers, in the source's names", () => {
  const explanation = explainLoop(module, "stencil#1");
  expect(explanation.pairs.map((pair) => isPairOf(pair, dependenceOf("stencil#1")))).toEqual([true, false]);
  expect(explanation.working(0)).toMatchObject({
    addresses: [
      {
        recurrence: "{{8·n,+,8·n}<i>,+,8}<j>",
        shape: { sizes: ["n"], subscripts: ["i", "j"], isInBounds: true },
      },
      { shape: { subscripts: ["i - 1", "j + 1"] } },
    ],
    counters: ["i = #i + 1"],
    steps: [{ test: "strong SIV" }, { explanation: expect.stringContaining("j′ - j = -1") }],
    outcome: "dependent",
    vectors: [["1", "-1"]],
  });
});

test.each([
  ["parity#1", { decidedBy: "exact SIV", outcome: "independent" }],
  ["copy#1", { decidedBy: "alias", outcome: "possible" }],
  ["scatter#1", { decidedBy: "exact", outcome: "possible" }],
  ["flat#1", { outcome: "dependent", addresses: [{ shape: { sizes: ["ld"], isInBounds: false } }, {}] }],
])("the working of %s says what decided", (id, expected) => {
  expect(explainLoop(module, id).working(0)).toMatchObject(expected);
});

test("a loop that doesn't exist is an input error", () => {
  expect(() => explainLoop(module, "stencil#3")).toThrow("there is no loop stencil#3");
});

test("a header's line is the IR's, even where the report gives the source's", () => {
  const text = `define void @f() !dbg !1 {
entry:
  br label %again
again:
  br label %again, !dbg !3
}
!0 = !DIFile(filename: "f.c", directory: "")
!1 = distinct !DISubprogram(name: "f", file: !0, line: 70)
!3 = !DILocation(line: 71, column: 3, scope: !1)`;
  expect(headerLines(readModule(text)).get("f#1")).toBe(4);
});
