import { expect, test } from "vitest";
import { isolatingFailures, Share } from "../src/analyze/functions";

const module = ["a", "b", "c", "d"].map((name) => ({ name, linkageName: name }));

test("a failure in one function loses neither the earlier nor the later ones", () => {
  const analyze = (only) =>
    module.flatMap((fn) => {
      if (!only(fn)) return [];
      if (fn.name === "b") throw new RangeError("too deep");
      return fn.name;
    });
  const failed = [];
  const results = isolatingFailures(
    analyze,
    ({ name }) => name !== "c",
    (_, { name }) => failed.push(name),
  );
  expect([results, failed]).toEqual([["a", "d"], ["b"]]);
});

test("each function goes to one share", () => {
  const next = new Int32Array(1);
  const [fast, slow] = [new Share(next), new Share(next)];
  expect(fast.takes(module[0])).toBe(true);
  expect([slow.takes(module[0]), slow.takes(module[1])]).toEqual([false, true]);
  expect(module.slice(1).map((fn) => fast.takes(fn))).toEqual([false, true, true]);
  expect(module.slice(2).map((fn) => slow.takes(fn))).toEqual([false, false]);
});
