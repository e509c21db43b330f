import { withPaths } from "@x/driver";
import { expect, test } from "vitest";
import { toJsonPieces } from "../src/output/terminal";
import released from "./released/report-0.1.json";
import { expectValid } from "./reports";

test.each([0, 1, 3])("the pieces of a report with %i functions make up its JSON", (length) => {
  const functions = Array.from({ length }, (_, at) => ({
    name: `f${at}\n    null`,
    loops: [{ line: at }, []],
  }));
  const report = { version: 1, functions, errors: [{ message: "    null" }] };
  expect([...toJsonPieces(report)].join("")).toBe(`${JSON.stringify(report, null, 2)}\n`);
});

test("paths are replaced once in each place, and the report is left as it was", () => {
  const place = { file: "a.c", line: 1 };
  const report = { places: [place, place], values: { file: "3" } };
  const moved = { file: "src/a.c", line: 1 };
  expect(withPaths(report, (file) => `src/${file}`)).toEqual({
    places: [moved, moved],
    values: { file: "3" },
  });
  expect(place.file).toBe("a.c");
});

test("a report that version 0.1 wrote is valid under today's schema", () => {
  expect(released.functions.length).toBeGreaterThan(0);
  expectValid(released);
});
