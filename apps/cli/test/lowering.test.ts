import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { lowering } from "../build/lower/options.mjs";
import { project } from "./harness";

async function bundled(body, options) {
  const folder = project({ "main.ts": `export const result = (() => { ${body} })();` });
  const entryPoints = [join(folder, "main.ts")];
  const common = { entryPoints, bundle: true, write: false, globalName: "main", logLevel: "silent" };
  return (await build({ ...common, ...options })).outputFiles[0].text;
}

const run = (code) => new Function(`"use strict"; ${code}; return main.result;`)();

const counting = "let made = 0; function* naturals() { for (;;) yield made++; }";

test.each([
  [
    "loops over what grows meanwhile",
    "const a = [1, undefined], s = new Set([1]), seen = []; for (const x of a) if (seen.push(x) < 4) a.push(7); for (const x of s) if (x < 4) s.add(x + 1); return [seen, s];",
  ],
  [
    "loops over strings, maps and typed arrays",
    "const seen = []; for (const c of 'a😀') seen.push(c); for (const [k, [v]] of new Map([[1, [2]]])) seen.push(k, v); for (let x of Int8Array.of(3)) seen.push(++x); return seen;",
  ],
  [
    "labels, and closures over the variable",
    "const fs = []; outer: for (const x of [1, 2, 3]) for (const y of (0, [1, 2])) { if (y > x) continue outer; if (x > 2) break outer; fs.push(() => 10 * x + y); } return fs.map((f) => f());",
  ],
  [
    "tuples",
    `${counting} const [a, , b] = naturals(), [c = 5, d] = [], [e, ...f] = 'xyz'; return [a, b, c, d, e, f, made];`,
  ],
  [
    "tuples as parameters",
    "return [[1, 2], new Set([3])].map(([a, b = a], k) => ({ a, b, k, inner: [[4]].map(([c]) => { return a + c; }) }));",
  ],
  ["spread arrays", "let n = 0; return [...'ab', n++, ...new Set([n++]), [n++], ...[[5], , 6]];"],
  [
    "spread objects",
    "const a = { x: 1, y: 2 }; return Object.entries({ y: 0, ...a, z: a.x++, ...null, ...(false && a), ...{ ['__proto__']: 'kept' }, w: 1 });",
  ],
  [
    "flatMap",
    "const none = undefined; return [[1, , undefined].flatMap((x, k) => (k ? x : [x, , [k], undefined])), none?.a.flatMap(String)];",
  ],
  [
    "private names",
    "class A { #x = 1; #y; static #n = 3; #twice() { return 2 * this.#x; } get #z() { return A.#n; } a(o) { return [this.#twice(), this.#y, this.#z, o?.#x, #x in this, #x in {}]; } } class B extends A { #x = 5; b = () => this.#x; } return [new B().a(), new B().b()];",
  ],
  [
    "fields",
    "class A { a; b; c = 1; constructor(readonly d) { this.b = this.c + d; } } return Object.entries(new A(2)).sort();",
  ],
])("lowering keeps the meaning of %s", async (_, body) => {
  const [plain, lowered] = [await bundled(body, {}), await bundled(body, lowering)];
  expect(lowered).not.toBe(plain);
  expect(run(lowered)).toStrictEqual(run(plain));
});

test("a generator that must be closed is refused", async () => {
  const body = "function* lines() { try { yield 1; } finally { close(); } } return lines;";
  await expect(bundled(body, lowering)).rejects.toThrow("finally");
});
