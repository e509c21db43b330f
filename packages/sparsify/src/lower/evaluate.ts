import { stepOf } from "../algebra/arithmetic";
import { foldRegion } from "../algebra/sparsity";
import { asComplex, differs, loadValue, mapParts, named, selectValue, type Value } from "../algebra/value";
import type { Block } from "../code/block";
import {
  and,
  any,
  convert,
  eq,
  FALSE,
  gt,
  index,
  lt,
  ne,
  operation,
  or,
  sub,
  TRUE,
} from "../code/expressions";
import type { Expr, Freedom, Variable } from "../code/ir";
import type { Reducer } from "../notation/operators";
import {
  type Access,
  type Apply,
  accessesOf,
  freeIndices,
  type Known,
  mapChildren,
  type Reduce,
  type Term,
} from "../notation/term";
import { dependsOnlyOn } from "../plan/pattern";
import { hasPlainSubscripts } from "../plan/rearrange";
import type { Context, Sink, Window } from "./context";
import { cursorOf, replaceOperands } from "./cursors";
import type { NestSpec, Site } from "./nest";
import { entriesOf } from "./storage";

type LowerNest = (context: Context, block: Block, term: Term, spec: NestSpec, site: Site) => unknown;

/** Turns terms whose indices are all known into values, each with the condition under which it is present. */
export class Evaluator {
  constructor(
    private readonly context: Context,
    private readonly block: Block,
    private readonly site: Site,
    private readonly lowerNest: LowerNest,
  ) {}

  /** Evaluates the parts of a term that no further loop changes. */
  hoist(term: Term): Term {
    if (term.kind === "known" || this.context.sparsity.support(term).region.kind === "none") return term;
    if (!freeIndices(term).every((name) => this.site.scope.has(name))) {
      return mapChildren(term, (child) => this.hoist(child));
    }
    const known = this.evaluate(term);
    const hint = term.kind === "access" ? `${term.tensor}_value` : "value";
    return {
      ...known,
      value: named(this.block, hint, known.value),
      present: this.block.let("present", known.present),
    };
  }

  evaluate(term: Term): Known {
    const { arithmetic, sparsity, storage } = this.context;
    const { region, fill } = sparsity.support(term);
    const known = (value: Value, present: Expr = TRUE): Known => ({
      kind: "known",
      value,
      present,
      fill,
      origin: term,
    });
    if (region.kind === "none") return known(fill!, FALSE);
    switch (term.kind) {
      case "known":
        return term;
      case "index":
        return known([convert(this.site.scope.get(term.index)!, arithmetic.scalar)]);
      case "size":
        return known([convert(this.context.size(term.index), arithmetic.scalar)]);
      case "access": {
        const { position, present } = cursorOf(term);
        const value =
          term.band === undefined
            ? loadValue(storage.get(term.tensor)!.values, position)
            : arithmetic.literal("1");
        return known(selectValue(present, value, arithmetic.zero), present);
      }
      case "apply":
        return known(...this.operation(term));
      case "reduce":
        return known(...this.reduction(term));
      case "literal":
      case "temporary":
        throw new Error(`a ${term.kind} term can't be left to evaluate`);
    }
  }

  /** One loop through some positions of an operand, across its fibres. Precondition: the term needs no coordinate. */
  alongEntries(
    term: Term,
    operand: Access,
    { low, high }: Window,
    visit: (block: Block, value: Value, position: Expr) => void,
    freedom: Freedom | undefined,
  ): void {
    const hoisted = this.hoist(term);
    const step = (body: Block, position: Expr) => {
      const entry = { ...operand, cursor: { level: operand.subscripts.length, position, present: TRUE } };
      const { value } = new Evaluator(this.context, body, this.site, this.lowerNest).evaluate(
        replaceOperands(hoisted, [entry]),
      );
      visit(body, value, position);
    };
    this.block.for("p", low, high, step, freedom);
  }

  /** The one operand of a sum over all of its entries, as in the square of a norm. */
  private summedWhole({ indices, body }: Reduce): Access | undefined {
    const { sparsity } = this.context;
    const { region } = sparsity.support(body);
    const operand = accessesOf(body).find(
      (part) =>
        freeIndices(part).length === indices.length &&
        freeIndices(part).every((name) => indices.includes(name)),
    );
    const others = accessesOf(body).filter((part) => part !== operand);
    if (operand === undefined || indices.length < 2 || !hasPlainSubscripts(operand) || others.length > 0)
      return undefined;
    const followsOperand = foldRegion(region, {
      all: true,
      none: false,
      leaf: (leaf) => leaf.kind === "access",
      and: (a, b) => a && b,
      or: (a, b) => a && b,
    });
    const isWhole = sparsity.keepsZero(body) || !sparsity.keepsZero(operand);
    return isWhole && followsOperand && dependsOnlyOn(body, operand, indices) ? operand : undefined;
  }

  private operation(term: Apply): [Value, Expr] {
    const { block } = this;
    const { arithmetic, sparsity } = this.context;
    const parts = term.operands.map((operand) => this.evaluate(operand));
    const [first, second] = parts as [Known, Known];
    if (term.operator === "nonzero") {
      const value = named(block, "value", first.value);
      const present = block.let("present", differs(value, arithmetic.literal("0")));
      return [
        arithmetic.semiring === undefined ? value : selectValue(present, value, arithmetic.zero),
        present,
      ];
    }
    // A literal stays one, since a literal zero annihilates nothing.
    const operands = term.operands.map((operand, at) =>
      sparsity.support(operand).literal ? operand : parts[at]!,
    );
    const evaluated = { ...term, operands };
    const condition = foldRegion<Expr>(sparsity.support(evaluated).region, {
      all: TRUE,
      none: FALSE,
      leaf: (leaf) => (leaf as Known).present,
      and,
      or,
    });
    const present = block.let("present", condition);
    if (term.operator === "either") return [selectValue(first.present, first.value, second.value), present];
    const values = parts.map(({ value }) => value);
    const value =
      term.operator === "mask" ? first.value : arithmetic.operate(block, term.operator, values, term.complex);
    return [
      sparsity.annihilators(evaluated).length > 0 ? selectValue(present, value, arithmetic.zero) : value,
      present,
    ];
  }

  private gaps({ indices: loops, body }: Reduce): Value {
    const { block, context } = this;
    const gaps = block.mutable("gaps", context.size(loops[0]!));
    const sink: Sink = { needsPresence: true, put: (inner) => inner.assign(gaps, sub(gaps, 1)) };
    this.lowerNest(context, block, body, { loops, sink, visitsAll: false }, this.site);
    return [convert(gaps, context.arithmetic.scalar)];
  }

  /** The first coordinate of the least or greatest value, of NaN if there is one, and −1 if there are no values. */
  private extremeIndex({ reducer, indices: loops, body, skipsAbsent }: Reduce): Value {
    const { block, context } = this;
    const { arithmetic, sparsity } = context;
    const best = block.mutable("best", arithmetic.identity(reducer as Reducer)[0]);
    const [place, gap] = [block.mutable("place", index(-1)), block.mutable("gap", index(0))];
    const beats = (a: Expr, b: Expr) =>
      or((reducer === "argmin" ? lt : gt)(a, b), arithmetic.isFloat ? and(ne(a, a), eq(b, b)) : FALSE);
    const { fill, literal } = sparsity.support(body);
    const skips = skipsAbsent === true && sparsity.keepsZero(body);
    // Absent entries all have one value, so only the first of them can win.
    const seesGap = !skips && !literal && fill !== undefined;
    const sink: Sink = {
      needsPresence: true,
      put: (inner, scope, [entry]) => {
        const [value, coordinate] = [inner.let("value", entry), scope.get(loops[0]!)!];
        inner.if(or(beats(value, best), lt(place, 0)), (better) => {
          better.assign(best, value);
          better.assign(place, coordinate);
        });
        inner.increase(gap, convert(eq(gap, coordinate), "index"));
      },
    };
    this.lowerNest(context, block, body, { loops, sink, visitsAll: !skips && !seesGap }, this.site);
    if (seesGap) {
      const wins = any([
        lt(place, 0),
        beats(fill[0], best),
        and(operation("not", beats(best, fill[0])), lt(gap, place)),
      ]);
      block.if(and(lt(gap, context.size(loops[0]!)), wins), (inner) => inner.assign(place, gap));
    }
    return [block.let("place", convert(place, arithmetic.scalar))];
  }

  /** Visits the body's region only. Where absent entries matter, it counts the others and then allows for them. */
  private reduction(term: Reduce): [Value, Expr] {
    const { block, context } = this;
    const { arithmetic, sparsity } = context;
    const { reducer, indices: loops, body } = term;
    if (reducer === "gaps") return [this.gaps(term), TRUE];
    if (reducer === "argmin" || reducer === "argmax") return [this.extremeIndex(term), TRUE];
    const step = (target: Block, a: Value, b: Value) => arithmetic.operate(target, stepOf(reducer), [a, b]);
    const identity = arithmetic.identity(reducer);
    const start = sparsity.isComplex(body) ? asComplex(identity) : identity;
    const total = mapParts(start, (part) =>
      block.mutable(reducer === "sum" ? "sum" : `${reducer}_value`, part),
    );
    const { fill, literal } = sparsity.support(body);
    const isPlain = sparsity.isPlainSum(term as Term);
    const canCount =
      reducer === "sum" ? arithmetic.semiring === undefined : reducer !== "prod" || sparsity.keepsZero(body);
    const counts =
      !isPlain && !term.skipsAbsent && fill !== undefined && !literal && canCount && loops.length === 1;
    const found = block.mutable("found", FALSE);
    const count = block.mutable("count", index(0));
    const sink: Sink = {
      needsPresence: true,
      freedom:
        isPlain && arithmetic.semiring === undefined
          ? { kind: "sums", sums: total as readonly Variable[] }
          : undefined,
      put: (inner, _scope, value) => {
        const next = step(inner, total, value);
        const parts = next.length === 1 ? next : named(inner, "next", next);
        for (const [at, part] of parts.entries()) inner.assign(total[at] as Variable, part);
        if (counts) inner.increase(count);
        else inner.assign(found, TRUE);
      },
    };
    const whole = isPlain ? this.summedWhole(term) : undefined;
    if (whole === undefined)
      this.lowerNest(
        context,
        block,
        body,
        { loops, sink, visitsAll: !counts && !sparsity.keepsZero(body) },
        this.site,
      );
    else {
      const entries = {
        low: index(0),
        high: convert(entriesOf(context.storage.get(whole.tensor)!), "index"),
      };
      this.alongEntries(
        body,
        whole,
        entries,
        (inner, value) => sink.put(inner, this.site.scope, value),
        sink.freedom,
      );
    }
    if (term.skipsAbsent)
      return [selectValue(found, total, arithmetic.zero), sparsity.keepsZero(term) ? found : TRUE];
    if (!counts) return [total, sparsity.keepsZero(term) ? found : TRUE];

    const size = context.size(loops[0]!);
    if (reducer === "prod") {
      const isFull = and(eq(count, size), term.sparse ? gt(count, 0) : TRUE);
      return [selectValue(isFull, total, arithmetic.zero), term.sparse ? isFull : TRUE];
    }
    const missing: Value = [convert(sub(size, count), arithmetic.scalar)];
    const rest = reducer === "sum" ? arithmetic.operate(block, "mul", [missing, fill]) : fill;
    const value = selectValue(lt(count, size), step(block, total, rest), total);
    return term.sparse ? [selectValue(gt(count, 0), value, arithmetic.zero), gt(count, 0)] : [value, TRUE];
  }
}
