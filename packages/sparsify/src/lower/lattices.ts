/** Asks `@x/merger` how one loop must co-iterate its operands. */
import * as merger from "@x/merger";
import { type Access, childrenOf, show, type Term } from "../notation/term";
import type { Context, Scope } from "./context";
import { isDenseIn, isIteratedBy } from "./cursors";

/**
 * How a loop finds its coordinates: by counting (`dense`), from one sparse operand (`iterate`), with a loop
 * for each lattice point (`merge`), or in one loop that tests each operand (`guarded`).
 */
export type LoopStrategy = "dense" | "iterate" | "merge" | "guarded";

/** A lattice point as code sees it: the sparse operands that it needs, by their spelling. */
export type Point = readonly string[];

/** Code grows as 3ⁿ in the summed operands of a loop, and as a product over nested loops. */
const limits = { points: 7, cases: 40 };

const background = merger.invariant("background");

export class LoopLattices {
  readonly expression: merger.Expression;
  readonly loop: merger.Loop;
  /** The leaf of the term that each tensor of `expression` stands for. */
  readonly leaves = new Map<merger.Access, Term>();
  readonly iterated: Access[] = [];
  readonly strategy: LoopStrategy;
  /** How many copies of its body the loop makes. */
  readonly cases: number;
  /** The leaves of `expression`, repeats included. */
  uses = 0;
  private readonly tensors = new Map<string, merger.Access>();
  private readonly levelKinds = new Map<merger.Access, merger.LevelKind>();
  private readonly lattice: merger.Lattice;

  /** `visitsAll` asks for the coordinates outside the term's region too. `copies` of this loop exist already. */
  constructor(
    readonly context: Context,
    readonly term: Term,
    readonly index: string,
    readonly scope: Scope,
    visitsAll: boolean,
    copies: number,
  ) {
    const skeleton = this.skeleton(term) ?? merger.absent();
    this.expression = visitsAll ? this.everywhere(term, skeleton) : skeleton;
    this.loop = { index, levelKind: (tensor) => this.levelKinds.get(tensor) ?? "undefined" };
    const small = merger.latticeSize(this.expression, this.loop) <= limits.points;
    const lattice = small ? merger.optimizedLattice(this.expression, this.loop) : [];
    this.lattice = lattice.toSorted((a, b) => this.namesOf(b).length - this.namesOf(a).length);
    const cases = this.lattice.reduce(
      (sum, point) => sum + merger.pointsUnder(lattice, point, this.loop).length,
      0,
    );
    if (this.iterated.length === 0) this.strategy = "dense";
    else if (!small || (cases > 1 && cases * copies > limits.cases)) this.strategy = "guarded";
    else this.strategy = cases === 1 && this.iterated.length === 1 && !this.countsAll ? "iterate" : "merge";
    this.cases = this.strategy === "merge" ? cases : 1;
  }

  /** The coordinates that the loop must visit. */
  get space(): merger.Space {
    return merger.iterationSpace(this.expression, this.loop);
  }

  get countsAll(): boolean {
    return this.space.kind === "all";
  }

  /** For each point, from the top down, the points that can apply in its loop. The first is itself. */
  get mergeLoops(): Point[][] {
    return this.lattice.map((point) =>
      merger.pointsUnder(this.lattice, point, this.loop).map((under) => this.namesOf(under)),
    );
  }

  private namesOf(point: merger.LatticePoint): Point {
    const condition = merger.simplifyCondition([point], point, this.loop);
    return condition.filter((tensor) => this.levelKinds.get(tensor) === "compressed").map(({ name }) => name);
  }

  /** The term with its values left out: products for intersections, sums for unions. A constant leaves nothing. */
  private skeleton(term: Term): merger.Expression | undefined {
    const { sparsity } = this.context;
    const { region, fill } = sparsity.support(term);
    if (region.kind === "none") return undefined;
    const children = childrenOf(term);
    if (children.length === 0) return this.tensor(term);
    const parts = children.map((child) => this.skeleton(child));
    const annihilators = term.kind === "apply" ? sparsity.annihilators(term) : [];
    // A child that can't annihilate its parent counts everywhere, and so do all those of a dense parent.
    const fills = annihilators.length > 0 || (term.kind === "apply" && term.operator === "nonzero");
    const operands = parts.flatMap((part, at) => {
      const child = children[at]!;
      if (part === undefined) return [];
      const isNeeded =
        annihilators.includes(child) ||
        (children.length === 1 && sparsity.keepsZero(child) && sparsity.arithmetic.semiring === undefined);
      return [fills && !isNeeded ? this.everywhere(child, part) : part];
    });
    if (operands.length === 0) return this.tensor(term);
    const joined = operands.reduce((a, b) => merger.binary(annihilators.length > 0 ? "mul" : "add", a, b));
    const needsFilling =
      fill === undefined && children.every((child) => sparsity.support(child).fill !== undefined);
    return needsFilling ? merger.binary("add", joined, background) : joined;
  }

  private everywhere(term: Term, skeleton: merger.Expression): merger.Expression {
    return this.context.sparsity.support(term).fill === undefined
      ? skeleton
      : merger.binary("add", skeleton, background);
  }

  private tensor(leaf: Term): merger.Access {
    this.uses++;
    const name = show(leaf);
    const key = leaf.kind === "access" ? name : `${leaf.kind} ${name}`;
    let tensor = this.tensors.get(key);
    if (tensor === undefined) {
      tensor = merger.tensor(name, []);
      this.tensors.set(key, tensor);
      this.leaves.set(tensor, leaf);
      if (leaf.kind === "access" && isIteratedBy(this.context, leaf, this.index, this.scope)) {
        this.levelKinds.set(tensor, "compressed");
        this.iterated.push(leaf);
      } else if (leaf.kind === "access" && isDenseIn(this.context, leaf, this.index)) {
        this.levelKinds.set(tensor, "dense");
      }
    }
    return tensor;
  }
}

export interface SpaceFolder<T> {
  readonly all: T;
  readonly none: T;
  entries(operand: string): T;
  intersection(left: T, right: T): T;
  union(left: T, right: T): T;
}

export function foldSpace<T>(space: merger.Space, folder: SpaceFolder<T>): T {
  if ("access" in space) return folder.entries(space.access.name);
  if (!("left" in space)) return folder[space.kind];
  return folder[space.kind](foldSpace(space.left, folder), foldSpace(space.right, folder));
}
