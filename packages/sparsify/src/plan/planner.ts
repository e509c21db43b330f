import type { Format, ValueType } from "@x/tensor";
import { Arithmetic } from "../algebra/arithmetic";
import type { ParsedSemiring } from "../algebra/semiring";
import { Sparsity, type TensorKind } from "../algebra/sparsity";
import type { Statement } from "../notation/statement";
import {
  access,
  apply,
  childrenOf,
  freeIndices,
  isSumOrProduct,
  mapAccesses,
  subterms,
  type Term,
} from "../notation/term";
import { blameForDensity } from "./blame";
import { CostModel } from "./cost";
import { elaborate } from "./elaborate";
import { naturalFormat, sparseFormat } from "./formats";
import { multipliedOut } from "./multiply-out";
import { hasPlainSubscripts, scatterStage } from "./rearrange";
import { contractionsOf, regroupings, replace } from "./regroup";
import { type Schedule, Scheduler } from "./scheduler";
import { dimensionIndex, type Stage, type Target } from "./stage";

/** All that a plan depends on. */
export interface Problem {
  readonly statement: Statement;
  readonly inputs: ReadonlyMap<string, TensorKind>;
  readonly outputFormat: Format | undefined;
  readonly type: ValueType;
  /** The result has `type` even if the expression is real. */
  readonly typeIsFixed: boolean;
  readonly semiring: ParsedSemiring | undefined;
  /** Some dimension is far larger than all the inputs, so no array may be as long. */
  readonly hypersparse: boolean;
  /** Factors may move into and out of sums. */
  readonly regroup: boolean;
  /** A temporary may hold zeros for its absent entries where only a NaN or an infinity could tell. */
  readonly pad: boolean;
}

/** The loop plan for a problem. */
export interface Plan {
  readonly problem: Problem;
  /** In the order they run. The last one computes the result. */
  readonly stages: readonly Stage[];
  readonly sparsity: Sparsity;
  readonly regrouped: boolean;
  readonly padded: boolean;
  /** The expression has only sums and products. */
  readonly isPolynomial: boolean;
  /** Says which operation makes the result dense, if one does or may. */
  readonly densifier: string | undefined;
}

/** A regrouping changes rounding, so it must earn this much. */
const worthRegrouping = 1.001;
/** Multiplying out a bracket takes several passes, so it must save a dense loop, or a product inside the bracket. */
const worthMultiplyingOut = { plain: 100, withSums: 3 };

export function planStatement(problem: Problem): Plan {
  const { statement, hypersparse } = problem;
  const { left, accumulates } = statement;
  const tensors = new Map(problem.inputs);
  const sparsity = new Sparsity(new Arithmetic(problem.type, problem.semiring), (name) => tensors.get(name)!);
  const isPlaced = !hasPlainSubscripts(left);
  const indices = isPlaced
    ? left.subscripts.map((_, dimension) => dimensionIndex("", dimension))
    : freeIndices(left);
  const before = access(left.tensor, indices);
  const term = elaborate(
    accumulates && !isPlaced ? apply("add", before, statement.right) : statement.right,
    sparsity,
  );
  const complex = sparsity.isComplex(term) || (accumulates && sparsity.isComplex(before));
  const formatOfPlaced = accumulates ? tensors.get(left.tensor)!.format : sparseFormat(indices.length, false);
  const result: Target = {
    name: left.tensor,
    indices,
    format:
      problem.outputFormat ??
      (isPlaced ? formatOfPlaced : naturalFormat(term, indices, sparsity, hypersparse)),
    type: problem.type === "complex" && !complex && !problem.typeIsFixed ? "f64" : problem.type,
    isResult: true,
  };
  const scheduler = new Scheduler(
    sparsity,
    new CostModel(sparsity, hypersparse, term, result),
    tensors,
    problem,
  );
  const own = freeIndices(left);
  const first = isPlaced
    ? scheduler.declare("t", own, naturalFormat(term, own, sparsity, hypersparse), complex)
    : result;
  const { schedule, regrouped } = cheapestForm(
    term,
    first,
    scheduler,
    problem.regroup ? sparsity : undefined,
  );
  const stages = inRunningOrder(schedule);
  if (isPlaced && !accumulates) stages.push(scatterStage(first, left.subscripts, result));
  if (isPlaced && accumulates) {
    const placed = scheduler.declare("t", indices, sparseFormat(indices.length, false), complex);
    const total = scheduler.schedule(result, apply("add", before, access(placed.name, indices)));
    stages.push(scatterStage(first, left.subscripts, placed), ...inRunningOrder(total));
  }
  return {
    problem,
    stages: renumbered(stages, tensors),
    sparsity,
    regrouped,
    padded: problem.pad && stages.some(({ target }) => target.isPadded),
    isPolynomial: subterms(term).every((part) => childrenOf(part).length === 0 || isSumOrProduct(part)),
    densifier: blameForDensity(term, sparsity),
  };
}

/** Tries each contraction in its other forms, one after another, if given the `sparsity` to do so. */
function cheapestForm(written: Term, target: Target, scheduler: Scheduler, sparsity: Sparsity | undefined) {
  let term = written;
  let schedule = scheduler.schedule(target, term);
  for (const contraction of sparsity === undefined ? [] : contractionsOf(written, sparsity)) {
    const start = term;
    const consider = (form: Term | undefined, gain: number) => {
      const variant = form && replace(start, contraction.term, form);
      if (variant === undefined || variant === start) return;
      const candidate = scheduler.schedule(target, variant);
      if (candidate.cost * gain < schedule.cost) [term, schedule] = [variant, candidate];
    };
    for (const form of regroupings(contraction, sparsity!)) consider(form, worthRegrouping);
    const hasSums = contraction.factors
      .flatMap((factor) => subterms(factor))
      .some(({ kind }) => kind === "reduce");
    consider(multipliedOut(contraction, sparsity!), worthMultiplyingOut[hasSums ? "withSums" : "plain"]);
  }
  return { schedule, regrouped: term !== written };
}

function inRunningOrder({ stage, needs }: Schedule): Stage[] {
  return [...new Set([...needs.flatMap(inRunningOrder), stage])];
}

/** The search numbers every temporary that it tries. This counts from 1 those that remain. */
function renumbered(stages: readonly Stage[], tensors: Map<string, TensorKind>): Stage[] {
  const names = new Map(
    stages.slice(0, -1).map(({ target }, at) => [target.name, target.name.replace(/\d+$/, `${at + 1}`)]),
  );
  return stages.map((stage) => {
    const body = mapAccesses(stage.body, (operand) => ({
      ...operand,
      tensor: names.get(operand.tensor) ?? operand.tensor,
    }));
    if (stage.target.isResult) return { ...stage, body };
    const target = { ...stage.target, name: names.get(stage.target.name)! };
    tensors.set(target.name, target);
    return { ...stage, target, body };
  });
}
