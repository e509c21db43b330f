import type { Member, Model, ScheduleTree } from "@x/schedule";
import type { Statement } from "../nest";
import type { Threshold } from "./thresholds";

/** The scheduler's statements, each named after the first of the user's that it holds. Those share their loops. */
export type Units = ReadonlyMap<string, readonly Statement[]>;

/** An order of a nest's statements as a schedule tree. */
export interface Order {
  readonly units: Units;
  readonly tree: ScheduleTree;
  /** The members whose iterations are shared among threads. */
  readonly threaded: ReadonlySet<Member>;
  /** Those that the user wants in vectors, with their width if that is given. */
  readonly vectorized?: ReadonlyMap<Member, bigint | undefined>;
}

/** An order that is ready to be written. */
export interface Scheduled extends Order {
  readonly kind: "scheduled";
  readonly model: Model;
  /** The sizes from which it pays. */
  readonly thresholds: readonly Threshold[];
  /** What was done, for the comment above the code. */
  readonly summary: string;
}
