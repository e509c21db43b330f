import type { ClassicalTest } from "@x/dependence";
import type { ListedModel } from "@x/polyhedral-validate";
import type { LoopModelReport } from "../legality/model";
import type { LegalityReport } from "../legality/report";
import type { Dependence, Placement, Position, Site } from "../report";

/** A loop of a nest. */
export interface NestLoop {
  readonly id: string;
  readonly parent: string | null;
  readonly depth: number;
  readonly line: number;
  /** The integer that it steps, or `null` if it has none with a closed form. */
  readonly variable: string | null;
  /** Whether points give its iteration's number, because it has no variable or data decides the value. */
  readonly isCounted: boolean;
}

/** An integer that the nest's bounds or subscripts use, and that doesn't change in it. */
export interface NestParameter {
  readonly name: string;
  /** Whether it decides how long some loop runs. */
  readonly isBound: boolean;
  readonly isSigned: boolean;
}

/** A read or a write in the source. */
export interface NestAccess extends Site {
  readonly text: string;
  readonly kind: "read" | "write";
  readonly array: string;
}

/** What a nest is run on. Pointers that aren't placed point to separate buffers. */
export interface NestInput {
  /** By the parameters' names. One that is left out is 0. */
  readonly values: Readonly<Record<string, bigint>>;
  readonly pointers?: readonly Placement[];
}

/** An element that an iteration reads or writes. */
export interface Touch {
  /** Its place in the nest's `accesses`. */
  readonly access: number;
  /** Such as `a[2][3]`, with `?` for a subscript that data decides. */
  readonly element: string;
  /** `null` if data decides one. */
  readonly subscripts: readonly bigint[] | null;
  /** Whether data decides if it happens. */
  readonly isUncertain: boolean;
}

/** One iteration of a loop or, if the loop has others in it, of a stretch of its body between them. */
export interface IterationPoint {
  /** The innermost loop's id. */
  readonly loop: string;
  /** Numbers the stretches of the nest in the order in which they are written. */
  readonly stretch: number;
  /** Counted from 0, outermost loop first. */
  readonly iterations: readonly bigint[];
  /** The value of each loop's variable, or the iteration's number where it has none or data decides it. */
  readonly coordinates: readonly bigint[];
  /** Such as `i = 1, j = 0`. */
  readonly label: string;
  readonly touches: readonly Touch[];
  /** Whether data decides if it runs. */
  readonly isUncertain: boolean;
}

/** One execution of an instruction. */
export interface Occurrence {
  /** Its place among the function's instructions. */
  readonly instruction: number;
  /** The innermost loop's id. */
  readonly loop: string;
  readonly iterations: readonly bigint[];
}

/** A dependence between two points, given by their places in `points`. */
export interface Arrow {
  readonly from: number;
  readonly to: number;
  readonly kind: Dependence["kind"];
  /** The array or scalar. */
  readonly variable: string | null;
  /** The outermost loop in which the iterations differ. */
  readonly carrier: string | null;
  /** What it stands for, since a point may hold several statements. Empty for a witness that has no arrow of its own. */
  readonly pairs: readonly {
    readonly source: Occurrence;
    readonly sink: Occurrence;
    readonly isUncertain: boolean;
  }[];
  /** Whether data decides if one of its ends happens. */
  readonly isUncertain: boolean;
}

/**
 * How a picture falls short of the whole truth.
 * - `clipped`: a loop runs longer than is shown.
 * - `data-branch`, `data-exit`: a branch or an exit depends on data. Every branch is taken, and no such exit.
 * - `data-address`: an address depends on data, so its dependences have no arrows.
 * - `call`: a call has effects that aren't known.
 */
export type Caveat = "clipped" | "data-branch" | "data-exit" | "data-address" | "call";

/** A run of a nest. */
export interface IterationSpace {
  /** In the order in which they run. */
  readonly points: readonly IterationPoint[];
  /** The direct dependences: from the last write of a byte, and from the reads since. The rest follow from them. */
  readonly arrows: readonly Arrow[];
  /** The witness that was asked for, if it occurs on this input. */
  readonly witness: Arrow | null;
  readonly caveats: readonly Caveat[];
}

/** What transformations do to a run. */
export interface Reordering {
  /** The places of the points, in the order in which they now begin. One that holds no moved statement is left out. */
  readonly order: readonly number[];
  /** Whether the statements of some point no longer run together. */
  readonly isSplit: boolean;
  /** The places of the arrows whose source would no longer run first. */
  readonly reversed: readonly number[];
  readonly isWitnessReversed: boolean;
  /** For each point, its counters in the new loops. `null` unless the nest is perfect and keeps its depth. */
  readonly coordinates: readonly (readonly bigint[])[] | null;
}

/** One statement's new times, as plain data. */
export interface StatementOrder {
  /** Where its text starts, and just past its end. */
  readonly from: Position;
  readonly to: Position;
  /** For each reordered loop around it, outermost first: whether `time` takes its iteration's number, not its variable. */
  readonly isCounted: readonly boolean[];
  /** Each coordinate is a sum of terms ⌊(Σ factor·value + constant) / divisor⌋, with a factor for each of those loops. */
  readonly time: readonly (readonly {
    readonly factors: readonly number[];
    readonly constant: number;
    readonly divisor: number;
  }[])[];
}

/** An order that something else has chosen and checked, as the optimiser does. */
export interface GivenOrder {
  /** The id of the outermost loop that is reordered. */
  readonly loop: string;
  readonly statements: readonly StatementOrder[];
}

/** Transformations of a nest, judged. */
export interface TransformedNest {
  readonly legality: LegalityReport;
  /** `null` if the new order isn't known. */
  reorder(space: IterationSpace, input: NestInput): Reordering | null;
  /** `null` if the new order isn't known, or was given as a schedule. */
  schedule(): NestSchedule | null;
}

/** When each statement's instances run. Times are compared as words are in a dictionary. */
export interface NestSchedule {
  /** The variables of the loops around all that is scheduled, which keep their order. */
  readonly within: readonly string[];
  /** Such as `S4[i, j] -> [j, i]`. Coordinates that are one constant for all statements are left out. */
  readonly times: readonly string[];
}

/** A nest's polyhedral model in parts, or what stands in the way of one. */
export type NestModel =
  | (ListedModel & {
      readonly kind: "model";
      /** For each statement's name, its line in the source and in the IR text. */
      readonly lines: Readonly<Record<string, { readonly source: number; readonly ir: number }>>;
      readonly schedule: NestSchedule;
      /** All of it in isl's notation. */
      readonly text: string;
    })
  | Extract<LoopModelReport, { kind: "rejected" }>;

/** Two accesses of a loop that may reach one object, of which at least one writes. */
export type AccessPair = readonly [NestAccess, NestAccess];

/** How one access's address moves. */
export interface AddressWorking {
  readonly access: NestAccess;
  /** Its byte offset as a chain of recurrences, such as `{4,+,4}<i>`. */
  readonly recurrence: string | null;
  /** The array that was recovered from the offsets, if it has more than one dimension. */
  readonly shape: {
    /** All but the outermost. */
    readonly sizes: readonly string[];
    readonly subscripts: readonly string[];
    /** Whether the inner subscripts are proved to lie in their dimensions. */
    readonly isInBounds: boolean;
  } | null;
}

/** How the answer for two accesses comes about, within one run of a loop. */
export interface PairWorking {
  /** The source of the dependence comes first. */
  readonly addresses: readonly [AddressWorking, AddressWorking];
  /** The loops around this one, outermost first. Both accesses are in the same iteration of each. */
  readonly within: readonly string[];
  /** What the steps' counters stand for where they aren't the source's variables, such as `i = #i + 1`. */
  readonly counters: readonly string[];
  /** The classical tests, in the order in which they ran. A prime marks the second access's iteration. */
  readonly steps: readonly {
    readonly test: ClassicalTest;
    readonly isProof: boolean;
    readonly explanation: string;
  }[];
  /** The classical test that proved independence; otherwise `exact` for integer sets, or `alias` for two pointers. */
  readonly decidedBy: ClassicalTest | "exact" | "alias";
  /** `possible`: not excluded, because of data, aliasing or the budget. */
  readonly outcome: "independent" | "dependent" | "possible";
  /** The loops that the vectors' entries belong to. */
  readonly loops: readonly string[];
  /** The second access's iteration less the first's: a distance, or one of `<`, `>`, `*`. */
  readonly vectors: readonly (readonly string[])[];
}

/** The runs of a loop's nest, and the working behind the loop's dependences. */
export interface NestIterations {
  /** All the loops of the nest, in source order. */
  readonly loops: readonly NestLoop[];
  readonly parameters: readonly NestParameter[];
  readonly accesses: readonly NestAccess[];
  /** A small input that makes a good picture, and on which the dependence's witness occurs. */
  sampleInput(dependence?: Dependence): NestInput;
  /** Runs the first iterations of each loop, and those that the dependence's witness names. */
  run(input: NestInput, dependence?: Dependence): IterationSpace;
  /** Puts a run in a given order, whose loop must be in this nest. `null` if it moves none of the points. */
  arrange(space: IterationSpace, order: GivenOrder): Reordering | null;
  /** Those of the loop itself. */
  readonly pairs: readonly AccessPair[];
  /** The working for one of `pairs`, seen from the source of a dependence between them if one is given. */
  working(pair: number, dependence?: Dependence): PairWorking;
}

/** A nest's polyhedral model, and what transformations do to it. */
export interface NestOrders {
  /**
   * Takes transformations that name only written loops, and gives those that carry them out: a loop that holds more
   * than its inner loop is first distributed, and a distributed loop is named by the part that holds the other loops.
   */
  fit(transformations: readonly string[]): string[];
  /** Throws `InputError` if the transformations don't fit. */
  transform(transformations: readonly string[]): TransformedNest;
  model(): NestModel;
}

/** A loop and the nest around it, opened up for teaching and for pictures. */
export interface LoopExplanation extends NestIterations, NestOrders {}
