import { typeRange } from "@x/base";
import { type Block, type InstructionOf, type Phi, type Select, terminator, type Value } from "@x/ir";
import { type Expr, reading, UNBOUNDED } from "../expression";
import { isEquality, isLess, isStrict, signednessOf } from "../reason/predicate";
import type { Analysis } from "./analysis";
import { blockOf, type Computed, isComputed, isTracked, type View, widthOf } from "./operations";

export function translateSelect(analysis: Analysis, value: Computed & Select, view: View): Expr | undefined {
  const { context } = analysis;
  const [condition, ifTrue, ifFalse] = value.operands;
  const choice = choose(analysis, value, condition, ifTrue, ifFalse, view);
  if (choice !== undefined || view !== "machine" || widthOf(value) !== 1) return choice;
  // c ? x : k = k + (c ? x − k : 0), where x counts only if c is true.
  const [test, yes, no] = value.operands.map((operand) => analysis.use(operand, view, blockOf(value))) as [
    Expr,
    Expr,
    Expr,
  ];
  if (no.kind === "constant")
    return context.add(no, context.extremum("umin_seq", test, context.sub(yes, no)));
  if (yes.kind !== "constant") return undefined;
  return context.add(yes, context.extremum("umin_seq", context.not(test), context.sub(no, yes)));
}

export function translatePhi(analysis: Analysis, phi: InstructionOf<Phi>, view: View): Expr | undefined {
  const { dominators, loops } = analysis.code;
  const { block } = phi;
  const loop = loops.loopOf(block);
  if (loop?.header === block) return analysis.inductions.recurrenceOf(phi, loop, view);

  const arms = phi.operands.filter(
    (operand, index) => operand !== phi && dominators.contains(phi.incoming[index]!),
  );
  const first = arms[0] && analysis.use(arms[0], view, block);
  if (arms.every((arm) => analysis.use(arm, view, block) === first)) return first;

  const fork = dominators.parent(block)!;
  const branch = terminator(fork);
  const condition = branch.op === "br" ? branch.operands[0] : undefined;
  if (condition === undefined || phi.operands.length !== 2 || loops.loopOf(fork) !== loop) return undefined;
  const follows = (from: Block, side: Block): boolean =>
    side === block ? from === fork : side.predecessors.length === 1 && dominators.dominates(side, from);
  const [ifTrue, ifFalse] = fork.successors.map(
    (side) => phi.operands[phi.incoming.findIndex((from) => follows(from, side))],
  );
  return ifTrue && ifFalse && choose(analysis, phi, condition, ifTrue, ifFalse, view);
}

/** `condition ? ifTrue : ifFalse`, where that is one arm, or a minimum or maximum plus an offset. */
function choose(
  analysis: Analysis,
  result: Computed,
  condition: Value,
  ifTrue: Value,
  ifFalse: Value,
  view: View,
): Expr | undefined {
  const { context, everywhere } = analysis;
  const block = blockOf(result);
  if (condition.kind === "int") return analysis.use(condition.value === 0n ? ifFalse : ifTrue, view, block);
  const [yes, no] = [analysis.use(ifTrue, view, block), analysis.use(ifFalse, view, block)];
  if (yes === no) return yes;
  if (!isComputed(condition) || condition.op !== "icmp" || result.type.kind !== "int") return undefined;
  const { predicate, operands } = condition;
  const width = widthOf(operands[0]);
  if (!isTracked(operands[0]) || width > yes.width) return undefined;

  const signedness = signednessOf(predicate);
  const [left, right] = operands.map((operand) => {
    if (width === yes.width) return context.pointerToInteger(analysis.use(operand, "machine", block));
    const integer = analysis.use(operand, signedness, block);
    return yes.width === UNBOUNDED ? integer : everywhere.narrow(integer, yes.width);
  }) as [Expr, Expr];
  if (isEquality(predicate))
    return predicate === "eq" ? whenEqual(left, right, yes, no) : whenEqual(left, right, no, yes);

  const bounds = [right];
  if (right.kind === "constant") {
    // x < c is x ≤ c − 1, and optimisers prefer one spelling whatever the arms are.
    const neighbour =
      reading(right.value, width, signedness) + (isLess(predicate) === isStrict(predicate) ? -1n : 1n);
    const { min, max } = typeRange(width, signedness);
    if (neighbour >= min && neighbour <= max) bounds.push(context.constant(neighbour, right.width));
  }
  const order = signedness === "signed" || yes.width === UNBOUNDED ? "s" : "u";
  for (const bound of bounds) {
    const same = context.sub(yes, left);
    if (same === context.sub(no, bound)) {
      return context.add(context.extremum(`${order}${isLess(predicate) ? "min" : "max"}`, left, bound), same);
    }
    const crossed = context.sub(yes, bound);
    if (crossed === context.sub(no, left)) {
      return context.add(
        context.extremum(`${order}${isLess(predicate) ? "max" : "min"}`, left, bound),
        crossed,
      );
    }
  }
  return undefined;
}

/** `left == right ? yes : no`. */
function whenEqual(left: Expr, right: Expr, yes: Expr, no: Expr): Expr | undefined {
  const { context, width } = left;
  const gap = context.sub(left, right);
  const change = context.sub(no, yes);
  if (change === gap || change === context.negate(gap)) return no;
  if (right.kind !== "constant" || right.value !== 0n) return undefined;
  // x == 0 ? 1 + y : x + y is umax(x, 1) + y.
  const one = context.constant(1n, width);
  if (context.sub(left, change) === one) {
    return context.add(
      context.extremum(width === UNBOUNDED ? "smax" : "umax", left, one),
      context.sub(no, left),
    );
  }
  const isMinimum = (no.kind === "umin" || no.kind === "umin_seq") && no.operands.includes(left);
  return isMinimum && yes === right ? context.extremum("umin_seq", left, ...no.operands) : undefined;
}
