import { existsSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { instructionPairs, printDependences } from "@x/dependence/ir";
import type { Module } from "@x/ir";
import { instructionText, readModule } from "@x/llvm";
import { filesBelow, isInstalled, OPT, runPeer } from "../peers";
import { requireAll, type Suite } from "../suite";
import { type Answer, allows, isAsPrecise, readAnswers } from "./da/answers";
import { observeMeetings } from "./da/traces";

class Tally {
  pairs = 0;
  asPrecise = 0;
  morePrecise = 0;
  /** Pairs on which a run contradicts LLVM's answer. */
  refuted = 0;
  /** Pairs that met in some run, and those of them on which it contradicts our answer. */
  observed = 0;
  unsound = 0;
  crashes = 0;
}

function ourAnswers(module: Module): Answer[] {
  const text = module.functions.flatMap((fn) => [
    ...printDependences(fn, (instruction) => instructionText(module, instruction)),
  ]);
  return readAnswers(text.join(""));
}

function compare(file: string, module: Module, ours: readonly Answer[], tally: Tally): void {
  const theirs = readAnswers(runPeer(OPT, ["-disable-output", "-passes=print<da>", file]).stderr);
  if (theirs.length !== ours.length)
    throw new Error(`${OPT} lists ${theirs.length} pairs, and we list ${ours.length}`);
  const meetings = module.functions.flatMap((fn) => {
    const between = observeMeetings(fn);
    return [...instructionPairs(fn)].map(({ source, sink }) => between(source, sink));
  });
  ours.forEach((our, index) => {
    const their = theirs[index]!;
    const [againstUs, againstThem] = [our, their].map((answer) =>
      meetings[index]!.find(({ distances }) => !allows(answer, distances)),
    );
    const isMatched = isAsPrecise(our, their);
    tally.pairs++;
    if (meetings[index]!.length > 0) tally.observed++;
    if (isMatched) tally.asPrecise++;
    if (isMatched && !isAsPrecise(their, our)) tally.morePrecise++;
    if (againstUs) tally.unsound++;
    if (againstThem && their.assumes.length === 0) tally.refuted++;
    if (isMatched && !againstUs) return;
    console.log(`${basename(file)} ${our.function}: ${our.pair}\n  ours: ${our.text}; LLVM's: ${their.text}`);
    for (const assumption of their.assumes) console.log(`  LLVM assumes: ${assumption}`);
    if (againstThem)
      console.log(
        `  ${their.assumes.length === 0 ? "LLVM is wrong" : "without that"}: ${againstThem.description}`,
      );
    if (againstUs) console.log(`  WE ARE WRONG: ${againstUs.description}`);
  });
}

export const suite: Suite = {
  name: "Dependences against LLVM 22",
  async run({ corpus }) {
    const root = join(corpus, "llvm-tests");
    if (!existsSync(root)) return { kind: "skipped", reason: `no folder ${root}` };
    const hasPeer = isInstalled(OPT);
    const files = filesBelow(root, ".ll");
    const tally = new Tally();
    for (const file of files) {
      try {
        const module = readModule(readFileSync(file, "utf8"), file);
        const ours = ourAnswers(module);
        if (hasPeer && relative(root, file).startsWith("dependence")) compare(file, module, ours, tally);
      } catch (error) {
        tally.crashes++;
        console.log(`${relative(root, file)}: ${error instanceof Error ? error.stack : error}`);
      }
    }
    const { pairs, asPrecise, morePrecise, refuted, observed, unsound, crashes } = tally;
    console.log(`${files.length - crashes} of ${files.length} files read and analysed`);
    if (!hasPeer && crashes === 0) return { kind: "skipped", reason: `no ${OPT} to compare with` };
    console.log(
      `${asPrecise} of ${pairs} pairs at least as precise as LLVM (${((100 * asPrecise) / pairs).toFixed(1)}%), ${morePrecise} more precise`,
    );
    console.log(
      `${observed} pairs met in the interpreter: runs contradict ${unsound} of our answers and ${refuted} of LLVM's`,
    );
    return requireAll({
      "no file crashes": crashes === 0,
      "runs confirm our answers": observed > 0 && unsound === 0,
      "95% at least as precise": asPrecise >= 0.95 * pairs,
    });
  },
};
