import { Budget, type Undecided, withinBudget } from "@x/base";
import { Relation } from "@x/presburger";
import type { Model, ModelAccess, ModelStatement } from "./model";

/** Pairs of instances, the one that runs first on the left. */
export interface DependenceRelations {
  readonly flow: Relation;
  readonly anti: Relation;
  readonly output: Relation;
}

/** The dependences of a model, under its assumptions. */
export interface ModelDependences {
  readonly kind: "dependences";
  /** All pairs that touch one element, one of them writing. */
  readonly memory: DependenceRelations;
  /** Only the pairs between which no instance is sure to write that element. */
  readonly value: DependenceRelations;
}

const DEPENDENCE_STEPS = 4_000_000;

interface Placed {
  readonly statement: ModelStatement;
  readonly access: ModelAccess;
}

class DependenceFinder {
  readonly #all: readonly Placed[];
  readonly #orders = new Map<string, Relation>();

  constructor(
    readonly model: Model,
    readonly budget: Budget,
  ) {
    this.#all = model.statements.flatMap((statement) =>
      statement.accesses.map((access) => ({ statement, access })),
    );
  }

  find(): ModelDependences {
    const flow = this.#between("read", "earlier");
    const anti = this.#between("read", "later");
    const output = this.#between("write", "earlier");
    return {
      kind: "dependences",
      memory: { flow: flow.memory, anti: anti.memory, output: output.memory },
      value: { flow: flow.value, anti: anti.value, output: output.value },
    };
  }

  /** Between each access of a kind and the writes on one side of it in time. */
  #between(kind: ModelAccess["kind"], side: "earlier" | "later"): Record<"memory" | "value", Relation> {
    const found = this.#all
      .filter(({ access }) => access.kind === kind)
      .map((placed) => this.#writesBeside(placed, side));
    const gathered = (which: "memory" | "value"): Relation => {
      const pairs = Relation.empty().union(...found.map((each) => each[which]));
      return (side === "earlier" ? pairs.inverse(this.budget) : pairs).coalesce(this.budget);
    };
    return { memory: gathered("memory"), value: gathered("value") };
  }

  /** From the instances of one access to those of the writes that touch its element: all, and the nearest. */
  #writesBeside(
    { statement, access }: Placed,
    side: "earlier" | "later",
  ): Record<"memory" | "value", Relation> {
    const { budget } = this;
    const writes = this.#all
      .filter((other) => other.access.kind === "write" && other.access.array === access.array)
      .map((other) => {
        const meeting = access.relation.andThen(other.access.relation.inverse(budget), budget);
        return { ...other, pairs: meeting.intersect(this.#order(statement, side, other.statement), budget) };
      })
      .filter(({ pairs }) => !pairs.isEmpty());
    const union = (relations: readonly Relation[]): Relation => Relation.empty().union(...relations);
    const memory = union(writes.map(({ pairs }) => pairs));
    const sure = writes.filter((write) => write.access.isCertain);
    // Of an access to several elements, each may have another nearest write.
    if (sure.length === 0 || !access.relation.isSingleValued(budget)) return { memory, value: memory };
    const times = union(sure.map((write) => write.pairs.andThen(write.statement.schedule, budget)));
    const nearest = side === "earlier" ? times.lexmax(budget) : times.lexmin(budget);
    const value = writes.map(({ pairs, statement: { schedule }, access: { isCertain } }) =>
      pairs.intersect(
        nearest.compareImages(isCertain ? "=" : side === "earlier" ? "<=" : ">=", schedule, budget),
        budget,
      ),
    );
    return { memory, value: union(value) };
  }

  #order(statement: ModelStatement, side: "earlier" | "later", other: ModelStatement): Relation {
    const key = `${statement.name} ${side} ${other.name}`;
    if (!this.#orders.has(key))
      this.#orders.set(
        key,
        statement.schedule.compareImages(side === "earlier" ? ">" : "<", other.schedule, this.budget),
      );
    return this.#orders.get(key)!;
  }
}

/**
 * The dependence relations between different instances, both memory-based and value-based.
 * @param steps The budget for operations on sets.
 */
export function dependencesOf(model: Model, steps: number = DEPENDENCE_STEPS): ModelDependences | Undecided {
  return withinBudget(() => new DependenceFinder(model, new Budget(steps)).find());
}
