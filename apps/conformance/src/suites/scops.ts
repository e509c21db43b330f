import { join } from "node:path";
import { findCompiler } from "@x/clang/node";
import { FunctionFacts } from "@x/dependence/ir";
import { type IrFunction, prepareForAnalysis } from "@x/ir";
import { readModule } from "@x/llvm";
import { dependencesOf, type Model, type ModelDependences } from "@x/polyhedral-validate";
import { detectScops, modelScop, type ScopModel } from "@x/polyhedral-validate/ir";
import { kernelFiles } from "../polybench";
import { requireAll, type Suite } from "../suite";
import { askIsl } from "./scops/isl";
import { compareWithRun } from "./scops/trace";

const KERNELS = 30;
const CONFIGURATIONS = { "fixed rows": [], "parametric shapes": ["-DPOLYBENCH_USE_C99_PROTO"] };

/** The model of a function whose loops all lie in one static control part. */
function wholeModel(fn: IrFunction): ScopModel | string {
  const facts = new FunctionFacts(prepareForAnalysis(fn));
  const { scops, rejections } = detectScops(facts);
  const [rejection] = rejections.values();
  if (rejection !== undefined) return `line ${rejection.line}: ${rejection.message}`;
  if (scops.length !== 1) return `it has ${scops.length} parts`;
  const model = modelScop(facts, scops[0]!);
  return model.kind === "model" ? model : model.reason;
}

/** Sizes that differ from each other, in two orders. */
function smallInputs(fn: IrFunction): { values: Record<string, bigint>; seed: number }[] {
  const sizes = fn.arguments.filter(({ type }) => type.kind === "int").map(({ name }) => name);
  return [sizes, sizes.toReversed()].map((names, seed) => ({
    values: Object.fromEntries(names.map((name, index) => [name, BigInt(4 + seed + index)])),
    seed,
  }));
}

export const suite: Suite = {
  name: "PolyBench/C: polyhedral models against the interpreter and isl",
  async run({ polybench }) {
    if (!polybench) return { kind: "skipped", reason: "needs --polybench" };
    const paths = kernelFiles(polybench);
    const compiler = findCompiler();
    const table: Record<string, Record<string, number>> = {};
    const requirements: Record<string, boolean> = {
      [`${KERNELS} kernels are found`]: paths.length === KERNELS,
    };
    for (const [name, flags] of Object.entries(CONFIGURATIONS)) {
      const row = { "one SCoP": 0, "equal to the runs": 0, accesses: 0, "equal to isl's": 0 };
      const asked = new Map<string, readonly [Model, ModelDependences]>();
      for (const path of paths) {
        const { ir } = await compiler.compile({
          file: path,
          flags: [...flags, "-DMINI_DATASET", `-I${join(polybench, "utilities")}`],
        });
        const fn = readModule(ir).functions.find((each) => each.name.startsWith("kernel_"))!;
        const model = wholeModel(fn);
        if (typeof model === "string") {
          console.log(`${name}: ${fn.name} is not one SCoP: ${model}`);
          continue;
        }
        row["one SCoP"]++;
        const runs = smallInputs(fn).map((input) => compareWithRun(fn, model, input));
        for (const run of runs) {
          if (run.kind === "equal") row.accesses += run.accesses;
          else console.log(`${name}: ${fn.name}: ${run.kind}: ${run.reason}`);
        }
        row["equal to the runs"] += Number(runs.every(({ kind }) => kind === "equal"));
        const dependences = dependencesOf(model);
        if (dependences.kind === "unknown") console.log(`${name}: ${fn.name}: ${dependences.reason}`);
        else asked.set(fn.name, [model, dependences]);
      }
      const replies = askIsl([...asked.values()]);
      if (replies === undefined) return { kind: "skipped", reason: "needs a C compiler and libisl-dev" };
      for (const [index, kernel] of [...asked.keys()].entries()) {
        if (replies[index] === "yyyyyy") row["equal to isl's"]++;
        else console.log(`${name}: ${kernel}: isl answers ${replies[index]}`);
      }
      table[name] = row;
      requirements[`${name}: 28 kernels are one SCoP each`] = row["one SCoP"] >= 28;
      requirements[`${name}: every model equals the runs`] = row["equal to the runs"] === row["one SCoP"];
      requirements[`${name}: all dependences equal isl's`] = row["equal to isl's"] === row["one SCoP"];
    }
    console.table(table);
    return requireAll(requirements);
  },
};
