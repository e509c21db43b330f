// Writes a tree of loops, with its threads and its jammed lanes.

import { Polynomial } from "@x/base";
import type { Bound } from "@x/schedule";
import {
  type Access,
  accessesOf,
  type Counter,
  fragmentsOf,
  isConditionalWrite,
  isTestableIn,
  type Loop,
  leavesGaps,
  loopsOf,
  mentions,
  pathsOf,
  perfectNest,
  type Reference,
  runsOf,
  type Scalar,
  type Statement,
  statementsOf,
  strideOf,
  type Tree,
} from "../nest";
import { isUnrolled } from "../plan/cost";
import { interiorOf, kernelAt, lanesOf, type Stream } from "../plan/kernels";
import { privateScalarsOf } from "../plan/restructure";
import { coefficientOf } from "../polyhedra";
import { KernelWriter } from "./kernels";
import {
  blockBounds,
  dimensionsOf,
  expandedScalar,
  laneLoops,
  meetsTriangle,
  overLanes,
  type Position,
  type Span,
  spanOf,
} from "./lanes";
import { Block, type Surroundings } from "./runs";
import { laneBody } from "./selects";
import { type Code, exactly, lines, SIMD, type Writer } from "./writer";

/** Of a loop whose iterations differ in length, for each time that a thread asks for more. */
const CHUNK = 8;

export class LoopWriter {
  constructor(private readonly writer: Writer) {}

  write(loop: Loop): Code {
    return this.#loop(loop, { loops: [], declared: new Set(), expanded: new Map(), tested: 0 });
  }

  /** @param from The vector lanes to run, if not their whole block. Such lanes get no tiles. */
  #loop(loop: Loop, position: Position, from?: Span): Code {
    const { writer } = this;
    const [guard, ...others] = statementsOf(loop).map(({ guards }) => guards[position.tested]);
    if (
      guard !== undefined &&
      others.every((each) => each === guard) &&
      isTestableIn(guard, position.loops)
    ) {
      const block = new Block(writer, position);
      const head = `if (${block.textOf(guard.condition).join(" ")})`;
      const inside = this.#loop(
        loop,
        { ...position, declared: block.declared, tested: position.tested + 1 },
        from,
      );
      const tested = writer.under(head, [...inside, []]);
      return [block.code.length === 0 ? tested : writer.under("", [...block.code, tested])];
    }
    const kernel = from === undefined ? kernelAt(writer.setting, loop, position.loops) : undefined;
    if (kernel !== undefined)
      return new KernelWriter(writer, kernel, position).write((lanes) => this.#loop(loop, position, lanes));
    const interior = interiorOf(writer.setting, loop, position.loops);
    if (interior !== undefined) return this.#withEdges(loop, interior, position);
    // Nothing may stand between collapsed loops.
    const chain = perfectNest(loop);
    const group = loop.isThreaded
      ? chain.slice(
          0,
          [...chain, undefined].findIndex((each) => !each?.isThreaded),
        )
      : [loop];
    const loops = [...position.loops, ...group];
    const parts = group.map((each) => this.#header(each, loops.slice(0, loops.indexOf(each))));
    const body = this.#body(group.at(-1)!.body, { ...position, loops }, from);
    const isLastLanes = group.some(({ jam }) => jam) && laneLoops(loops).length === 2;
    const tested = writer.provided(
      isLastLanes ? meetsTriangle(loops, (each) => spanOf(writer, each)) : [],
      body,
    );
    const pragmas = !loop.isThreaded && this.#isVector(loop, position) ? [SIMD] : [];
    const inner = [...parts.flatMap(({ end }) => (end === undefined ? [] : [[end]])), ...tested];
    const code = parts.reduceRight<Code>(
      (within, { header }) => [writer.under([...pragmas, header], within)],
      inner,
    );
    return loop.isThreaded ? [writer.parallel(this.#clauses(group), code)] : code;
  }

  /** The first few iterations as they are, then the interior through pointers, and then the last few as they are. */
  #withEdges(loop: Loop, { operands, regularIf }: Stream, position: Position): Code {
    const { writer } = this;
    const { counter, bounds } = loop;
    const [from, to] = ["from", "to"].map((end) =>
      Polynomial.variable(writer.name(`${counter.label}_${end}`)),
    ) as [Polynomial, Polynomial];
    const whole = writer.ends(counter.name, bounds);
    const regular = writer.ends(
      counter.name,
      writer.setting.inside(position.loops).irredundant([...bounds, ...regularIf]),
    );
    const ends = lines(
      writer.constant(`${from}`, regular.lower),
      writer.constant(`${to}`, { kind: "max", operands: [exactly(from.minus(1n)), regular.upper] }, 1n),
    );
    const declarationOf = (each: Counter): string | undefined =>
      each === counter ? writer.constant(counter.name, exactly(from)) : undefined;
    const atFirst = new Block(writer, { ...position, declarationOf });
    const pointers = new Map<Access, string>();
    for (const [index, { access, code }] of operands.entries()) {
      const { name, type } = access.array;
      const pointer = writer.name(`${name}_at`, index);
      const element = atFirst.textOf(code!).join(" ");
      atFirst.code.push([`const ${type.text} *const ${pointer} = &${element};`]);
      pointers.set(access, `${pointer}[${counter.name} - ${from}]`);
    }
    const over = (lower: Bound, upper: Bound, replacement?: Surroundings["replacement"]): string[] => {
      const header = writer.header(counter.name, lower, upper, 1n);
      const isVector = replacement !== undefined && hasVectorAccesses(statementsOf(loop), loop);
      const inside = { ...position, loops: [...position.loops, loop], replacement };
      return writer.under([...(isVector ? [SIMD] : []), header], this.#body(loop.body, inside));
    };
    const code = [
      ...ends,
      over(whole.lower, { kind: "min", operands: [exactly(from.minus(1n)), whole.upper] }),
      ...writer.provided(
        [to.minus(from).minus(1n)],
        [...atFirst.code, over(exactly(from), exactly(to.minus(1n)), (access) => pointers.get(access))],
      ),
      over(exactly(to), whole.upper),
    ];
    return [writer.under("", code)];
  }

  #header(loop: Loop, outer: readonly Loop[]): { readonly header: string; readonly end?: string } {
    const { writer } = this;
    // Each thread gets the same end of the arrays in every loop, which its cache still holds.
    const counter = loop.isThreaded ? { ...loop.counter, isDescending: false } : loop.counter;
    if (loop.jam === undefined) return { header: writer.over(counter, loop.bounds) };
    const { start, end } = spanOf(writer, loop);
    const { lower, upper } = writer.ends(loop.counter.name, blockBounds(writer, loop, outer));
    const size = BigInt(loop.jam.block);
    const header = writer.header(`${start}`, lower, upper, size);
    return {
      header,
      end: writer.constant(`${end}`, { kind: "min", operands: [exactly(start.plus(size - 1n)), upper] }, 1n),
    };
  }

  #clauses(group: readonly Loop[]): string[] {
    const inside = loopsOf(...group.at(-1)!.body);
    const follows = ({ counter, bounds }: Loop): boolean => {
      const sides = (sign: bigint): Polynomial[] =>
        bounds.filter((form) => coefficientOf(form, counter.name) * sign > 0n);
      const lengths = sides(1n).flatMap((lower) => sides(-1n).map((upper) => lower.plus(upper)));
      return lengths.some((length) => group.some((each) => mentions(length, each.counter)));
    };
    const isUneven =
      inside.some(({ counter }) => this.writer.setting.isTriangular(counter)) && inside.some(follows);
    // Handing out work costs too much for any but large blocks, of which there may be few.
    const hasBlocks =
      loopsOf(group[0]!).some(({ jam }) => jam?.role === "row") || (isUneven && group.some(({ jam }) => jam));
    const schedule = hasBlocks ? ["schedule(dynamic)"] : isUneven ? [`schedule(dynamic, ${CHUNK})`] : [];
    return [...(group.length > 1 ? [`collapse(${group.length})`] : []), ...schedule];
  }

  #isVector(loop: Loop, { loops }: Position): boolean {
    const isInnermost =
      lanesOf([...loops, loop]).vector === undefined &&
      loop.body.every((tree) => isUnrolled(this.writer.setting, tree));
    return (
      isInnermost &&
      !this.writer.setting.isShort(loop.counter) &&
      hasVectorAccesses(statementsOf(loop), loop) &&
      this.writer.setting.dependences.isParallel(loop, loops)
    );
  }

  #body(trees: readonly Tree[], outer: Position, from?: Span): Code {
    const { writer } = this;
    const { loops } = outer;
    const lanes = laneLoops(loops);
    const expanded = new Map(outer.expanded);
    const block = new Block(writer, outer);
    const position: Position = { loops, declared: block.declared, expanded, tested: outer.tested };
    const parts = runsOf(trees);
    const needed = statementsOf(...trees).flatMap(fragmentsOf);
    const isOpen = ({ target }: Reference): boolean =>
      loops.some(({ counter, jam }) => counter === target && jam === undefined);
    for (const variable of loops.flatMap(({ counter }) => counter.variable ?? []))
      if (needed.includes(variable.declaration) && variable.declaration.references.every(isOpen))
        block.need(variable);
    const uses = (part: Loop | Statement[], scalar: Scalar): boolean =>
      privateScalarsOf(...[part].flat()).includes(scalar);
    const own = privateScalarsOf(...trees).filter((scalar) => scalar.home.length === loops.length);
    for (const part of parts) {
      const isRun = Array.isArray(part);
      for (const scalar of own.filter((each) => uses(part, each) && !block.declared.has(each))) {
        const isShared = !isRun || parts.some((other) => other !== part && uses(other, scalar));
        if (lanes.length > 0 && isShared) {
          expanded.set(scalar, lanes);
          block.declared.add(scalar);
          block.code.push([
            writer.array(
              scalar.type,
              scalar.name,
              dimensionsOf(lanes, "block"),
              this.#isTiled(scalar, trees, loops) ||
                accessesOf(...trees).some((access) => access.array === scalar && isConditionalWrite(access)),
            ),
          ]);
        } else if (isShared && (!isRun || part.some(({ guards }) => guards.length > 0)))
          block.declare(scalar);
      }
      if (!isRun) {
        // The buffers of two kernels may have the same names.
        const code = this.#loop(part, position, from);
        block.code.push(
          ...(code.length > 1 && parts.filter((each) => !Array.isArray(each)).length > 1
            ? [writer.under("", code)]
            : code),
        );
      } else if (lanes.length === 0) block.addRun(part, outer.tested);
      else {
        const { code } = laneBody(
          writer,
          { declared: block.declared, replacement: (access) => expandedScalar(writer, position, access) },
          part,
          outer.tested,
        );
        block.code.push(...overLanes(writer, loops, code, hasVectorAccesses(part, lanes.at(-1)!), from));
      }
    }
    return block.statements();
  }

  /** A register tile copies every lane of a scalar, even those that hold no value yet, so it starts as zeros. */
  #isTiled(scalar: Scalar, trees: readonly Tree[], outer: readonly Loop[]): boolean {
    return [...pathsOf(trees, outer)].some(
      ([statement, path]) =>
        privateScalarsOf(statement).includes(scalar) &&
        path.some(
          (loop, depth) =>
            depth >= outer.length && kernelAt(this.writer.setting, loop, path.slice(0, depth)) !== undefined,
        ),
    );
  }
}

/** Whether a vector instruction can do each of a run's accesses and calls for neighbouring iterations of a loop. */
export function hasVectorAccesses(run: readonly Statement[], { counter }: Pick<Loop, "counter">): boolean {
  return (
    !run.some(({ work }) => work.hasCall) &&
    accessesOf(...run).every(
      (access) =>
        access.array.kind === "scalar" ||
        (strideOf(access, counter) !== "other" && !leavesGaps(access, run, counter)),
    )
  );
}
