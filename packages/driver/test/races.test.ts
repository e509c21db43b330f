import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check, checkFile, folder, withFixes, wrongStatuses } from "./race-cases";

test.each(readdirSync(folder).filter((name) => /^(safe|wrong)_/.test(name)))(
  "%s",
  { timeout: 300_000 },
  async (name) => {
    const { regions, functions } = await checkFile(name);
    const directives = functions.flatMap(({ loops }) => loops.flatMap(({ directive }) => directive ?? []));
    const statuses = new Set([...regions, ...directives].map(({ status }) => status));
    expect(directives.length).toBeGreaterThan(0);
    expect([...statuses]).toEqual([name.startsWith("safe") ? "safe" : "race"]);
  },
);

test.each([
  ["constructs.c", 120],
  ["idioms.c", 35],
  ["traps.c", 30],
  ["data.c", 30],
  ["parts.c", 60],
  ["classes.cpp", 8],
])("each function of %s has the status in its name", { timeout: 300_000 }, async (name, count) => {
  const { regions } = await checkFile(name);
  expect(wrongStatuses(regions)).toEqual([]);
  expect(new Set(regions.map((region) => region.function)).size).toBeGreaterThanOrEqual(count);
});

describe("a fix", () => {
  const loop = (clauses, body, after = "0") =>
    `#pragma omp parallel for${clauses}\nfor (int i = 0; i < n; i++) {\n${body}\n}\nreturn ${after};`;
  const region = (body) => `#pragma omp parallel\n{\n${body}\n}\nreturn 0;`;
  const CASES = [
    ["add private(t)", loop("", "t = a[i]; a[i] = t * t;")],
    [
      "use private(t) in place of its shared clause",
      loop(" shared(a, t) \\\n shared(n) // why", "t = a[i]; a[i] = t;"),
    ],
    ["add lastprivate(t)", loop("", "t = a[i];", "t")],
    ["add reduction(+:t)", loop("", "t += a[i];", "t")],
    ["use reduction(+:t) in place of its reduction clause", loop(" reduction(*:t)", "t += a[i];", "t")],
    ["use firstprivate(t) in place of its private clause", loop(" private(t)", "a[i] = t;")],
    ["add linear(k:2)", loop("", "a[k] = 0; k += 2;")],
    ["make the update `omp atomic`", loop("", "a[i % 4] += 1;")],
    [
      "remove `nowait`",
      region("#pragma omp for nowait\nfor (int i = 0; i < n; i++) a[i] = 0;\n#pragma omp single\nt = a[0];"),
    ],
    [
      "put `omp barrier` before",
      region("#pragma omp master\n{ t = 1; }\n#pragma omp for\nfor (int i = 0; i < n; i++) a[i] = t;"),
    ],
    ["put `omp taskwait` before", region("#pragma omp single\n{\n#pragma omp task\nt = 1;\na[0] = t;\n}")],
  ];
  const text = CASES.map(
    ([, body], at) => `double f${at}(int n, double *restrict a) {\ndouble t = 1; int k = 0;\n${body}\n}\n`,
  ).join("");

  test("is named in the message, and its edits make the region safe", { timeout: 60_000 }, async () => {
    const { regions } = await check("fixes.c", text);
    expect(
      regions.map(({ findings }, at) => findings[0].message.includes(CASES[at][0]) || findings[0].message),
    ).toEqual(CASES.map(() => true));
    const fixed = await check("fixes.c", withFixes(text, regions));
    expect(fixed.regions.map(({ status }) => status)).toEqual(CASES.map(() => "safe"));
  });
});

test("a finding has the user's columns, whatever macros and blanks come before", async () => {
  const line = "  for (int i = 1;  i < LIMIT; i++)   /* é */ a[i] = TWO * a[i - 1];";
  const text = `#define LIMIT (50 + 50)\r\n#define TWO (1 + 1)\r\nvoid f(int *a) {\r\n#pragma omp parallel for\r\n${line}\r\n}\r\n`;
  const [{ findings }] = (await check("columns.c", text)).regions;
  const columnOf = (part) => Buffer.from(line).indexOf(part) + 1;
  expect(findings[0].accesses).toEqual([
    { line: 5, column: columnOf("= TWO"), kind: "write", text: "a[i]", by: "iteration i = 50" },
    { line: 5, column: columnOf("a[i - 1]"), kind: "read", text: "a[i - 1]", by: "iteration i = 51" },
  ]);
});

test("callers settle what a function leaves open, once they are all known", async () => {
  const text = (offset) => `double v[200];
    void copy(int n, double *to, double *from) {
      #pragma omp parallel for
      for (int i = 0; i < n; i++) to[i] = from[i];
    }
    int main(void) { copy(100, v + ${offset}, v); }`;
  const statusOf = async (offset, wholeProgram) =>
    (await check("callers.c", text(offset), { wholeProgram })).regions[0].status;
  expect([await statusOf(100, true), await statusOf(99, true)]).toEqual(["safe", "race"]);
  expect(await statusOf(100, false)).toMatch(/^un/);
});

test("an atomic that nothing in the whole program reaches has nothing to race with", async () => {
  const text = "void post(int *s) {\n#pragma omp atomic\n++*s;\n}\nint main(void) {}";
  const statusOf = async (wholeProgram) =>
    (await check("unused.c", text, { wholeProgram })).regions[0].status;
  expect([await statusOf(true), await statusOf(false)]).toEqual(["safe", "unknown"]);
});

test("slowness is a note, and a clause that doesn't compile is unknown", async () => {
  const slow =
    "int rand(void);\nvoid f(int n, int *restrict a) {\n#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] = rand();\n}";
  expect((await check("slow.c", slow)).regions).toMatchObject([
    { status: "safe", findings: [{ kind: "performance" }] },
  ]);
  const [slots] = (await checkFile("safe_thread_slots.c")).regions;
  expect(slots.findings[0].message).toMatch(/false sharing/);
  const [broken] = (await check("broken.c", slow.replace("for\n", "for private(nobody)\n"))).regions;
  expect(broken).toMatchObject({
    status: "unknown",
    findings: [{ message: expect.stringContaining("nobody") }],
  });
});
