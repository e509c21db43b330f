import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { printDelinearization } from "@x/delinearize/ir";
import { readModule } from "@x/llvm";
import { filesBelow, isInstalled, OPT } from "../peers";
import { requireAll, type Suite } from "../suite";
import { compareCounts, type LoopResult } from "./scev/counts";
import { compileLibrary, llvmCounts, llvmShapes, readShapes } from "./scev/llvm";

const STB = "/usr/include/stb";
const LIBRARIES = { stb_image: ["-DSTB_IMAGE_IMPLEMENTATION"], stb_vorbis: [] };

/** The dimensions that each side gives one access; 0 without a shape. */
interface ShapeResult {
  readonly name: string;
  readonly ours: number;
  readonly theirs: number;
}

interface Results {
  readonly loops: LoopResult[];
  readonly shapes: ShapeResult[];
}

function compareFile(label: string, ir: string, results: Results): void {
  const counts = llvmCounts(ir);
  if (counts === undefined) {
    console.log(`${label}: ${OPT} has no answer`);
    return;
  }
  const shapes = llvmShapes(ir);
  for (const fn of readModule(ir, label).functions) {
    const compared = compareCounts(fn, counts.get(fn.name) ?? new Map());
    results.loops.push(...compared.map((loop) => ({ ...loop, name: `${label} ${loop.name}` })));
    const [ours = []] = readShapes(printDelinearization(fn)).values();
    const theirs = shapes.get(fn.name) ?? [];
    // Both list the loads and stores of loops in order, but LLVM drops bitcasts and leaves out odd bases.
    let next = 0;
    for (const access of ours) {
      const isSame =
        theirs.length === ours.length || key(theirs[next]?.instruction) === key(access.instruction);
      const rival = isSame ? theirs[next++] : undefined;
      results.shapes.push({
        name: `${label} ${fn.name} ${access.instruction}`,
        ours: access.dimensions,
        theirs: rival?.dimensions ?? 0,
      });
    }
    for (const { instruction, dimensions } of theirs.slice(next)) {
      results.shapes.push({ name: `${label} ${fn.name} ${instruction}`, ours: 0, theirs: dimensions });
    }
  }
}

/** A load's result, or `store`. */
function key(instruction: string | undefined): string | undefined {
  return instruction?.split(" ")[0];
}

function row({ loops, shapes }: Results) {
  const count = (test: (loop: LoopResult) => unknown): number => loops.filter(test).length;
  return {
    loops: loops.length,
    "LLVM exact": count(({ theirs }) => theirs),
    "ours exact": count(({ ours }) => ours),
    both: count(({ ours, theirs }) => ours && theirs),
    equal: count(({ isEqual }) => isEqual),
    "ours run": count(({ ours, observed }) => ours && observed),
    "ours wrong": count(({ oursWrong }) => oursWrong),
    "LLVM wrong": count(({ theirsWrong }) => theirsWrong),
    "LLVM shapes": shapes.filter(({ theirs }) => theirs > 0).length,
    "ours too": shapes.filter(({ ours, theirs }) => ours > 0 && theirs > 0).length,
    "our shapes": shapes.filter(({ ours }) => ours > 0).length,
  };
}

function listDifferences({ loops, shapes }: Results): void {
  for (const { name, ours, theirs, isEqual, observed, oursWrong, theirsWrong } of loops) {
    if (oursWrong === 0 && (theirs === undefined || isEqual)) continue;
    if (ours === undefined) console.log(`no count  ${name}: LLVM has ${theirs}`);
    else {
      const runs =
        observed === 0
          ? "no defined run ended"
          : `of ${observed} runs, ours is wrong in ${oursWrong} and LLVM's in ${theirsWrong}`;
      console.log(
        `${oursWrong > 0 ? "WRONG   " : "differs "}  ${name}: ${runs}\n    ours ${ours}\n    LLVM ${theirs ?? "has none"}`,
      );
    }
  }
  for (const { name, ours, theirs } of shapes) if (theirs > 0 && ours === 0) console.log(`no shape  ${name}`);
}

export const suite: Suite = {
  name: "Backedge-taken counts and array shapes, beside LLVM 22",
  async run({ corpus }) {
    if (!isInstalled(OPT)) return { kind: "skipped", reason: `${OPT} is not installed` };
    const folder = join(corpus, "llvm-tests");
    const tests: Results = { loops: [], shapes: [] };
    for (const file of filesBelow(folder, ".ll"))
      compareFile(relative(folder, file), readFileSync(file, "utf8"), tests);
    const inputs: Record<string, Results> = { "LLVM's tests": tests };
    for (const [name, defines] of Object.entries(LIBRARIES)) {
      const header = join(STB, `${name}.h`);
      const ir = existsSync(header) ? compileLibrary(header, defines) : undefined;
      if (ir === undefined) console.log(`${name}: skipped, since it needs ${header} and clang-22`);
      else {
        inputs[name] = { loops: [], shapes: [] };
        compareFile(name, ir, inputs[name]);
      }
    }

    Object.values(inputs).forEach(listDifferences);
    const table = Object.fromEntries(Object.entries(inputs).map(([name, results]) => [name, row(results)]));
    console.table(table);
    const rows = Object.values(table);
    const [own] = rows;
    return requireAll({
      "an exact count for 95% of the loops where LLVM has one": own!.both >= 0.95 * own!["LLVM exact"],
      "no count that the interpreter refutes": rows.every((each) => each["ours wrong"] === 0),
      "a shape wherever LLVM's tests have one": own!["ours too"] === own!["LLVM shapes"],
      "at least as many exact counts as LLVM": rows.every((each) => each["ours exact"] >= each["LLVM exact"]),
    });
  },
};
