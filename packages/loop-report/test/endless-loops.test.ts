import { auditFunction, compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const STRIDED = "for (int j = 0; j < n; j++) a[j * s + n] = j;";

// With s = 0 the outer loop never ends. That is undefined only if it does nothing that can be seen.
const rows = [
  ["quiet", "int n, int s", `for (int i = 0; i < n; i += s) { ${STRIDED} }`, "parallel"],
  ["calling", "int n, int s", `for (int i = 0; i < n; i += s) { show(); ${STRIDED} }`, "conditional"],
  ["signalling", "int n, int s", `for (int i = 0; i < n; i += s) { flag = 1; ${STRIDED} }`, "conditional"],
  // A counter that wraps takes a value twice only in a loop that never ends.
  ["by_three", "unsigned n", "for (unsigned k = 0; k <= n; k += 3) a[k] = 0;", "parallel"],
  ["byte_by_three", "unsigned char n", "for (unsigned char k = 0; k <= n; k += 3) a[k] = 0;", "parallel"],
  ["halved", "unsigned char n", "for (unsigned char k = 0; k <= n; k += 3) a[k / 4] = k;", "carried"],
  [
    "until_zero",
    "unsigned char n",
    "for (unsigned char k = 0; k <= n; k += 2) if (a[k]-- == 0) break;",
    "carried",
  ],
];

const module = await compileC(
  [
    "void show(void); volatile int flag;",
    ...rows.map(([name, parameters, body]) => `void ${name}(${parameters}, int *restrict a) { ${body} }`),
  ].join("\n"),
  { flags: ["--target=x86_64-linux-gnu"] },
);

test.each(rows)("the last loop of %s", (name, _parameters, _body, verdict) => {
  const [{ loops }] = analyzeModule(module, { only: (fn) => fn.name === name });
  expect(loops.at(-1).verdict).toBe(verdict);
  expect(auditFunction(module.symbol(name), loops).loops.flatMap(({ faults }) => faults)).toEqual([]);
});
