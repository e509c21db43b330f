import { InputError } from "@x/base";
import { analyzeFunction } from "@x/loop-analysis";
import { auditFunction, compileC } from "@x/testing";
import { describe, expect, test } from "vitest";
import { analyzeModule } from "../src";
import { Describer } from "../src/describer";
import { printSection } from "../src/names/sections";

const flags = ["--target=x86_64-linux-gnu"];
const PRELUDE = `struct edge { int from, to; }; struct node { struct node *next; int value; };
struct cell { int count; double *data; };`;
const PARAMETERS =
  `int n, int m, double *restrict v, const int *restrict ids, const int *restrict start, double **g, double **h,
  struct edge *restrict edges, struct node **nodes, struct cell *cells`.replace("\n", "");
const each = (body) => `for (int i = 0; i < n; i++) { ${body} }`;

/** A loop's body, its facts or else its verdict, and the elements that a run-time test of its last fact must read. */
const rows = Object.entries({
  scatter: ["v[ids[i]] = i;", ["unique(ids)"], "ids[0:n]"],
  scatter_of_triples: ["for (int c = 0; c < 3; c++) v[3 * ids[i] + c] = i;", ["unique(ids)"]],
  guarded_scatter: ["if (i % 3) v[ids[i]] = i;", ["unique(ids)"], null],
  member_scatter: ["v[edges[i].to] = i;", ["unique(edges[].to)"], "edges[0:n].to"],
  segments: [
    "for (int e = start[i]; e < start[i + 1]; e++) v[e] *= 2;",
    ["increasing(start)"],
    "start[0:n + 1]",
  ],
  permuted_segments: [
    "for (int e = start[i]; e < start[i + 1]; e++) v[ids[e]] = 0;",
    ["increasing(start)", "unique(ids)"],
  ],
  buckets: ["for (int s = 0; s < ids[i]; s++) v[8 * i + s] = 0;", ["range(ids, 0, 8)"], "ids[0:n]"],
  buckets_of_any_size: ["for (int s = 0; s < ids[i]; s++) v[m * i + s] = 0;", ["range(ids, 0, m)"]],
  buckets_of_triples: [
    "for (int s = 0; s < ids[i]; s++) for (int c = 0; c < 3; c++) v[3 * (8 * i + s) + c] = 0;",
    ["range(ids, 0, 8)"],
  ],
  buckets_in_groups: [
    "for (int b = 0; b < 2; b++) for (int s = 0; s < ids[2 * i + b]; s++) v[16 * i + 8 * b + s] = 0;",
    ["range(ids, 0, 8)"],
  ],
  one_slot_of_a_bucket: ["v[8 * i + ids[i]] = 0;", ["range(ids, 0, 7)"]],
  appends_to_a_segment: [
    "for (int j = 0, e = start[i]; j < m && e < start[i + 1]; j++) if (ids[j] > i) v[e++] = j;",
    ["increasing(start)"],
  ],
  appends_to_a_row: ["for (int j = 0, c = 0; j < m; j++) if (ids[j] > i) v[i * m + c++] = j;", "parallel"],
  appends_in_two_loops: [
    "int c = 0; for (int k = 0; k < n; k++) for (int j = 0; j < m; j++) if (ids[j] > k && c < 4) v[4 * i + c++] = j;",
    "parallel",
  ],
  appends_past_a_row: [
    "for (int j = 0, c = 0; j < m; j++) if (ids[j] > i) v[i * m + ++c] = v[i * m];",
    "unknown",
  ],
  appends_backwards: [
    "for (int j = 0, c = 0; j < m; j++) if (ids[j] > i && c < 4) v[4 * i + c--] = j;",
    "unknown",
  ],
  rows: ["for (int j = 0; j < m; j++) g[i][j] = 0;", ["rows(g)"]],
  rows_from_rows: ["for (int j = 0; j < m; j++) g[i][j] = h[i + 1][j];", ["rows(g)", "distinct(g, h)"]],
  rows_in_structs: ["for (int j = 0; j < m; j++) cells[i].data[j] = 0;", ["rows(cells)"]],
  first_row_by_arrow: ["cells[i].data[0] = cells->data[0] + 1;", "carried"],
  objects: ["nodes[i]->value = i;", ["rows(nodes)"]],
  overlapping_segments: ["for (int e = start[i]; e <= start[i + 1]; e++) v[e] = i;", "carried"],
  halved_index: ["v[ids[i] / 2] = i;", "carried"],
  neighbouring_index: ["v[ids[i]] = v[ids[i + 1]];", "carried"],
  neighbouring_rows: ["for (int j = 0; j < m; j++) g[i + 1][j] = g[i][j];", "carried"],
  links: ["nodes[i]->value = nodes[i]->next->value;", "carried"],
});
const module = await compileC(
  [PRELUDE, ...rows.map(([name, [body]]) => `void ${name}(${PARAMETERS}) { ${each(body)} }`)].join("\n"),
  { flags },
);

test.each(rows)("%s", (name, [, expected, scan]) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  const facts = loops[0].requires.flatMap(({ fact }) => fact ?? []);
  if (typeof expected === "string") expect(loops[0].verdict).toBe(expected);
  else expect(facts.toSorted()).toEqual(expected.toSorted());
  expect(auditFunction(module.symbol(name), loops).loops.flatMap(({ faults }) => faults)).toEqual([]);
  if (scan === undefined) return;
  const [{ context, requires }] = analyzeFunction(module.symbol(name)).loops;
  const section = requires.at(-1).scan;
  expect(
    section === undefined ? null : printSection(context.model, new Describer(context).atEntry, section),
  ).toBe(scan);
});

describe("granting", () => {
  const HEAD = "void f(int n, double *y, double *x, const int *restrict ids)";
  const SCATTER = "for (int i = 0; i < n; i++) y[ids[i]] = x[i];";
  const BUCKETS = "for (int i = 0; i < n; i++) for (int s = 0; s < ids[i]; s++) y[8 * i + s] = 0;";

  async function granted(source, options = {}) {
    const [{ loops }] = analyzeModule(await compileC(source, { flags }), {
      readSource: () => source,
      ...options,
    });
    return loops[0].requires.flatMap(({ fact, granted }) => (granted ? fact : []));
  }

  test.each([
    ["// loopscope: assume unique(ids)", ["unique(ids)"]],
    [
      "/* Loopscope:assume unique( ids ), distinct(x, y) */\r\n\r\n#pragma unroll",
      ["unique(ids)", "distinct(y, x)"],
    ],
    ["// loopscope: assume distinct(y, ids, x)\n// Its callers see to that.", ["distinct(y, x)"]],
    ["// loopscope: assume unique(x), distinct(y, ids)", []],
    ["// loopscope: assume unique(ids)\nn++;", []],
    ["// loopscope: assume unique(ids)\n*y = 0;", []],
    ['(void)"// loopscope: assume unique(ids)";', []],
  ])("above the loop: %j", async (comment, expected) => {
    expect((await granted(`${HEAD} {\n${comment}\n${SCATTER}\n}`)).sort()).toEqual(expected.sort());
  });

  test("above the function, and for the whole run", async () => {
    const source = `// loopscope: assume unique(ids)\nextern\n${HEAD} {\n${SCATTER}\n}`;
    expect(await granted(source)).toEqual(["unique(ids)"]);
    expect(await granted(source, { assume: ["distinct"] })).toHaveLength(2);
  });

  test.each([
    ["0, 8", 1],
    ["1, 5", 1],
    ["0, CAP", 1],
    ["0, 9", 0],
    ["-1, 8", 0],
    ["0, OTHER", 0],
  ])("range(ids, %s)", async (bounds, count) => {
    const source = `${HEAD} {\n// loopscope: assume range(ids, ${bounds})\n${BUCKETS}\n}`;
    expect(await granted(source, { constantAt: (name) => (name === "CAP" ? 8n : undefined) })).toHaveLength(
      count,
    );
  });

  test("a comment on unique makes atomic updates unnecessary", async () => {
    const loop = "for (int i = 0; i < n; i++) y[ids[i]] += 1;";
    expect(await granted(`${HEAD} {\n// loopscope: assume unique(ids)\n${loop}\n}`)).toEqual(["unique(ids)"]);
    expect(await granted(`${HEAD} {\n${loop}\n}`, { assume: ["unique"] })).toEqual([]);
  });

  test.each(["assume uniq(ids)", "assume unique(ids", "assume range(ids, 3)", "asume unique(ids)"])(
    "a malformed comment is an error on its line: %s",
    async (text) => {
      const failure = await granted(`${HEAD} {\n// loopscope: ${text}\n${SCATTER}\n}`).catch(
        (error) => error,
      );
      expect(failure).toBeInstanceOf(InputError);
      expect(failure.diagnostic.line).toBe(2);
    },
  );
});
