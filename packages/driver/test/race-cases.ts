import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { analyze, Driver } from "@x/driver/node";
import { afterAll, expect } from "vitest";

export const folder = fileURLToPath(new URL("races/", import.meta.url));
const driver = new Driver({ jobs: 1 });
afterAll(() => driver.close());

export async function check(name, text, settings = {}, others = {}) {
  const buffers = { [name]: text, ...others };
  const analysis = await analyze(await driver.open(Object.keys(buffers), { buffers }), {
    verdictsOnly: true,
    ...settings,
  });
  expect(analysis.errors).toEqual([]);
  return analysis;
}

export const checkFile = (name) => check(name, readFileSync(folder + name, "utf8"));

const WORST_FIRST = ["race", "unknown", "unproved", "safe"];

/** The functions whose worst region lacks the status in their names. */
export function wrongStatuses(regions) {
  return [...new Set(regions.map((region) => region.function))].flatMap((owner) => {
    const own = regions.filter((region) => region.function === owner);
    const status = WORST_FIRST.find((each) => own.some((region) => region.status === each));
    const wanted = /(unsafe|innocent|safe|race|unproved|open)_/.exec(owner)[1];
    const isRight =
      { open: status.startsWith("un"), unsafe: status !== "safe", innocent: status !== "race" }[wanted] ??
      status === wanted;
    return isRight ? [] : `${owner} is ${status}: ${own[0].findings[0]?.message}`;
  });
}

/** A text with the fix of each region's first finding. */
export function withFixes(text, regions) {
  const lines = text.split("\n");
  for (const { line, column, endColumn, text: put } of regions.flatMap(
    ({ findings }) => findings[0].fix.edits,
  ))
    lines[line - 1] = lines[line - 1].slice(0, column - 1) + put + lines[line - 1].slice(endColumn - 1);
  return lines.join("\n");
}
