/**
 * Chooses loop orders, temporaries and transpositions. One order of all the indices of a stage settles them:
 * a reduction whose indices follow those it depends on runs in place, and any other becomes a temporary; an
 * operand stored in another order is searched or copied, whichever costs less.
 */
import { type Format, isDense } from "@x/tensor";
import type { Sparsity, TensorKind } from "../algebra/sparsity";
import {
  type Access,
  access,
  accessesOf,
  childrenOf,
  freeIndices,
  isSumOrProduct,
  mapAccesses,
  mapChildren,
  show,
  type Term,
} from "../notation/term";
import type { CostModel } from "./cost";
import { denseFormat, naturalFormat, sparseFormat } from "./formats";
import { copyStage } from "./rearrange";
import { permutations } from "./regroup";
import { byLevel, chooseAssembly, type Stage, storageOrder, type Target } from "./stage";

/** A stage with the temporaries that it reads, and the cost of them all. */
export interface Schedule {
  readonly stage: Stage;
  readonly needs: readonly Schedule[];
  readonly cost: number;
  readonly visits: number;
}

/** Orders are tried exhaustively up to so many indices, and improved step by step until so many were tried. */
const search = { exhaustive: 4, orders: 1500 };

export class Scheduler {
  private readonly temporaries = new Map<string, Schedule>();
  private ordersTried = 0;

  constructor(
    private readonly sparsity: Sparsity,
    private readonly costs: CostModel,
    private readonly tensors: Map<string, TensorKind>,
    private readonly options: { readonly hypersparse: boolean; readonly pad: boolean },
  ) {}

  private get isExhausted(): boolean {
    return this.ordersTried > search.orders;
  }

  /** A new temporary. Its name can't be a user's. */
  declare(hint: string, indices: readonly string[], format: Format, complex: boolean): Target {
    const name = `${hint}'${this.tensors.size}`;
    const { scalar } = this.sparsity.arithmetic;
    const target: Target = {
      name,
      indices,
      format,
      type: complex ? "complex" : (scalar as "f64"),
      isResult: false,
    };
    this.tensors.set(name, target);
    return target;
  }

  schedule(target: Target, term: Term): Schedule {
    const summed: string[] = [];
    let body = term;
    while (this.sparsity.isPlainSum(body)) {
      summed.push(...body.indices);
      body = body.body;
    }
    const natural = [
      ...new Set([...byLevel(target.format, target.indices), ...summed, ...reducedIndices(body)]),
    ];
    let best = this.inOrder(target, summed, body, natural)!;
    let bestOrder = natural;
    const consider = (order: string[]): boolean => {
      const candidate = this.inOrder(target, summed, body, order);
      if (candidate === undefined || candidate.cost >= best.cost) return false;
      [best, bestOrder] = [candidate, order];
      return true;
    };
    if (natural.length <= search.exhaustive) {
      for (const order of permutations(natural).slice(1)) consider(order);
      return best;
    }
    const asStored = accessesOf(body).flatMap((part) =>
      storageOrder(part, this.sparsity.tensor(part.tensor).format),
    );
    consider([...new Set([...asStored, ...natural])].filter((index) => natural.includes(index)));
    // The natural order runs every reduction in place, and this one makes a temporary of each.
    consider([...new Set([...reducedIndices(body).reverse(), ...natural])]);
    for (let improved = true; improved; ) {
      improved = false;
      for (const index of natural) {
        const others = bestOrder.filter((other) => other !== index);
        for (let place = 0; place < natural.length && !this.isExhausted; place++) {
          improved = consider(others.toSpliced(place, 0, index)) || improved;
        }
      }
    }
    return best;
  }

  private inOrder(target: Target, summed: string[], term: Term, order: string[]): Schedule | undefined {
    this.ordersTried++;
    if (summed.length === 0 && term.kind === "reduce" && !runsInPlace(term, order)) return undefined;
    const needs: Schedule[] = [];
    const inner = this.withTemporaries(
      term,
      order,
      needs,
      isDense(target.format) && (target.isResult || target.isPadded === true),
    );
    const all = order.filter((index) => target.indices.includes(index) || summed.includes(index));
    const loops = all.slice(0, all.findLastIndex((index) => target.indices.includes(index)) + 1);
    const indices = all.slice(loops.length);
    const body: Term =
      indices.length === 0 ? inner : { kind: "reduce", reducer: "sum", indices, body: inner };
    const assembly = chooseAssembly(target, loops, this.options.hypersparse);
    const accumulates = loops.length > target.indices.length;

    const withCopies = (copied: readonly Access[]): Schedule => {
      const copies = new Map(copied.map((operand) => [show(operand), this.copy(operand, order)]));
      const read =
        copied.length === 0
          ? body
          : mapAccesses(body, (operand) => readOf(copies.get(show(operand))) ?? operand);
      const stage: Stage = { target, loops, body: read, equations: [], accumulates, assembly };
      const { cost, visits } = this.costs.stage(stage, order);
      const required = [...needs, ...copies.values()];
      return {
        stage,
        needs: required,
        visits,
        cost: required.reduce((total, need) => total + need.cost, cost),
      };
    };
    const misfits = accessesOf(body).filter((operand) => !this.costs.suits(operand, order));
    let copied = misfits;
    let best = withCopies(copied);
    for (const operand of misfits) {
      const fewer = copied.filter((other) => other !== operand);
      const candidate = withCopies(fewer);
      if (candidate.cost <= best.cost) [best, copied] = [candidate, fewer];
    }
    return best;
  }

  /** Whether an operation treats a zero as it does an absent entry. A product does, unless it meets NaN or ∞. */
  private ignoresAbsence(term: Term): boolean {
    const { isFloat, semiring } = this.sparsity.arithmetic;
    if (term.kind === "apply" && term.operator === "mul")
      return semiring === undefined && (this.options.pad || !isFloat);
    return term.kind === "apply" ? isSumOrProduct(term) : this.sparsity.isPlainSum(term);
  }

  /** `zeroIsAbsent` says that nothing above the term tells the two apart, so a small temporary may be dense. */
  private withTemporaries(
    term: Term,
    order: readonly string[],
    needs: Schedule[],
    zeroIsAbsent: boolean,
  ): Term {
    if (term.kind === "temporary" || (term.kind === "reduce" && !runsInPlace(term, order))) {
      const free = freeIndices(term);
      const temporary = this.temporary(
        term,
        order.filter((index) => free.includes(index)),
        zeroIsAbsent,
      );
      needs.push(temporary);
      return readOf(temporary)!;
    }

    const rest = mapChildren(term, (child) =>
      this.withTemporaries(child, order, needs, zeroIsAbsent && this.ignoresAbsence(term)),
    );
    return rest.kind === "reduce"
      ? { ...rest, indices: order.filter((index) => rest.indices.includes(index)) }
      : rest;
  }

  private temporary(term: Term, indices: readonly string[], zeroIsAbsent: boolean): Schedule {
    const { sparsity } = this;
    const { hypersparse } = this.options;
    // The backgrounds of `elaborate` are nearly always empty, unlike the selection matrix of a gather.
    const isBackground =
      term.kind === "temporary" && !(term.body.kind === "access" && term.body.band !== undefined);
    const mayUseRows = !isBackground && !hypersparse;
    const fillsUp = () => indices.length === 1 || isDense(naturalFormat(term, indices, sparsity, false));
    const isPadded =
      sparsity.keepsZero(term) && term.kind !== "temporary" && mayUseRows && zeroIsAbsent && fillsUp();
    const format =
      isPadded || !sparsity.keepsZero(term)
        ? denseFormat(indices.length)
        : sparseFormat(indices.length, mayUseRows);
    return this.remembered(`${show(term)} ${indices} ${format.levels}`, () => {
      const target = { ...this.declare("t", indices, format, sparsity.isComplex(term)), isPadded };
      const schedule = this.schedule(target, term.kind === "temporary" ? term.body : term);
      const entries = isBackground ? 1 : Math.min(schedule.visits, this.costs.volume(indices));
      this.costs.entries.set(target.name, entries);
      // What must be stored under any order shouldn't drown the differences between orders.
      return isBackground ? { ...schedule, cost: 0 } : schedule;
    });
  }

  /** The operand with plain subscripts, stored in loop order. */
  private copy(source: Access, order: readonly string[]): Schedule {
    const free = freeIndices(source);
    const indices = order.filter((index) => free.includes(index));
    return this.remembered(`${show(source)} ${indices}`, () => {
      const { format, type } = this.sparsity.tensor(source.tensor);
      const layout = isDense(format)
        ? denseFormat(indices.length)
        : sparseFormat(indices.length, !this.options.hypersparse);
      const target = this.declare(source.tensor.split("'")[0]!, indices, layout, type === "complex");
      const stage = copyStage(source, format, target, (index) => this.costs.size(index));
      const { cost, visits } = this.costs.stage(stage, stage.loops);
      this.costs.entries.set(target.name, Math.min(visits, this.costs.volume(indices)));
      // A copy with no index would be dense, and forget that its one entry may be absent.
      return { stage, needs: [], visits, cost: indices.length === 0 ? Number.POSITIVE_INFINITY : cost };
    });
  }

  private remembered(key: string, make: () => Schedule): Schedule {
    const schedule = this.temporaries.get(key) ?? make();
    this.temporaries.set(key, schedule);
    return schedule;
  }
}

function readOf(schedule: Schedule | undefined): Access | undefined {
  return schedule && access(schedule.stage.target.name, schedule.stage.target.indices);
}

function reducedIndices(term: Term): string[] {
  if (term.kind === "temporary") return [];
  return [...(term.kind === "reduce" ? term.indices : []), ...childrenOf(term).flatMap(reducedIndices)];
}

function runsInPlace(term: Extract<Term, { kind: "reduce" }>, order: readonly string[]): boolean {
  const first = Math.min(...term.indices.map((index) => order.indexOf(index)));
  return freeIndices(term).every((index) => order.indexOf(index) < first);
}
