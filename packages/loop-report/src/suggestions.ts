import type { Suggestion } from "@x/loop-analysis";
import type { Describer } from "./describer";

/** Only C and C++ can be rewritten. */
function withPointer(sign: string, { places }: Describer): string {
  return /\.(ll|f|for|f\d\d)$/i.test(places.file) ? sign : `${sign}; try \`loopscope optimize\``;
}

/** Undefined if it needs a value that has no name in the source. */
export function describeSuggestion(suggestion: Suggestion, describer: Describer): string | undefined {
  switch (suggestion.kind) {
    case "restrict": {
      const names = suggestion.parameters.map((holder) => describer.inBody.text(holder)).join(" and ");
      return `if callers never pass overlapping memory, declare ${names} restrict: no overlap is left to check`;
    }
    case "peel-first":
    case "peel-last":
      return `peel the ${suggestion.kind === "peel-first" ? "first" : "last"} iteration: no dependence is left among the others`;
    case "split": {
      const text = describer.atEntry.print(suggestion.last);
      const where =
        suggestion.counter === undefined ? `iteration #${text}` : `${suggestion.counter.name} = ${text}`;
      return text && `split the range after ${where}: neither part carries a dependence`;
    }
    case "distribute":
      return withPointer("split into a loop for each statement, it may run in parallel", describer);
    case "interchange":
      return withPointer(
        `the loop on line ${suggestion.other.line} may move outside this one, and run in parallel`,
        describer,
      );
    case "skew":
      return withPointer(
        `skewed and tiled with the loop on line ${suggestion.other.line}, it may run as a parallel wavefront`,
        describer,
      );
    case "memory-order": {
      const element =
        describer.accesses.text(suggestion.access) ?? describer.accesses.array(suggestion.access);
      return withPointer(
        `${element} jumps through memory here, but is contiguous along the loop on line ${suggestion.other.line}`,
        describer,
      );
    }
  }
}
