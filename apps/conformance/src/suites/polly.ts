import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { FunctionFacts } from "@x/dependence/ir";
import { asWritten, type Block, type IrFunction } from "@x/ir";
import { readModule } from "@x/llvm";
import { dependencesOf } from "@x/polyhedral-validate";
import { detectScops, modelScop } from "@x/polyhedral-validate/ir";
import { filesBelow, isInstalled, OPT, runPeer } from "../peers";
import { requireAll, type Suite } from "../suite";

const DETECT = [
  "-disable-output",
  "-polly-process-unprofitable",
  "-passes=polly-custom<detect>",
  "-polly-print-detect",
];

/** For each function, the entry and exit of each of Polly's regions. */
function pollyRegions(path: string): Map<string, string[][]> | undefined {
  const { ok, stdout, stderr } = runPeer(OPT, [...DETECT, path]);
  const sections = (stdout + stderr).split("Detected Scops in Function ").slice(1);
  const regionsIn = (text: string) =>
    [...text.matchAll(/Valid Region for Scop: %?(\S+) => %?(\S+)/g)].map((match) => match.slice(1));
  return ok
    ? new Map(sections.map((text) => [text.slice(0, text.indexOf("\n")), regionsIn(text)]))
    : undefined;
}

function blocksIn(fn: IrFunction, regions: readonly string[][]): Set<Block> {
  return new Set(
    regions.flatMap(([entry, exit]) => {
      const blocks = new Set(fn.body()!.blocks.filter(({ name }) => name === entry));
      for (const block of blocks)
        for (const next of block.successors) if (next.name !== exit) blocks.add(next);
      return [...blocks];
    }),
  );
}

export const suite: Suite = {
  name: "Static control parts against Polly 22",
  async run({ corpus }) {
    if (!isInstalled(OPT)) return { kind: "skipped", reason: `needs ${OPT}` };
    const loops = { both: 0, "only Polly": 0, "only ours": 0, neither: 0 };
    const regions = { found: 0, modelled: 0, "with dependences": 0 };
    for (const path of filesBelow(join(corpus, "llvm-tests", "polly"), ".ll")) {
      const theirs = pollyRegions(path);
      if (theirs === undefined) return { kind: "failed", reason: `${OPT} cannot read ${path}` };
      for (const fn of readModule(readFileSync(path, "utf8"), path).functions.filter(
        ({ defined }) => defined,
      )) {
        const facts = new FunctionFacts(asWritten(fn));
        const { scops, rejections } = detectScops(facts);
        const covered = blocksIn(fn, theirs.get(fn.name) ?? []);
        const place = `${basename(path)} @${fn.name}`;
        for (const loop of facts.prepared.loops.loops) {
          const isPollys = loop.blocks.every((block) => covered.has(block));
          const rejection = rejections.get(loop);
          loops[rejection ? (isPollys ? "only Polly" : "neither") : isPollys ? "both" : "only ours"]++;
          if (isPollys && rejection)
            console.log(`only Polly: ${place} %${loop.header.name}: ${rejection.message}`);
          if (!isPollys && !rejection) console.log(`only ours:  ${place} %${loop.header.name}`);
        }
        for (const scop of scops) {
          const model = modelScop(facts, scop);
          const dependences = model.kind === "model" ? dependencesOf(model) : model;
          regions.found++;
          regions.modelled += Number(model.kind === "model");
          regions["with dependences"] += Number(dependences.kind === "dependences");
          if (dependences.kind === "unknown")
            console.log(
              `no ${model.kind === "model" ? "dependences" : "model"}:   ${place} %${scop.entry.name}: ${dependences.reason}`,
            );
        }
      }
    }
    console.table({ loops });
    console.table({ "our regions": regions });
    const share = loops.both / (loops.both + loops["only Polly"]);
    console.log(`We cover ${(100 * share).toFixed(1)}% of the loops that Polly covers`);
    return requireAll({ "95% of Polly's loops are covered": share >= 0.95 });
  },
};
