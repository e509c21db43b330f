/**
 * Estimates the steps that a loop nest takes on nominal tensors: sparse ones are large, with far fewer entries in
 * each fibre, and other dimensions are small. Plans therefore differ by asymptotic cost, and not with the data.
 */
import { isDense } from "@x/tensor";
import { foldRegion, type Sparsity } from "../algebra/sparsity";
import { indicesOf, plainIndex } from "../notation/subscript";
import { type Access, accessesOf, freeIndices, mapChildren, type Reduce, type Term } from "../notation/term";
import { isNarrow } from "./bands";
import { type Assembly, byLevel, canIterate, type Stage, type Target } from "./stage";

const nominal = { small: 64, rows: 1e5, hypersparse: 1e9, fibre: 100, vector: 1e4, band: 4 };

const weights = { enter: 2, iterator: 2, search: 10, stride: 3, vectorGain: 4, factor: 0.2 };
const perEntry: Readonly<Record<Assembly, number>> = {
  dense: 1,
  pattern: 2,
  append: 2,
  workspace: 5,
  buckets: 15,
  sort: 30,
};

export interface Estimate {
  readonly cost: number;
  /** How often the innermost body runs. */
  readonly visits: number;
}

/** When one level of an access is resolved, and how. */
interface Step {
  readonly loop: string | undefined;
  readonly how: "dense" | "iterated" | "searched";
  readonly fibre: number;
}

export class CostModel {
  private readonly large = new Set<string>();
  /** The estimated entries of each temporary. */
  readonly entries = new Map<string, number>();

  constructor(
    private readonly sparsity: Sparsity,
    private readonly hypersparse: boolean,
    term: Term,
    result: Target,
  ) {
    for (const { tensor, subscripts, band } of accessesOf(term)) {
      const { format } = sparsity.tensor(tensor);
      const sparseLevels = format.levels.findLastIndex((kind) => kind !== "dense") + 1;
      for (const subscript of byLevel(format, subscripts).slice(0, sparseLevels)) {
        const indices = indicesOf(subscript);
        for (const index of band === undefined ? [] : indices) this.large.add(index);
        const widest = indices.find((index) => result.indices.includes(index)) ?? indices[0];
        if (widest !== undefined) this.large.add(widest);
      }
    }
  }

  private get largeSize(): number {
    return this.hypersparse ? nominal.hypersparse : nominal.rows;
  }

  /** Indices that name a dimension, which hold a dot or a colon, belong to sparse tensors. */
  size(index: string): number {
    return this.large.has(index) || /[.:]/.test(index) ? this.largeSize : nominal.small;
  }

  volume(indices: readonly string[]): number {
    return indices.reduce((volume, index) => volume * this.size(index), 1);
  }

  /** The mean number of children of a position, for each level. */
  private fibres({ tensor, subscripts, band }: Access): number[] {
    if (band !== undefined) return [isNarrow(band) ? nominal.band : this.largeSize / 2];
    const { format } = this.sparsity.tensor(tensor);
    const order = subscripts.length;
    let remaining = this.entries.get(tensor);
    return byLevel(format, subscripts).map((subscript, level) => {
      const size = Math.max(nominal.small, ...indicesOf(subscript).map((index) => this.size(index)));
      const usual = level > 0 ? nominal.fibre : order > 1 ? nominal.rows : nominal.vector;
      const share =
        remaining === undefined ? usual : level === 0 ? remaining : remaining ** (1 / (order - level));
      const fibre = format.levels[level] === "dense" ? size : Math.min(size, share);
      if (remaining !== undefined) remaining /= fibre;
      return fibre;
    });
  }

  private steps(access: Access, order: readonly string[]): Step[] {
    const { format } = this.sparsity.tensor(access.tensor);
    const fibres = this.fibres(access);
    let latest = -1;
    return byLevel(format, access.subscripts).map((subscript, level) => {
      const before = latest;
      for (const index of indicesOf(subscript)) latest = Math.max(latest, order.indexOf(index));
      const drives = latest > before && canIterate(access, subscript, order[latest]!);
      const how = format.levels[level] === "dense" ? "dense" : drives ? "iterated" : "searched";
      return { loop: order[latest], how, fibre: fibres[level]! };
    });
  }

  /** Whether loops in this order read the access as it is stored, without searching or striding. */
  suits(access: Access, order: readonly string[]): boolean {
    // Bands and gathers can't be copied into another order.
    if (access.band !== undefined || access.subscripts.some(({ gather }) => gather !== undefined))
      return true;
    const steps = this.steps(access, order);
    if (!isDense(this.sparsity.tensor(access.tensor).format))
      return steps.every(({ how }) => how !== "searched");
    const plain = access.subscripts.every((subscript) => plainIndex(subscript) !== undefined);
    const canTranspose = plain && freeIndices(access).length === access.subscripts.length;
    return !canTranspose || steps.length < 2 || steps.at(-1)!.loop !== steps.at(-2)!.loop;
  }

  /** `order` holds every index of the stage, those of inner reductions too. */
  stage({ target, loops, body, assembly, accumulates }: Stage, order: readonly string[]): Estimate {
    const last = byLevel(target.format, target.indices).at(-1);
    const contiguous = assembly === "dense" && last === loops.at(-1);
    const strided = assembly === "dense" && !contiguous ? weights.stride : 0;
    const weight = perEntry[assembly] + strided + (accumulates ? 1 : 0);
    const nest = this.nest(body, loops, {
      order,
      bound: [],
      runs: 1,
      weight,
      contiguous,
      countsFactors: assembly === "append",
    });
    const denseLevels = byLevel(target.format, target.indices).filter(
      (_, level) => target.format.levels[level] === "dense",
    );
    return { cost: nest.cost + this.volume(denseLevels), visits: nest.visits };
  }

  private nest(term: Term, loops: readonly string[], context: Context): Estimate {
    const { order, contiguous } = context;
    const operands = accessesOf(term).map((access) => ({ access, steps: this.steps(access, order) }));
    let { runs, bound, vectorIndex } = context;
    let pending = term;
    let cost = 0;
    const reduceWhatIsReady = () => {
      const { ready, rest } = takeReady(pending, bound);
      pending = rest;
      for (const { body, indices } of ready) {
        cost += this.nest(body, indices, {
          order,
          bound,
          runs,
          weight: 0,
          contiguous: true,
          vectorIndex,
          countsFactors: context.countsFactors,
        }).cost;
      }
    };
    reduceWhatIsReady();
    let gain = 1;
    for (const loop of loops) {
      const met = operands.flatMap(({ steps }) => steps.filter((step) => step.loop === loop));
      const count = (how: Step["how"]) => met.filter((step) => step.how === how).length;
      cost += runs * (weights.enter + weights.iterator * count("iterated"));
      const users = operands.filter(({ access }) => freeIndices(access).includes(loop));
      const vectorises = loop === loops.at(-1) && contiguous && vectorIndex === undefined;
      if (vectorises && users.every(({ access }) => this.contiguousIndex(access) === loop)) {
        [vectorIndex, gain] = [loop, weights.vectorGain];
      }
      runs *= this.length(term, loop, order) / gain;
      const strided = users.filter(({ access, steps }) => {
        const unit = this.contiguousIndex(access);
        return steps.at(-1)!.loop === loop && unit !== undefined && unit !== loop && unit !== vectorIndex;
      });
      cost += runs * (1 + weights.search * count("searched") + weights.stride * strided.length);
      if (context.countsFactors && gain > 1) cost += runs * weights.factor * operands.length;
      bound = [...bound, loop];
      reduceWhatIsReady();
    }
    return { cost: cost + runs * context.weight, visits: runs * gain };
  }

  /** The index along which neighbouring values are neighbours in memory. */
  private contiguousIndex({ tensor, subscripts }: Access): string | undefined {
    const { format } = this.sparsity.tensor(tensor);
    if (format.levels.at(-1) !== "dense") return undefined;
    return [...byLevel(format, subscripts).at(-1)!.coefficients.keys()].at(-1);
  }

  /** The iterations of one run of a loop. An intersection gallops, so it follows its shortest operand. */
  private length(term: Term, loop: string, order: readonly string[]): number {
    const size = this.size(loop);
    const lengthOf = (part: Term): number =>
      foldRegion(this.sparsity.support(part).region, {
        all: size,
        none: 1,
        leaf: (leaf) => {
          if (leaf.kind === "apply")
            return this.sparsity.keepsZero(leaf.operands[0]!) ? lengthOf(leaf.operands[0]!) : size;
          const steps = leaf.kind === "access" ? this.steps(leaf, order) : [];
          return steps.find((step) => step.loop === loop && step.how === "iterated")?.fibre ?? size;
        },
        and: Math.min,
        or: (left, right) => left + right,
      });
    return Math.min(size, lengthOf(term));
  }
}

interface Context {
  readonly order: readonly string[];
  readonly bound: readonly string[];
  /** How often the nest is entered. */
  readonly runs: number;
  /** The cost of delivering one value. */
  readonly weight: number;
  /** Whether what receives the values lets the last loop be vectorised. */
  readonly contiguous: boolean;
  /** The factors of a vectorised sum cost time, as in SDDMM. Elsewhere moving one out isn't worth a change of rounding. */
  readonly countsFactors: boolean;
  /** An enclosing loop that is vectorised. */
  readonly vectorIndex?: string | undefined;
}

/** Splits off the reductions that can run once `bound` are known. */
function takeReady(term: Term, bound: readonly string[]): { ready: Reduce[]; rest: Term } {
  const ready: Reduce[] = [];
  const visit = (part: Term): Term => {
    if (part.kind === "reduce" && freeIndices(part).every((index) => bound.includes(index))) {
      ready.push(part);
      return { kind: "literal", text: "1" };
    }
    return mapChildren(part, visit);
  };
  return { ready, rest: visit(term) };
}
