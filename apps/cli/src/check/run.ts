import { functionsOf, withExtents, withPaths } from "@x/driver";
import { checkTransformations } from "@x/loop-report";
import { loadOne } from "../input/project";
import { SourceLines } from "../output/source-lines";
import { colorsFor, toJson } from "../output/terminal";
import type { CheckOptions } from "./command";
import { legalityToText } from "./text";

export async function runCheck(path: string, options: CheckOptions): Promise<void> {
  const loaded = await loadOne(path, options);
  const wanted = new Set(functionsOf(loaded, options.function).map(({ name }) => name));
  const found = checkTransformations(loaded.module, options.transform, {
    file: loaded.unit.name,
    only: ({ linkageName }) => wanted.has(linkageName),
  });
  const report = withPaths(found, loaded.pathOf);
  const isExplained =
    options.outputFormat !== "json" && report.legality !== "legal" && loaded.compiled !== undefined;
  const source = isExplained ? await loaded.readSource() : undefined;
  process.stdout.write(
    options.outputFormat === "json"
      ? toJson(report)
      : legalityToText(
          withExtents(report, source, loaded.unit.name),
          new SourceLines(loaded.read),
          colorsFor(process.stdout),
        ),
  );
  if (report.legality === "illegal" || report.legality === "unknown") process.exitCode = 1;
}
