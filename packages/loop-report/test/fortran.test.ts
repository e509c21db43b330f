// Each loop in fortran/ has a comment with what the standard says of it:
//   => parallel | carried | conditional    its verdict
//   => not parallel                        anything else
//   => neither                             it is not conditional either
//   => conditional: A, B                   its requirements, sorted
//   => carried: A -> B                     one of its dependences
//   => names: A                            it is parallel or conditional, and gives each iteration its own A
//   => accounts for: A                     the same of A or a part of it, or else it is neither
//   ; private: A, B                        its private scalars, sorted
// A line without such a comment has no loop.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findFlang } from "@x/flang/node";
import { readModule } from "@x/llvm";
import { hasFlang, tryFortranNests } from "@x/testing";
import { describe, expect, test } from "vitest";
import { analyzeModule } from "../src";

const folder = join(import.meta.dirname, "fortran");

function written(each) {
  if (each.kind === "private") return `private ${each.variable}${each.last ? " last" : ""}`;
  return each.fact ?? each.expression ?? `${each.operator} ${each.variable}`;
}

/** What a loop's result says, in the form of its comment. */
function answerTo(comment, loop) {
  const [claim, privates] = comment.split("; private: ");
  const [word, detail] = claim.split(": ");
  const isFree = loop.verdict === "parallel" || loop.verdict === "conditional";
  const requires = loop.requires.map(written).sort().join(", ");
  const pairs = loop.dependences.map(({ source, sink }) => `${source.text} -> ${sink.text}`);
  const own = [
    ...loop.private,
    ...loop.requires.flatMap((each) => (each.kind === "private" ? each.variable : [])),
  ];
  const holds = {
    "not parallel": loop.verdict !== "parallel",
    neither: !isFree,
    "accounts for": !isFree || own.some((name) => /^\w+/.exec(name)[0] === detail),
    names: isFree && own.includes(detail),
    parallel: loop.verdict === word,
    carried: loop.verdict === word && (detail === undefined || pairs.includes(detail)),
    conditional: loop.verdict === word && (detail === undefined || detail === requires),
  }[word];
  const reasons = loop.reasons.map(({ message }) => message);
  const said = holds
    ? claim
    : `${loop.verdict}: ${requires || [...reasons, ...pairs].slice(0, 2).join(", ")}`;
  return privates === undefined ? said : `${said}; private: ${loop.private.toSorted().join(", ") || "none"}`;
}

describe.skipIf(!hasFlang())("Fortran", () => {
  // `npm run fuzz:fortran` does the same for as many seeds as you like.
  test("verdicts on random nests agree with enumeration", { timeout: 120_000 }, async () => {
    const tally = await tryFortranNests(20, 60, analyzeModule);
    expect(tally.wrong).toEqual([]);
    expect(Math.min(tally.parallel, tally.conditional, tally.carried)).toBeGreaterThan(15);
    expect(tally.agreed / tally.loops).toBeGreaterThan(0.92);
  });
  test.each(readdirSync(folder))("%s", { timeout: 120_000 }, async (name) => {
    const file = join(folder, name);
    const { ir } = await findFlang().compile({ file });
    const comments = new Map(
      readFileSync(file, "utf8")
        .split("\n")
        .flatMap((text, index) => (text.includes("! => ") ? [[index + 1, text.split("! => ")[1]]] : [])),
    );
    const loops = analyzeModule(readModule(ir)).flatMap((fn) => fn.loops);
    const answers = new Set(
      loops.map((loop) => `${loop.line} ${answerTo(comments.get(loop.line) ?? "", loop)}`),
    );
    expect([...answers].sort()).toEqual([...comments].map(([line, comment]) => `${line} ${comment}`).sort());
  });
});
