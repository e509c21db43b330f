import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const COPY = "for (int i = 0; i < n; i++) p[i] = q[i] + 1;";
const PARAMETERS = "int n, int c, float *a, float *b, float *q, int *at";

// In each, what `p` was computed from has no name at the loop.
const rows = [
  ["chosen_on_data", `float *p = *q > 0 ? a : b; a = b = 0; ${COPY}`, "conditional"],
  ["moved_by_data", `float *p = a + (at[0]++ & 3); a = 0; ${COPY}`, "conditional"],
  [
    "walking",
    "float *p = *q > 0 ? a : b; a = b = 0; for (int i = 0; i < n; i++) *p++ = *q++;",
    "conditional",
  ],
  ["known_to_overlap", `float *p = q + 1; ${COPY}`, "carried"],
  ["two_of_one_choice", `float *p = *q > 0 ? a : b; a = b = 0; q = p + 1; ${COPY}`, "carried"],
];

const module = await compileC(
  rows.map(([name, body]) => `void ${name}(${PARAMETERS}) { ${body} }`).join("\n"),
  {
    flags: ["--target=x86_64-linux-gnu"],
  },
);

test.each(rows)("%s", (name, _body, verdict) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops[0].verdict).toBe(verdict);
  const [{ faults, checks }] = auditFunction(module.symbol(name), loops).loops;
  expect(faults).toEqual([]);
  if (verdict === "conditional") expect(checks.held).toBeGreaterThan(0);
});

test("the two objects that one pointer may point to are not said to overlap", async () => {
  const chosen = await compileC(`void g(void); void f(int n, int c, float *a, float *b) {
    float *p = c ? a : b; for (int i = 0; i < n; i++) { p[i] += 1; g(); } }`);
  expect(analyzeModule(chosen)[0].loops[0].reasons).toMatchObject([{ kind: "call" }]);
});
