// Generated loops over a private array or a mapped section, against an enumeration of the elements that they touch.

import { Random } from "@x/testing";
import { expect, test } from "vitest";
import { check } from "./race-cases";

const CASES = 60;

/** A loop whose subscripts lie in 0 … 31, with the text of its subscript and their values in order. */
function sweep(random) {
  const [count, step] = [random.between(1, 8), random.pick([1, 1, 1, 2, -1])];
  const first = random.between(0, 3) + (step < 0 ? count : 0);
  const skipped = random.chance(0.2) ? random.between(0, count - 1) : -1;
  return {
    header: `for (int j = 0; j < ${count}; j++) ${skipped < 0 ? "" : `if (j != ${skipped}) `}`,
    subscript: `${first} + ${step} * j`,
    elements: Array.from({ length: count }, (_, j) => (j === skipped ? [] : first + step * j)).flat(),
  };
}

function privateArray(random) {
  const sweeps = Array.from({ length: random.between(2, 5) }, () => sweep(random));
  const set = new Set();
  let isWrong = false;
  const lines = sweeps.map(({ header, subscript, elements }, at) => {
    const reads = at === sweeps.length - 1 || (at > 0 && random.chance(0.1));
    for (const element of elements)
      if (reads) isWrong ||= !set.has(element);
      else set.add(element);
    return header + (reads ? `a[i] += t[${subscript}];` : `t[${subscript}] = i;`);
  });
  const loop = `for (int i = 0; i < n; i++) {\n${lines.join("\n")}\n}`;
  return { isWrong, body: `double t[32];\n#pragma omp parallel for private(t)\n${loop}` };
}

function mappedSection(random) {
  const [first, length] = [random.between(0, 2), random.between(3, 12)];
  const { header, subscript, elements } = sweep(random);
  return {
    isWrong: elements.some((element) => element < first || element >= first + length),
    body: `#pragma omp target teams distribute map(a[${first}:${length}])\n${header}a[${subscript}] += 1;`,
  };
}

test.each([privateArray, mappedSection])(
  "%o is safe just if no element is missing",
  { timeout: 60_000 },
  async (generate) => {
    const random = new Random(1);
    const cases = Array.from({ length: CASES }, () => generate(random));
    const text = cases.map(({ body }, at) => `void f${at}(int n, double *a) {\n${body}\n}\n`).join("");
    const { regions } = await check("parts.c", text);
    const having = (isWrong, status) =>
      cases.filter((each, at) => each.isWrong === isWrong && regions[at].status === status);
    expect([...having(true, "safe"), ...having(false, "race"), ...having(false, "unknown")]).toEqual([]);
    expect(having(false, "safe").length).toBeGreaterThan(CASES / 8);
    expect(having(true, "race").length).toBeGreaterThan(CASES / 4);
  },
);
