import {
  type AdvisedFunction,
  adviseLoops,
  type PlanOptions,
  planned,
  type SurveyedFunction,
} from "../advise";
import { DEFAULT_MIN_WORK } from "../plan/guard";
import { refuse } from "../refusal";
import { planFortranLoop } from "./plan";
import { FortranSite } from "./site";
import type { FortranText } from "./source";

/** Gives each loop of a Fortran file its directive or rewrite, or the reason why it has none. */
export function adviseFortran(
  functions: readonly SurveyedFunction[],
  source: FortranText,
  { minWork = DEFAULT_MIN_WORK, lacksOpenmp = false }: PlanOptions = {},
): AdvisedFunction[] {
  return adviseLoops(functions, lacksOpenmp, ({ loop, survey, next }) => {
    if (loop.file !== source.file.path)
      refuse("macro", "it is in an included file, and others that include that may give it another meaning");
    const onLine = source.loops.filter(({ start }) => start.line === loop.line);
    const construct =
      (onLine.length === 1 ? onLine[0] : onLine.find(({ start }) => start.column === loop.column)) ??
      refuse("rewrite", "for OpenMP, write it as a counted `do` loop");
    const site = new FortranSite(source, construct);
    const inner = next?.loop.line === site.statements[1]?.line ? next?.survey : undefined;
    return planned(loop, survey, planFortranLoop(site, survey, inner, minWork));
  });
}
