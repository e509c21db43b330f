import { findSystemCompiler } from "@x/clang/node";
import { combineSummaries, ProgramKnowledge, summarizeModule } from "@x/program";
import { compileC } from "@x/testing";
import { describe, expect, test } from "vitest";
import { analyzeModule } from "../src";

/** The outer loop of each function of the first file, and what it requires. */
async function answersFor(sources, options = {}) {
  const modules = await Promise.all(sources.map((source) => compileC(source, options)));
  const summaries = modules.map((module) => summarizeModule(module));
  const [facts] = combineSummaries(summaries, { wholeProgram: options.wholeProgram ?? true });
  const reports = analyzeModule(modules[0], { program: new ProgramKnowledge(modules[0], facts) });
  const answerOf = ({ verdict, requires }) =>
    [verdict, ...requires.map((each) => each.fact ?? each.kind)].join(" ");
  return Object.fromEntries(
    reports.flatMap(({ name, loops }) => (loops[0] ? [[name, answerOf(loops[0])]] : [])),
  );
}

describe("calls into another file", async () => {
  const TYPES = `typedef unsigned long size_t; int rand_r(unsigned *);
    typedef struct { int rows, columns; double *v; } Matrix;
    typedef struct { size_t columns; double *v; } Wide;
    typedef struct { double x[4]; } Point;`;
  const HELPERS = {
    "int columns(Matrix *m)": "return m->columns;",
    "int shrink(Matrix *m)": "return m->columns--;",
    "double *row(Matrix *m, int i)": "return m->v + i * m->columns;",
    "double *close_row(Matrix *m, int i)": "return m->v + i;",
    "int place(int i, int j, int n)": "return i * n + j;",
    "void set(Wide *m, size_t i, size_t j)": "m->v[i * m->columns + j] = 1;",
    "void scale(double *p, size_t n)": "for (size_t j = 0; j < n; j++) p[j] *= 2;",
    "Point point(int i)": "Point p = {{i}}; return p;",
  };
  const eachCell = (bound, body) => `for (int j = 0; j < ${bound}; j++) ${body}`;
  const LOOPS = {
    a_bound_and_a_row: [eachCell("columns(m)", "row(m, i)[j] = 1;"), /^parallel/],
    rows_that_overlap: [eachCell("columns(m)", "close_row(m, i)[j] = 1;"), /^(carried|conditional)/],
    a_bound_that_changes: [eachCell("shrink(m)", "row(m, i)[j] = 1;"), /^(carried|unknown)/],
    an_index: [eachCell("n", "a[place(i, j, n)] = 1;"), /^parallel/],
    a_short_pitch: [eachCell("n", "a[place(i, j, n - 1)] = 1;"), /^carried/],
    a_wide_subscript: ["for (size_t j = 0; j < w->columns; j++) set(w, i, j);", /^parallel/],
    a_wide_section: ["scale(a + i * size, size);", /^parallel/],
    a_longer_section: ["scale(a + i * size, size + 1);", /^(carried|unknown)/],
    a_seed_for_each: ["unsigned seed = i; a[i] = rand_r(&seed);", /^parallel/],
    one_seed: ["static unsigned seed; a[i] = rand_r(&seed);", /^carried/],
    a_returned_struct: ["a[i] = point(i).x[i % 4];", /^parallel/],
  };
  const kernels = Object.entries(LOOPS).map(
    ([name, [body]]) =>
      `void ${name}(Matrix *restrict m, Wide *restrict w, double *a, int n, size_t size) { for (int i = 0; i < n; i++) { ${body} } }`,
  );
  const answers = await answersFor(
    [
      [TYPES, ...Object.keys(HELPERS).map((head) => `${head};`), ...kernels].join("\n"),
      [TYPES, ...Object.entries(HELPERS).map(([head, body]) => `${head} { ${body} }`)].join("\n"),
    ],
    { wholeProgram: false },
  );
  test.each(Object.keys(LOOPS))("%s", (name) => expect(answers[name]).toMatch(LOOPS[name][1]));
});

test("sums that rise as signed integers are not taken to rise as unsigned ones", async () => {
  const kernel = (name, type) =>
    `static void ${name}(${type} *t, int *a) { for (int i = 0; i < 7; i++) if (t[i] > t[7]) a[0] = i; }`;
  const answers = await answersFor([
    `${kernel("as_signed", "int")}\n${kernel("as_unsigned", "unsigned")}
    int main(int n, char **_) {
      int t[8], a[1], s = -3;
      for (int k = 0; k < 8; k++) { t[k] = s; if (n > k) s++; }
      as_signed(t, a); as_unsigned((unsigned *)t, a);
    }`,
  ]);
  expect(answers.as_signed).toBe("parallel");
  expect(answers.as_unsigned).not.toBe("parallel");
});

const compiler = findSystemCompiler();

test.skipIf(!compiler)(
  "a string, a map or a stream doesn't take the members beside it along when it escapes",
  async () => {
    const kernel = (name) =>
      `extern "C" void ${name}(Model &m, int n) { for (int i = 0; i < n; i++) m.y[i] = m.x[m.ids[i]]; }`;
    const answers = await answersFor(
      [
        `#include <fstream>
      #include <map>
      #include <string>
      #include <unordered_map>
      #include <vector>
      struct Model {
        std::string name; double *x; std::map<int, double *> named; double *y; std::unordered_map<int, int> places;
        int *ids; std::ofstream log;
        Model(int n) : name("m"), x(new double[n]), y(new double[n]), ids(new int[n]) {
          name += "odel"; places[n] = 1; log << name;
        }
      };
      void hide(void *);
      struct Indexed { std::map<int, int> first; double *x, *y; int *ids; } global;
      extern "C" void cast_away(int n) { for (int i = 0; i < n; i++) global.y[i] = global.x[global.ids[i]]; }
      ${["apart", "through_the_map", "hidden", "by_offset", "by_cast"].map(kernel).join("\n")}
      extern "C" void rows(std::vector<double *> &g, int n) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) g[i][j] = i;
      }
      int main(int n, char **) {
        Model a(n), b(n), c(n);
        a.named[1] = new double[n]; apart(a, n);
        b.named[1] = b.x; b.y = b.named.begin()->second; through_the_map(b, n);
        hide(&c); hidden(c, n);
        Model d(n), e(n);
        ((Model *)((char *)&d.named - __builtin_offsetof(Model, named)))->y = d.x; by_offset(d, n);
        ((Model *)&e.name)->y = e.x; by_cast(e, n);
        global.x = new double[n]; global.y = new double[n]; global.ids = new int[n]; hide(&global); cast_away(n);
      }`,
      ],
      { language: "c++", compiler },
    );
    expect(answers.apart).toBe("parallel");
    expect(answers.through_the_map).not.toBe("parallel");
    for (const name of ["hidden", "by_offset", "by_cast"])
      expect(answers[name]).toMatch(/^(conditional|unknown|carried)/);
    expect(answers.cast_away).toMatch(/^conditional/);
    expect(answers.rows).toBe("conditional rows(g)");
  },
);
