import { expect, test } from "vitest";
import { isolatingFailures } from "../src/jobs/functions";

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
