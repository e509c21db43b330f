import type * as Analysis from "@x/loop-analysis";
import { MAX_LOOP_DEPTH } from "@x/loop-analysis";
import type { Describer } from "./describer";
import { describeDoubt } from "./doubts";
import type { Reason } from "./report";

const CYCLES = { itself: "this cycle", inside: "a cycle inside it", nearby: "a cycle here" };

/** @param describer Undefined only for a loop that is not analysed. */
export function describeReason(reason: Analysis.Reason, describer: Describer | undefined): Reason {
  const { position } = reason;
  const plain = (kind: Reason["kind"], message: string): Reason => ({ kind, message, ...position });
  switch (reason.cause) {
    case "obstacle":
      return plain(reason.obstacle.kind, reason.obstacle.message);
    case "memory":
      return describeDoubt(reason.doubt, reason.culprit, position, describer!.accesses);
    case "scalar":
    case "scalar-order":
    case "lost-update": {
      const variable = describer!.scalarName(reason.scalar);
      const message = {
        scalar: `${variable} may pass from one iteration to a later one`,
        "scalar-order": `the uses of ${variable} may change their order`,
        "lost-update": `${variable} may be stored by iterations that run at once`,
      }[reason.cause];
      return { kind: "scalar", message, variable, ...position };
    }
    case "exit":
      return plain("exit", "this exit depends on a value that the loop may change");
    case "order":
      return plain("exit", reason.detail);
    case "skipped":
      return plain(
        "skipped",
        "its accesses to memory were not compared, since something else already keeps it sequential",
      );
    case "unavailable":
      return plain("dependence", "the run-time check cannot be written in the source's names");
    case "irreducible":
      return plain("irreducible", `${CYCLES[reason.where]} can be entered at more than one place`);
    case "depth":
      return plain("budget", `its nest is deeper than the limit of ${MAX_LOOP_DEPTH} loops`);
  }
}
