import { expect, test } from "vitest";
import { isolatingFailures } from "../src/analyze/functions";
import { Share } from "../src/analyze/share";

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
  expect(fast.takesNext()).toBe(true);
  expect([slow.takesNext(), slow.takesNext()]).toEqual([false, true]);
  expect(module.slice(1).map(() => fast.takesNext())).toEqual([false, true, true]);
  expect(module.slice(2).map(() => slow.takesNext())).toEqual([false, false]);
});
