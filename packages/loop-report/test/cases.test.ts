import { readdirSync, readFileSync } from "node:fs";
import { findSystemCompiler } from "@x/clang/node";
import { auditFunction, compileC } from "@x/testing";
import { describe, expect, test } from "vitest";
import { analyzeModule } from "../src";

// Each case is one function, named as its file. `// expect: parallel` holds for every defined input, and
// `// expect: carried` means that some defined input makes two iterations depend on each other.

const folder = new URL("cases/", import.meta.url);
const sources = Object.fromEntries(
  readdirSync(folder).map((file) => [file.replace(".c", ""), readFileSync(new URL(file, folder), "utf8")]),
);

/** The two halves of a pair share names of types and helpers, so each half is a translation unit. */
async function analyze(texts, options = {}) {
  const results = new Map();
  for (const half of ["_a", "_b"]) {
    const names = Object.keys(texts).filter((name) => name.endsWith(half));
    const module = await compileC(
      Object.fromEntries(names.map((name) => [`${name}.c`, texts[name]])),
      options,
    );
    for (const { name, loops } of analyzeModule(module, { only: (fn) => names.includes(fn.name) })) {
      results.set(name, { fn: module.symbol(name), loops });
    }
  }
  return results;
}

const reports = await analyze(sources);

const cases = Object.entries(sources).flatMap(([name, source]) => {
  const { fn, loops } = reports.get(name);
  // Only `column_scan` has long constant bounds, and it has no inputs to vary.
  const audit = auditFunction(fn, loops, { inputs: 40, steps: 60_000 });
  return source.split("\n").flatMap((text, index) => {
    const label = /expect: (\w+)/.exec(text)?.[1];
    const line = index + 1;
    return label ? [{ name, line, label, ...audit.loops.find(({ claim }) => claim.line === line) }] : [];
  });
});

const hasCheck = ({ claim }) => claim.requires.some(({ kind }) => kind === "check");

test.each(cases)("$name:$line is $label", (loop) => {
  expect(loop.faults).toEqual([]);
  expect(loop.witnesses.undefined).toBe(0);
  expect(loop.runs).toBeGreaterThan(0);
  if (loop.label === "carried") expect(loop.claim.verdict).not.toBe("parallel");
  else expect([loop.claim.verdict === "carried", loop.conflict]).toEqual([false, undefined]);
  if (hasCheck(loop)) expect(loop.checks.heldWhenOrdinary).toBe(true);
});

const missed = (label, isGood) =>
  cases.filter((loop) => loop.label === label && !isGood(loop)).map(({ name }) => name);

test("at least 35 of the 38 parallel loops are proved", () => {
  expect(cases.filter(({ label }) => label === "parallel")).toHaveLength(38);
  const names = missed("parallel", ({ claim }) => claim.verdict === "parallel");
  expect(names.length, names.join(" ")).toBeLessThanOrEqual(3);
});

test("at least 26 of the 30 carried loops have a witness that replays, or name their scalar", () => {
  expect(cases.filter(({ label }) => label === "carried")).toHaveLength(30);
  const namesScalar = ({ dependences }) => dependences.some(({ kind, array }) => kind === "scalar" && array);
  const names = missed("carried", ({ claim, witnesses }) => witnesses.confirmed > 0 || namesScalar(claim));
  expect(names.length, names.join(" ")).toBeLessThanOrEqual(4);
});

test("checks were evaluated on inputs that pass them and on inputs that fail them", () => {
  const checked = cases.filter(hasCheck);
  expect(checked.filter(({ checks }) => checks.held > 0 && checks.failed > 0).length).toBeGreaterThanOrEqual(
    4,
  );
});

/** Pairs that have one array, which is their last parameter. */
const PAIRS = [
  "broadcast_head",
  "column_walk",
  "diagonals",
  "leading_dim",
  "low_bits",
  "past_row",
  "spread_out",
  "two_ends",
  "u32_stride",
  "zero_step",
];
const ARRAY = /([a-z][a-z ]*) \*(\w+)\) \{/;

function rewritten(rewrite) {
  const names = PAIRS.flatMap((pair) => [`${pair}_a`, `${pair}_b`]);
  return Object.fromEntries(
    names.map((name) => [name, rewrite(sources[name], name, ...ARRAY.exec(sources[name]).slice(1))]),
  );
}

function expectSameVerdicts(results) {
  const verdicts = (from) =>
    [...results.keys()].map((name) => [name, from.get(name).loops.map(({ verdict }) => verdict)]);
  expect(results.size).toBe(20);
  expect(verdicts(results)).toEqual(verdicts(reports));
}

describe("ten pairs keep their verdicts", () => {
  test("when helpers do their reading and writing", async () => {
    const texts = rewritten((source, name, type, array) => {
      const operator = /\] (\S?=) /.exec(source)[1];
      const body = source
        .replace(new RegExp(`\\b${array}\\[(.*?)\\] \\S?= (.*);`, "g"), `put_${name}(${array}, $1, $2);`)
        .replace(new RegExp(`\\b${array}\\[(.*?)\\]`, "g"), `get_${name}(${array}, $1)`);
      expect(body).not.toContain("[");
      return `static ${type} get_${name}(const ${type} *p, long at) { return p[at]; }
        static void put_${name}(${type} *p, long at, ${type} value) { p[at] ${operator} value; }\n${body}`;
    });
    expectSameVerdicts(await analyze(texts));
  });

  test("when the array is a std::span", async ({ skip }) => {
    const compiler = findSystemCompiler();
    const options = { compiler, language: "c++", flags: ["-std=c++20"] };
    const hasSpan =
      compiler &&
      (await compiler.compile({ file: "probe.cpp", text: "#include <span>", ...options }).catch(() => false));
    if (!hasSpan) skip("needs a system C++ compiler that has <span>");
    const texts = rewritten((source) => `#include <span>\n${source.replace(ARRAY, "std::span<$1> $2) {")}`);
    expectSameVerdicts(await analyze(texts, options));
  });
});
