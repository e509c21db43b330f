import type { Polynomial } from "@x/base";
import { closedForm, type IrRegion } from "@x/dependence/ir";
import { type Local, type Loop, phisOf } from "@x/ir";
import { isTestedByExit } from "../inductions";
import { localOfPhi } from "./path";

/** The integer by which a loop's iterations go in the source. */
export interface Counter {
  readonly local: Local;
  /** Its value at the start of an iteration. */
  readonly form: Polynomial;
}

/** The induction variable that the exit tests, or else the first. */
export function counterOf({ terms, domains, facts }: IrRegion, loop: Loop): Counter | undefined {
  let first: Counter | undefined;
  for (const phi of phisOf(loop.header)) {
    const local = phi.type.kind === "int" ? localOfPhi(facts.prepared, phi) : undefined;
    const form = local?.artificial === false ? closedForm(domains, loop, phi) : undefined;
    if (form === undefined || !terms.variesIn(form, domains.symbols.scopeOf(loop))) continue;
    if (isTestedByExit(loop, phi)) return { local: local!, form };
    first ??= { local: local!, form };
  }
  return first;
}
