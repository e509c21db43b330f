// Builds a tree from the outside in: group the strongly connected components, give each group the largest permutable
// band that can be found, and go on with the pairs that the band leaves unordered.

import { type Budget, entryOf, type Undecided, withinBudget } from "@x/base";
import { checkModel, demand } from "../checks";
import { among, type Dependence, dependenceComponents, hasDistance, tiedBy } from "../dependences";
import { flagsOf } from "../legality";
import type { Model } from "../model";
import { band, type Filter, LEAF, type Member, type ScheduleTree, sequence } from "../tree";
import { type Generator, generatorsOf, withUnknownSizes } from "./farkas";
import { type Complements, Hyperplanes, type Limits } from "./hyperplanes";

/** Choices for {@link computeSchedule}. */
export interface ScheduleOptions {
  /**
   * Which components of the dependence graph share loops. `none`: no two. `max`: neighbours that can. `smart`, the
   * default: neighbours of equal depth, linked by a dependence, that lose no member and no coincident one by it.
   */
  readonly fusion?: "max" | "smart" | "none";
  /** The largest size of an iterator's coefficient. The default is 4. */
  readonly maxCoefficient?: bigint;
  /** The largest shift of one statement against another. The default is 16. */
  readonly maxShift?: bigint;
}

/** Statements and the band that they would share, which may have no member. */
interface Cluster {
  readonly statements: readonly string[];
  readonly members: readonly Member[];
  /** After the members. */
  readonly complements: Complements;
}

function coincidentCount({ members }: Cluster): number {
  return members.filter(({ coincident }) => coincident).length;
}

class Scheduler {
  /** Statements for which no order was found. */
  failure: readonly string[] | undefined;
  readonly #generators = new Map<Dependence, readonly Generator[]>();

  constructor(
    private readonly model: Model,
    private readonly fusion: NonNullable<ScheduleOptions["fusion"]>,
    private readonly limits: Limits,
    /** Gives a superset of a dependence, on which members must be legal. */
    private readonly widen: (dependence: Dependence) => Dependence,
    private readonly budget: Budget,
  ) {}

  schedule(
    statements: readonly string[],
    dependences: readonly Dependence[],
    complements: Complements,
  ): ScheduleTree {
    const clusters: Cluster[] = [];
    for (const component of dependenceComponents(statements, dependences)) {
      const alone = this.#cluster(component, dependences, complements);
      const fused = clusters.length > 0 && this.#fuse(clusters.at(-1)!, alone, dependences, complements);
      if (fused) clusters[clusters.length - 1] = fused;
      else clusters.push(alone);
    }
    return sequence(
      clusters.map(
        (cluster): Filter => ({
          statements: cluster.statements,
          child: this.#subtree(cluster, among(dependences, cluster.statements)),
        }),
      ),
    );
  }

  #hyperplanes(statements: readonly string[], dependences: readonly Dependence[]): Hyperplanes {
    const { model, limits, budget } = this;
    const generators = (dependence: Dependence): readonly Generator[] =>
      entryOf(this.#generators, dependence, () => generatorsOf(model, this.widen(dependence), budget));
    return new Hyperplanes(model, statements, dependences, generators, limits, budget);
  }

  #cluster(statements: readonly string[], all: readonly Dependence[], start: Complements): Cluster {
    const members: Member[] = [];
    let complements = start;
    if (statements.every((name) => start.get(name)!.length === 0))
      return { statements, members, complements };
    const dependences = among(all, statements);
    const hyperplanes = this.#hyperplanes(statements, dependences);
    for (let next = hyperplanes.independent(start); next; next = hyperplanes.independent(complements)) {
      members.push(next.member);
      complements = next.complements;
    }
    return {
      statements,
      members: flagsOf(this.model, members, dependences, this.budget).members,
      complements,
    };
  }

  #fuse(
    a: Cluster,
    b: Cluster,
    dependences: readonly Dependence[],
    complements: Complements,
  ): Cluster | undefined {
    if (this.fusion === "none" || a.members.length === 0 || b.members.length === 0) return undefined;
    const depth = ({ statements }: Cluster): number =>
      Math.max(...statements.map((name) => complements.get(name)!.length));
    const isLink = ({ source, sink }: Dependence): boolean =>
      a.statements.includes(source) && b.statements.includes(sink);
    if (this.fusion === "smart" && (depth(a) !== depth(b) || !dependences.some(isLink))) return undefined;
    const fused = this.#cluster([...a.statements, ...b.statements], dependences, complements);
    const losesNothing = (part: Cluster): boolean =>
      fused.members.length >= part.members.length && coincidentCount(fused) >= coincidentCount(part);
    const isGood = this.fusion === "max" ? fused.members.length > 0 : losesNothing(a) && losesNothing(b);
    return isGood ? fused : undefined;
  }

  #subtree(cluster: Cluster, dependences: readonly Dependence[]): ScheduleTree {
    const { model, budget } = this;
    const { statements } = cluster;
    let { members, complements } = cluster;
    if (members.length === 0) {
      if (dependences.length === 0) return LEAF;
      const found = this.#hyperplanes(statements, dependences).carrying(complements);
      if (
        found === undefined ||
        !dependences.some((each) => hasDistance(model, each, found.member, 1n, budget))
      ) {
        this.failure ??= statements;
        return LEAF;
      }
      members = [{ ...found.member, coincident: false, parallel: false }];
      complements = found.complements;
    }
    return band(
      members,
      this.schedule(statements, tiedBy(model, dependences, members, budget), complements),
      true,
    );
  }
}

/**
 * A legal order with the largest permutable bands that the search finds, short dependence distances, coincident
 * members first, and every flag set. Where nothing is gained, loops and statements keep their order. It is `unknown`
 * if the budget runs out, or if no order is found, as for a cycle of dependences.
 * @example
 * ```ts
 * import { Budget } from "@x/base";
 * import { computeSchedule, createModel, flatSchedule } from "@x/schedule";
 *
 * const budget = new Budget(100_000);
 * const statement = { name: "S", iterators: ["i", "j"], domain: "[n] -> { S[i, j] : 0 <= i, j < n }" };
 * const dependences = "{ S[i, j] -> S[i + 1, j - 1]; S[i, j] -> S[i, j + 1] }";
 * const model = createModel({ statements: [statement], dependences }, budget);
 * if (model.kind === "unknown") throw new Error(model.reason);
 * const tree = computeSchedule(model, {}, budget);
 * if (tree.kind !== "unknown") console.log(flatSchedule(model, tree)); // → [n] -> { S[i, j] -> [i, i + j] }
 * ```
 */
export function computeSchedule(
  model: Model,
  options: ScheduleOptions,
  budget: Budget,
): ScheduleTree | Undecided {
  checkModel(model);
  const { fusion = "smart", maxCoefficient = 4n, maxShift = 16n } = options;
  demand(["max", "smart", "none"].includes(fusion), "options.fusion", 'must be "max", "smart" or "none"');
  demand(
    typeof maxCoefficient === "bigint" && maxCoefficient > 0n,
    "options.maxCoefficient",
    "must be a bigint > 0",
  );
  demand(typeof maxShift === "bigint" && maxShift >= 0n, "options.maxShift", "must be a bigint ≥ 0");
  const everyDirection: Complements = new Map(
    [...model.statements].map(([name, { iterators }]) => [
      name,
      iterators.map((a) => iterators.map((b) => (a === b ? 1n : 0n))),
    ]),
  );
  return withinBudget((): ScheduleTree | Undecided => {
    let failure: readonly string[] | undefined;
    // An order may depend on the very sizes, so the exact dependences are the second resort.
    for (const widen of [withUnknownSizes, (dependence: Dependence) => dependence]) {
      const scheduler = new Scheduler(model, fusion, { maxCoefficient, maxShift }, widen, budget);
      const tree = scheduler.schedule([...model.statements.keys()], model.dependences, everyDirection);
      failure = scheduler.failure;
      if (failure === undefined) return tree;
    }
    return { kind: "unknown", reason: `found no order for ${failure!.join(", ")}` };
  });
}
