import { affineIndex } from "@x/merger/internal";
import { type Format, isDense, type ValueType } from "@x/tensor";
import { fillField } from "@x/tensor/internal";
import { Arithmetic } from "../algebra/arithmetic";
import type { ParsedSemiring } from "../algebra/semiring";
import { Sparsity, type TensorKind } from "../algebra/sparsity";
import { isFinal, type Script } from "../notation/script";
import type { Statement } from "../notation/statement";
import { addSubscripts, dimensionIndex, shiftedIndex } from "../notation/subscript";
import {
  type Access,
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
import { denseFormat, naturalFormat, sparseFormat } from "./formats";
import { fuse } from "./fusion";
import { withSelections } from "./gathers";
import { multipliedOut } from "./multiply-out";
import { patternOf } from "./pattern";
import { hasPlainSubscripts, scatterStage } from "./rearrange";
import { contractionsOf, regroupings, replace, withoutBrackets } from "./regroup";
import { type Schedule, Scheduler } from "./scheduler";
import type { Stage, Target } from "./stage";

/** All that a plan depends on. */
export interface Problem {
  readonly script: Script;
  readonly inputs: ReadonlyMap<string, TensorKind>;
  /** The formats that the caller chose. */
  readonly formats: ReadonlyMap<string, Format>;
  readonly type: ValueType;
  /** A result has `type` even if the expression is real. */
  readonly typeIsFixed: boolean;
  readonly semiring: ParsedSemiring | undefined;
  /** Some dimension is far larger than all the inputs, so no array may be as long. */
  readonly hypersparse: boolean;
  /** Factors may move into and out of sums. */
  readonly regroup: boolean;
  /** They may move into and out of brackets too. */
  readonly freesBrackets: boolean;
  /** A temporary may hold zeros for its absent entries where only a NaN or an infinity could tell. */
  readonly pad: boolean;
}

/** The loop plan for one statement. */
export interface Step {
  readonly statement: Statement;
  /** In the order they run. The last one computes the result. */
  readonly stages: readonly Stage[];
  readonly sparsity: Sparsity;
  readonly regrouped: boolean;
  /** A bracket around a sum was multiplied out. */
  readonly distributed: boolean;
  readonly padded: boolean;
  /** The expression has only sums and products. */
  readonly isPolynomial: boolean;
  /** Says which operation makes the result dense, if one does or may. */
  readonly densifier: string | undefined;
}

/** The loop plan for a problem: a step for each statement that was not fused into another. */
export interface Plan {
  readonly problem: Problem;
  readonly steps: readonly Step[];
  /** One for each output of the script. */
  readonly outputs: readonly Target[];
}

/** A regrouping changes rounding, so it must earn this much. */
const worthRegrouping = 1.001;
/** Multiplying out a bracket takes several passes, so it must save a dense loop, or a product inside the bracket. */
const worthMultiplyingOut = { plain: 100, withSums: 3 };

export function planScript(problem: Problem): Plan {
  const { script, formats } = problem;
  const isOutput = (statements: readonly Statement[], at: number) =>
    isFinal(statements, at) && script.outputs.some(({ name }) => name === statements[at]!.left.tensor);
  const statements = fuse(
    script.statements,
    (at) => isOutput(script.statements, at) || formats.has(script.statements[at]!.left.tensor),
  );
  const kinds = new Map(problem.inputs);
  const targets = new Map<string, Target>();
  const steps = statements.map((statement, at) => {
    const step = planStatement(problem, statement, kinds, isOutput(statements, at));
    const { target } = step.stages.at(-1)!;
    kinds.set(target.name, target);
    targets.set(target.name, target);
    return step;
  });
  const withFill = (target: Target) => ({ ...target, ...fillField(target.type, problem.semiring?.zero) });
  return { problem, steps, outputs: script.outputs.map(({ name }) => withFill(targets.get(name)!)) };
}

function planStatement(
  problem: Problem,
  statement: Statement,
  operands: ReadonlyMap<string, TensorKind>,
  isOutput: boolean,
): Step {
  const { script, hypersparse } = problem;
  const { left, accumulates } = statement;
  const tensors = new Map(operands);
  const arithmetic = new Arithmetic(problem.type, problem.semiring);
  const bandKind = { format: sparseFormat(1, false), type: arithmetic.scalar as ValueType };
  const sparsity = new Sparsity(arithmetic, (name) => tensors.get(name) ?? bandKind);
  const isPlaced = !hasPlainSubscripts(left);
  const own = freeIndices(left);
  const indices = isPlaced ? left.subscripts.map((_, dimension) => dimensionIndex("", dimension)) : own;
  const before = access(left.tensor, indices);
  // Integers wrap, so no grouping changes their value.
  const right =
    problem.freesBrackets || !arithmetic.isFloat ? withoutBrackets(statement.right) : statement.right;
  const term = withSelections(
    elaborate(accumulates && !isPlaced ? apply("add", before, right) : right, sparsity),
    sparsity,
  );
  const complex = sparsity.isComplex(term) || (accumulates && sparsity.isComplex(before));
  const formatOfPlaced = accumulates ? tensors.get(left.tensor)!.format : sparseFormat(indices.length, false);
  const format = script.subscriptTensors.has(left.tensor)
    ? denseFormat(indices.length)
    : (problem.formats.get(left.tensor) ??
      (isPlaced ? formatOfPlaced : naturalFormat(term, indices, sparsity, hypersparse)));
  const result: Target = {
    name: left.tensor,
    indices,
    format,
    type: problem.type === "complex" && !complex && !problem.typeIsFixed ? "f64" : problem.type,
    isResult: isOutput || isDense(format),
  };
  const scheduler = new Scheduler(
    sparsity,
    new CostModel(sparsity, hypersparse, term, result),
    tensors,
    problem,
  );
  const first = isPlaced
    ? scheduler.declare("t", own, naturalFormat(term, own, sparsity, hypersparse), complex)
    : result;
  const { schedule, regrouped, distributed } = cheapestForm(
    term,
    first,
    scheduler,
    problem.regroup && arithmetic.commutes ? sparsity : undefined,
  );
  let stages = inRunningOrder(schedule);
  if (isPlaced) {
    const isCopy =
      term.kind === "access" && hasPlainSubscripts(term) && freeIndices(term).length === own.length;
    let placed = moved(isCopy ? term : access(first.name, own), left, indices);
    if (placed !== undefined && isCopy) stages = [];
    if (placed === undefined) {
      const scattered = accumulates
        ? scheduler.declare("t", indices, sparseFormat(indices.length, false), complex)
        : result;
      stages.push(scatterStage(first, left.subscripts, scattered));
      placed = accumulates ? access(scattered.name, indices) : undefined;
    }
    if (placed !== undefined) {
      const total = accumulates ? apply("add", elaborate(before, sparsity), placed) : placed;
      stages.push(...inRunningOrder(scheduler.schedule(result, total)));
    }
  }
  return {
    statement,
    stages: renumbered(stages, tensors).map((stage) =>
      patternOf(stage, sparsity) === undefined ? stage : { ...stage, assembly: "pattern" },
    ),
    sparsity,
    regrouped,
    distributed,
    padded: problem.pad && stages.some(({ target }) => target.isPadded),
    isPolynomial: subterms(term).every((part) => childrenOf(part).length === 0 || isSumOrProduct(part)),
    densifier: blameForDensity(term, sparsity),
  };
}

/** If the left side only shifts each index, as `C(i+m,j)` does: the source as it is read from the result's `indices`. */
function moved(source: Access, left: Access, indices: readonly string[]): Access | undefined {
  const shifted = left.subscripts.map(shiftedIndex);
  if (shifted.includes(undefined) || new Set(shifted).size < shifted.length) return undefined;
  const subscripts = freeIndices(source).map((index) => {
    const dimension = shifted.indexOf(index);
    const shift = addSubscripts(left.subscripts[dimension]!, -1n, affineIndex(index));
    const subscript = addSubscripts(affineIndex(indices[dimension]!), -1n, shift);
    return { ...subscript, clipped: shift.constant !== 0n || shift.offset !== undefined };
  });
  return { ...source, subscripts };
}

/** Tries each contraction in its other forms, one after another, if given the `sparsity` to do so. */
function cheapestForm(written: Term, target: Target, scheduler: Scheduler, sparsity: Sparsity | undefined) {
  let term = written;
  let schedule = scheduler.schedule(target, term);
  let distributed = false;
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
    const regroupedOnly = term;
    consider(multipliedOut(contraction, sparsity!), worthMultiplyingOut[hasSums ? "withSums" : "plain"]);
    distributed ||= term !== regroupedOnly;
  }
  return { schedule, regrouped: term !== written, distributed };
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
    if (stage === stages.at(-1)) return { ...stage, body };
    const target = { ...stage.target, name: names.get(stage.target.name)! };
    tensors.set(target.name, target);
    return { ...stage, target, body };
  });
}
