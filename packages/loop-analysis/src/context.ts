import type { LoopModel } from "@x/dependence/ir";
import type { Loop } from "@x/ir";
import type { Places } from "./places";
import { EntryChecks } from "./variables/entry-checks";
import { SourceValues } from "./variables/source-values";

/** A loop's model, and the way from its polynomials to the source's variables. */
export class LoopContext {
  readonly loop: Loop;
  /** What holds each value inside the loop. */
  readonly inBody: SourceValues;
  /** What holds each value just before it. */
  readonly atEntry: SourceValues;
  readonly checks: EntryChecks;

  constructor(
    readonly model: LoopModel,
    readonly places: Places,
  ) {
    this.loop = model.region.irLoop!;
    this.inBody = new SourceValues(model.region, this.loop);
    this.atEntry = new SourceValues(model.region, this.loop, this.inBody);
    this.checks = new EntryChecks(model, this.atEntry);
  }
}
