import { InputError, Polynomial, type Undecided } from "@x/base";
import { proverFor } from "@x/dependence/internal";
import { equal, type Formula, type Prover } from "@x/domain";
import type { Program, Statement, StatementAccess } from "../program";
import { Restructurer } from "../transform/apply";
import { ExplicitTimetable, type Vocabulary } from "../transform/explicit";
import { MAX_SIZE, type Transformation } from "../transform/syntax";
import { type Moment, type Timetable, timetableOf } from "../transform/timetable";
import { Judge, type Judgement, type Realism } from "./judge";

/** `conditional`: legal once the checks hold and the other remedies are granted. */
export type Legality = "legal" | "conditional" | "illegal" | "unknown";

/** How to judge a program's transformations. */
export interface PlanOptions<A extends StatementAccess = StatementAccess> extends Vocabulary {
  readonly prover?: Prover;
  readonly isRealistic?: Realism<A>;
}

/** The judgement of a sequence of transformations. */
export interface Ruling<A extends StatementAccess = StatementAccess> extends Judgement<A> {
  readonly legality: Legality;
  /** The order that was judged, or why there is none. */
  readonly timetable: Timetable | Undecided;
  /**
   * For a `vectorize` without a width: the largest that is legal or conditional, or `unlimited`. The ruling is for
   * that width, or for 2 if it is 1.
   */
  readonly maxWidth?: bigint | "unlimited";
}

export function legalityOf({ violation, doubts, obstacles, remedied, expanded }: Judgement): Legality {
  if (violation !== undefined) return "illegal";
  if (doubts.length + obstacles.length > 0) return "unknown";
  return remedied.length + expanded.length > 0 ? "conditional" : "legal";
}

function hasOpenWidth(transformation: Transformation): boolean {
  return transformation.kind === "vectorize" && transformation.width === undefined;
}

/** A program under a sequence of transformations. Only the final order is judged, not those on the way. */
export class Plan<A extends StatementAccess = StatementAccess> {
  readonly judge: Judge<A>;
  readonly #narrowest: Timetable | Undecided;

  /** Throws `InputError` if a transformation doesn't fit. */
  constructor(
    readonly program: Program<A>,
    readonly transformations: readonly Transformation[],
    readonly options: PlanOptions<A> = {},
  ) {
    if (transformations.length > 1 && transformations.some(({ kind }) => kind === "schedule"))
      throw new InputError({
        message: "a schedule gives the whole order, so it cannot be combined with other transformations",
      });
    if (transformations.filter(hasOpenWidth).length > 1)
      throw new InputError({ message: "only one vectorize can leave its width open" });
    this.judge = new Judge(program, options.prover ?? proverFor(program), options.isRealistic);
    this.#narrowest = this.#timetable(2n);
  }

  /** Judges the final order. */
  rule(): Ruling<A> {
    const first = this.#rule(this.#narrowest);
    if (!this.transformations.some(hasOpenWidth)) return first;
    const isSafe = ({ legality }: Ruling<A>): boolean => legality === "legal" || legality === "conditional";
    if (!isSafe(first)) return { ...first, maxWidth: 1n };
    const widest = this.#rule(this.#timetable(MAX_SIZE));
    if (isSafe(widest)) return { ...widest, maxWidth: "unlimited" };
    // Vectors may begin anywhere, so whatever one width reverses, every larger one does.
    let [best, low, high] = [first, 2n, MAX_SIZE];
    while (high - low > 1n) {
      const width = high === MAX_SIZE && 2n * low < high ? 2n * low : (low + high) / 2n;
      const ruling = this.#rule(this.#timetable(width));
      if (isSafe(ruling)) [best, low] = [ruling, width];
      else high = width;
    }
    return { ...best, maxWidth: low };
  }

  /**
   * When an instance runs in the new order. Groups that may begin anywhere begin at multiples of their size.
   * @param values Of the counters around the statement, and of the parameters.
   */
  momentOf(statement: Statement, values: ReadonlyMap<string, bigint>): Moment | undefined {
    if ("kind" in this.#narrowest) return undefined;
    const { time, lanes, definition } = this.#narrowest.slotOf(statement);
    const pinned = [...values].map(([name, value]): Formula => equal(Polynomial.variable(name), value));
    const { terms } = this.program;
    const point = proverFor({ terms, entry: { condition: definition, prefixes: [] } }).find(
      definition,
      ...pinned,
    );
    if (point.kind !== "solution") return undefined;
    return [...time, ...lanes].map(({ value, isParallel }) => ({
      value: point.values.of(value),
      isParallel,
    }));
  }

  #rule(timetable: Timetable | Undecided): Ruling<A> {
    if ("kind" in timetable)
      return {
        legality: "unknown",
        timetable,
        remedied: [],
        checks: [],
        expanded: [],
        doubts: [],
        obstacles: [],
      };
    const judgement = this.judge.judge(timetable);
    return { ...judgement, legality: legalityOf(judgement), timetable };
  }

  #timetable(width: bigint): Timetable | Undecided {
    const { program, options } = this;
    const restructurer = new Restructurer(program, options.label);
    for (const step of this.transformations) {
      if (step.kind === "schedule")
        return new ExplicitTimetable(program, this.judge.prover, step.text, options);
      const refusal = restructurer.apply(
        step.kind === "vectorize" ? { ...step, width: step.width ?? width } : step,
      );
      if (refusal !== undefined) return refusal;
    }
    return timetableOf(program, restructurer.trees);
  }
}
