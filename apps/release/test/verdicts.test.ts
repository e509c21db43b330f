import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "../src/examples";
import { pages, textOf } from "./pages";
import { scratchClone, shell } from "./shell";

const CLAIM = /\/\/ → (\w+)/;

const withClaims = pages
  .map((page) => [page, codeBlocks(textOf(page), "c").filter((code) => CLAIM.test(code))])
  .filter(([, blocks]) => blocks.length > 0);

test.each(withClaims)("the loops in %s get the verdicts that their comments give", (_page, blocks) => {
  const folder = scratchClone();
  const lines = blocks.join("").split("\n");
  writeFileSync(join(folder, "page.c"), lines.join("\n"));
  const { functions, errors } = JSON.parse(
    shell("loopscope analyze page.c --output-format json", folder).stdout,
  );
  expect(errors).toEqual([]);
  const verdictOn = (line) =>
    functions.flatMap(({ loops }) => loops).find((loop) => loop.line === line)?.verdict;
  const claims = lines.flatMap((text, at) => (CLAIM.test(text) ? { text, line: at + 1 } : []));
  expect(claims.filter(({ text, line }) => verdictOn(line) !== CLAIM.exec(text)[1])).toEqual([]);
});
