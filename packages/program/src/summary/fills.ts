// Recognises the loops that fill a table with distinct values, with a running sum, or with evenly spaced pointers.
import {
  Flag,
  type Instruction,
  type InstructionOf,
  incomingValue,
  isCall,
  type Loop,
  phisOf,
  type Store,
  terminator,
  type Value,
} from "@x/ir";
import { affineIn, constantValue, type Expr, isInvariant, UNBOUNDED } from "@x/scev";
import type { FunctionContext } from "./context";
import type { Fill, IntegerSum, Moment } from "./flow";
import { extentsOver, toIntegerSum } from "./integer-sums";
import { rootOf } from "./references";
import { areWrittenAlike } from "./swaps";

type Write = InstructionOf<Store>;

/** A fill, and its stores outside the loop. */
type Found = Omit<Fill, "cover"> & { readonly others?: readonly Write[] };

/** Gives the stores of a function their roles as parts of fills, or as repeats. */
export function findFills(context: FunctionContext): void {
  const { prepared, flow } = context;
  if (!flow.control.isStructured) return;
  const stores = prepared.body.blocks.flatMap(({ instructions }) =>
    instructions.filter((each) => each.op === "store"),
  );
  for (const store of stores) {
    const loop = prepared.loops.loopOf(store.block);
    const { type } = store.operands[1];
    if (loop === undefined || (type.kind !== "int" && type.kind !== "pointer")) continue;
    if (flow.references.of(store.operands[0])?.[2] === 0 && !isPhi(rootOf(store.operands[0]))) continue;
    if (repeats(store.operands[1], loop)) flow.roles.set(store, { kind: "repeat" });
    // The values of one run of the loop are compared, so it must have only one.
    else if (loop.parent === undefined && store.bytes > 1)
      new FillFinder(context, store, loop, stores).record();
  }
}

function isPhi(value: Value): boolean {
  return value.kind === "instruction" && value.op === "phi";
}

/** Whether a value that a loop stores is sure or very likely to occur again. */
function repeats(value: Value, loop: Loop): boolean {
  if (value.kind !== "instruction") return true;
  if (!loop.contains(value.block)) return true;
  const [first, second] = value.operands;
  if (/^(sext|zext|trunc)$/.test(value.op)) return repeats(first!, loop);
  if (/^[su]rem$/.test(value.op)) return isCall(first!) && first.operands.length === 1;
  return /^[su]div$/.test(value.op) && isPhi(first!) && second?.kind === "int" && second.value > 1n;
}

class FillFinder {
  constructor(
    private readonly context: FunctionContext,
    private readonly store: Write,
    private readonly loop: Loop,
    private readonly stores: readonly Write[],
  ) {}

  record(): void {
    const { flow } = this.context;
    const { store } = this;
    const found =
      store.operands[1].type.kind === "pointer"
        ? (this.#chainedRows() ?? this.#rows())
        : (this.#unique() ?? this.#increasing());
    if (found === undefined) return;
    const { others = [], ...fill } = found;
    const bases = [store, ...others].map((each) => {
      const { base } = this.#evolution.addressOf(
        each.operands[fill.kind === "rows" && !fill.chainStart ? 1 : 0],
        each.block,
      );
      return flow.references.of(this.#evolution.valueOf(base));
    });
    if (bases.includes(undefined) || others.some((each) => flow.roles.has(each))) return;
    const index =
      flow.fills.push({
        ...fill,
        cover: fill.kind === "rows" ? undefined : this.#cover(others, fill.chainStart !== undefined),
      }) - 1;
    for (const [k, each] of [store, ...others].entries())
      flow.roles.set(each, { kind: "fill", fill: index, base: bases[k]! });
  }

  get #evolution() {
    return this.context.evolution();
  }

  #affine(expr: Expr | undefined): { start: Expr; step: Expr } | undefined {
    return expr && affineIn(expr, this.#evolution.loopOf(this.loop));
  }

  #offsetOf(access: Instruction, operand = 0): Expr | undefined {
    const { offset, exact } = this.#evolution.addressOf(access.operands[operand]!, access.block);
    return exact ? offset : undefined;
  }

  /** Where the store writes in the first iteration, if it goes on to each next element. */
  #firstOffset(): Expr | undefined {
    const affine = this.#affine(this.#offsetOf(this.store));
    return constantValue(affine?.step) === BigInt(this.store.bytes) ? affine!.start : undefined;
  }

  #rows(): Found | undefined {
    const pitch = this.#pitchOf(this.#affine(this.#distance())?.step);
    return pitch && { kind: "rows", increments: [], pitch };
  }

  /** `m[i] = m[i - 1] + n` and `m[i] = m[0] + i * n`, with the stores before the loop that set the first row. */
  #chainedRows(): Found | undefined {
    const { store, loop } = this;
    const { dominators } = this.context.prepared;
    const [first, row] = [this.#firstOffset(), rootOf(store.operands[1])];
    if (first === undefined || !this.#isOwnLoad(row) || !dominators.dominates(store.block, loop.latches[0]!))
      return undefined;
    const { context } = first;
    const [read, distance] = [this.#offsetOf(row), this.#affine(this.#distance())];
    if (read === undefined || distance === undefined) return undefined;
    const before = (offset: Expr) => context.offset(offset, -BigInt(store.bytes));
    const isFromLast = read === before(this.#offsetOf(store)!) && constantValue(distance.step) === 0n;
    const isFromFirst =
      read === first
        ? constantValue(distance.start) === 0n
        : read === before(first) && distance.start === distance.step;
    const pitch = this.#pitchOf(isFromLast ? distance.start : isFromFirst ? distance.step : undefined);
    const others = this.#siblings().filter(
      (each) =>
        dominators.dominates(each.block, loop.header) &&
        this.#offsetOf(each) === (isFromLast ? before(first) : read),
    );
    return pitch && { kind: "rows", increments: [], pitch, others, chainStart: this.#start() };
  }

  /** The bytes from its base to the pointer that is stored. They may wrap around, as no row that can be used does. */
  #distance(): Expr | undefined {
    const { store } = this;
    const exact = this.#offsetOf(store, 1);
    if (this.#affine(exact) !== undefined) return exact;
    const { base } = this.#evolution.addressOf(store.operands[1], store.block);
    return base.context.sub(this.#evolution.expressionOf(store.operands[1], store.block)!, base);
  }

  #pitchOf(step: Expr | undefined): IntegerSum | undefined {
    const extents = extentsOver(this.context.flow.integers, this.context);
    const pitch =
      step && toIntegerSum(step.width === UNBOUNDED ? extents.exact(step) : extents.congruent(step));
    return pitch?.length ? pitch : undefined;
  }

  /** Whether a value is loaded in the loop, from the table that is filled. */
  #isOwnLoad(value: Value): value is Instruction {
    const [address, stored] = this.store.operands;
    return (
      value.kind === "instruction" &&
      value.op === "load" &&
      value.type === stored.type &&
      this.loop.contains(value.block) &&
      areWrittenAlike(rootOf(value.operands[0]), rootOf(address))
    );
  }

  /** The stores to the same table that lie in no loop. */
  #siblings(): Write[] {
    const { store } = this;
    return this.stores.filter(
      (each) =>
        this.context.prepared.loops.loopOf(each.block) === undefined &&
        each.bytes === store.bytes &&
        areWrittenAlike(rootOf(each.operands[0]), rootOf(store.operands[0])),
    );
  }

  #start(): Moment {
    return this.context.flow.control.momentOf(terminator(this.loop.preheader!));
  }

  #unique(): Found | undefined {
    const { operands, block } = this.store;
    const step = constantValue(this.#affine(this.#evolution.integerOf(operands[1], "signed", block))?.step);
    return step ? { kind: "unique", increments: [] } : undefined;
  }

  #increasing(): Found | undefined {
    const { store, loop } = this;
    const first = this.#firstOffset();
    if (first === undefined) return undefined;
    const { context } = first;
    const below = context.offset(first, -BigInt(store.bytes));
    const siblings = this.#siblings();
    const { dominators } = this.context.prepared;
    const opening = siblings.find(
      (each) => dominators.dominates(each.block, loop.header) && this.#offsetOf(each) === below,
    );
    const [, value] = store.operands;

    // start[i + 1] = start[i] + count[i]
    const previous = context.offset(this.#offsetOf(store)!, -BigInt(store.bytes));
    const isPrevious = (each: Value): boolean => this.#isOwnLoad(each) && this.#offsetOf(each) === previous;
    const added = this.#increments(isPrevious, [value]);
    if (added)
      return {
        kind: "increasing",
        increments: added,
        others: opening && [opening],
        chainStart: this.#start(),
      };

    // start[i] = total; total += count[i]
    const closing = siblings.find((each) => this.#closes(each));
    for (const phi of phisOf(loop.header)) {
      const initial = incomingValue(phi, loop.preheader!);
      const upTo = this.#increments(
        (each) => each === phi,
        [value, ...(closing ? [closing.operands[1]] : [])],
      );
      const onward =
        upTo && this.#increments((each) => each === value, [incomingValue(phi, loop.latches[0]!)]);
      if (!upTo || !onward) continue;
      const opens =
        opening !== undefined && areWrittenAlike(opening.operands[1], initial) && initial.kind === "int";
      const others = [...(opens ? [opening] : []), ...(closing ? [closing] : [])];
      return { kind: "increasing", increments: [...upTo, ...onward], others };
    }
    return undefined;
  }

  /** Whether a store comes after the loop's last test, and writes past all that the loop wrote. */
  #closes(later: Write): boolean {
    const { loop, store } = this;
    if (loop.exiting.length !== 1 || loop.exiting[0] !== loop.header || store.block === loop.header)
      return false;
    if (!this.context.prepared.dominators.dominates(loop.header, later.block)) return false;
    const offset = this.#offsetOf(later);
    return (
      offset?.variesIn.length === 0 &&
      this.#evolution.factsAt(store.block).proves("slt", this.#offsetOf(store)!, offset)
    );
  }

  /** What is added on the ways from a start to the values, if all ways lead there within one iteration. */
  #increments(isStart: (value: Value) => boolean, values: readonly Value[]): number[] | undefined {
    const { integers } = this.context.flow;
    const leadsToStart = (value: Value, depth: number): boolean =>
      isStart(value) ||
      (depth > 0 &&
        value.kind === "instruction" &&
        (isPhi(value) || value.op === "add") &&
        value.operands.some((operand) => leadsToStart(operand, depth - 1)));
    const increments: number[] = [];
    const chain = new Set(values);
    let isReached = false;
    for (const value of chain) {
      if (isStart(value)) {
        isReached = true;
        continue;
      }
      if (value.kind !== "instruction" || value.block === this.loop.header || chain.size > 32)
        return undefined;
      if (value.op === "phi") for (const operand of value.operands) chain.add(operand);
      else if (value.op === "add" && value.flags & Flag.nsw) {
        const [left, right] = value.operands;
        const [running, added] = leadsToStart(left, 4) ? [left, right] : [right, left];
        const index = integers.of(added);
        if (index === undefined) return undefined;
        increments.push(index);
        chain.add(running);
      } else return undefined;
    }
    return isReached ? increments : undefined;
  }

  /**
   * Set if the stores leave no element out, from the base up to some end.
   * @param isChained The sequence goes on from the element before the loop's first, whatever that holds.
   */
  #cover(others: readonly Write[], isChained: boolean): Fill["cover"] {
    const { loop, store, context } = this;
    const { control, integers } = context.flow;
    const { dominators } = context.prepared;
    const [exit] = loop.exits;
    if (loop.exits.length !== 1 || exit!.from !== loop.header) return undefined;
    if (!dominators.dominates(store.block, loop.latches[0]!) || store.block === loop.header) return undefined;
    const closing = others.find((each) => dominators.dominates(loop.header, each.block));
    const opened = isChained ? 1 : others.length - (closing ? 1 : 0);
    const count = this.#evolution.backedgeCount(loop).exact?.integer;
    if (count === undefined || constantValue(this.#firstOffset()) !== BigInt(opened * store.bytes))
      return undefined;
    const extents = extentsOver(integers, context);
    let bytes = extents.bound(count, "low", store.block)?.plus(BigInt(opened)).times(BigInt(store.bytes));
    if (closing) {
      const offset = this.#offsetOf(closing)!;
      const follows =
        isInvariant(offset, this.#evolution.loopOf(loop)) && bytes && extents.exact(offset)?.equals(bytes);
      bytes = follows ? bytes!.plus(BigInt(store.bytes)) : undefined;
    }
    const sum = toIntegerSum(bytes);
    const end = closing ? control.momentOf(closing) : control.momentAfter(loop.header, exit!.to);
    return sum && end && { bytes: sum, end, isCertain: control.isCertain(closing?.block ?? exit!.to) };
  }
}
