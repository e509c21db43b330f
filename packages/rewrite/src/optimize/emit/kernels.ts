// Writes a kernel as register tiles.
//
// The shape of the innermost loops is the one that GCC and clang both keep in registers: constant trip counts, the
// rows unrolled around a vector loop, and a small array that is copied in and out with constant subscripts.

import { Polynomial } from "@x/base";
import { decline } from "../../refusal";
import { withElse } from "../../text/lines";
import {
  type Access,
  accessesOf,
  type Counter,
  isSameElement,
  isWrite,
  type Loop,
  strideOf,
  withDefinitions,
} from "../nest";
import {
  isAlwaysPacked,
  isRunOfLanes,
  type Kernel,
  MAX_LANES,
  type Operand,
  type PackedOperand,
  uniformGuards,
} from "../plan/kernels";
import { coefficientOf } from "../polyhedra";
import {
  dimensionsOf,
  expandedScalar,
  laneLoops,
  laneSubscripts,
  meetsTriangle,
  overLanes,
  type Position,
  type Span,
  spanOf,
  within,
} from "./lanes";
import { Block, type Surroundings } from "./runs";
import { laneBody } from "./selects";
import { type Code, exactly, lines, SIMD, type Writer } from "./writer";

/** The iterations of a kernel that one packing covers. It keeps the buffers within the first two caches. */
const PACKED_DEPTH = 128;
/** The same, where it must hold a whole window whose size is not known: one of 16 by 16. */
const PACKED_WINDOW = 256;

export class KernelWriter {
  readonly #lanes: readonly Loop[];

  constructor(
    private readonly writer: Writer,
    private readonly kernel: Kernel,
    private readonly position: Position,
  ) {
    this.#lanes = laneLoops(position.loops);
  }

  /** @param plain The kernel's loops without tiles, for some of the lanes. */
  write(plain: (lanes: Span) => Code): Code {
    const { writer, kernel, position } = this;
    for (const { array } of kernel.accumulators.map(({ access }) => access))
      if (array.kind === "scalar" && !position.expanded.has(array))
        decline(`${array.name} has no copy for each lane of a register tile`);
    return writer.provided(kernel.runsIf, kernel.row === undefined ? this.#streamed(plain) : this.#padded());
  }

  /** Full tiles straight on the user's arrays, and plain loops at the edges. */
  #streamed(plain: (lanes: Span) => Code): Code {
    const { writer, kernel } = this;
    const { vector, stream } = kernel;
    const { name, label } = vector.counter;
    const block = spanOf(writer, vector);
    const tile = this.#tileOf(vector);
    const header = writer.header(
      `${tile.start}`,
      exactly(block.start),
      exactly(block.end.minus(1n)),
      BigInt(vector.jam!.tile!),
    );
    const home = (operand: Operand, within: Block): string => {
      const { array } = operand.access;
      return array.kind === "scalar"
        ? array.name + this.#tileSubscripts(this.position.expanded.get(array)!, false)
        : within.textOf(operand.code!).join(" ");
    };
    const headers = kernel.loops.map((loop) => writer.over(loop.counter, loop.bounds));
    // A second read under a test of the first goes through the same pointer, so a compiler sees that it is safe.
    const pointed = (access: Access): Operand | undefined =>
      stream.operands.some((each) => each.access === access) ||
      isRunOfLanes(access, kernel.run, vector.counter)
        ? stream.operands.find((each) => isSameElement(each.access, access))
        : undefined;
    const distinct = stream.operands.filter((operand) => pointed(operand.access) === operand);
    const atFirstLane = this.#atFirstLane();
    const pointerOf = (operand: Operand): string => this.#nameOf(operand, distinct, "lanes");
    const pointers = distinct.map(
      (operand) =>
        `const ${operand.access.array.type.text} *const ${pointerOf(operand)} = &${atFirstLane.textOf(operand.code!).join(" ")};`,
    );
    const replacement = (access: Access): string | undefined => {
      const operand = pointed(access);
      return operand && `${pointerOf(operand)}[${this.#laneOf(vector)}]`;
    };
    const fast = this.#tile(headers, home, replacement, (lanes) =>
      writer.provided(stream.guards ?? [], [...atFirstLane.code, ...lines(...pointers), ...lanes]),
    );
    const atWorstLane = (form: Polynomial): Polynomial =>
      form.substitute((each) =>
        each === name ? (coefficientOf(form, name) > 0n ? tile.start : tile.end.minus(1n)) : undefined,
      );
    const tests = writer.setting.polyhedra.irredundant([
      block.end.minus(tile.end),
      ...stream.regularIf.map(atWorstLane),
    ]);
    const end = Polynomial.variable(writer.name(`${label}1_end`));
    const rest = writer.constant(`${end}`, {
      kind: "min",
      operands: [exactly(tile.end), exactly(block.end)],
    });
    const [versions] = writer.provided(tests, [...fast, []]);
    return [
      writer.under(header, [
        withElse(versions!, [rest, ...plain({ start: tile.start, end }).flat()], writer.style),
      ]),
    ];
  }

  /** Packs the operands, and runs whole tiles even at the edges: the extra lanes compute values that nothing reads. */
  #padded(): Code {
    const { writer, kernel, position } = this;
    const { loops, packed, accumulators, mayTrap } = kernel;
    const isWhole = (depth: number): boolean =>
      depth > 0 && loops.slice(depth).every(({ counter }) => writer.setting.isShort(counter));
    let depth = loops.findLastIndex((_, each) => !isWhole(each));
    const volumeFrom = (first: number): Polynomial =>
      loops
        .slice(first)
        .reduce((product, { counter }) => product.times(writer.setting.extentOf(counter)), Polynomial.of(1n));
    while ((volumeFrom(depth + 1).constant ?? 0n) > PACKED_DEPTH) depth++;
    const [blocked, ...whole] = loops.slice(depth) as [Loop, ...Loop[]];
    const volume = volumeFrom(depth + 1);
    const capacity = volume.constant === undefined ? PACKED_WINDOW : PACKED_DEPTH;
    if (volume.constant === undefined)
      writer.conditions.push(volume.negated().plus(BigInt(capacity)), volume.minus(1n));
    const outside = loops.slice(0, depth).map((loop) => writer.over(loop.counter, loop.bounds));

    const span = spanOf(writer, blocked);
    const { lower, upper } = writer.ends(blocked.counter.name, blocked.bounds);
    const stepName = writer.name(`${blocked.counter.label}_step`);
    const step =
      volume.constant === undefined
        ? Polynomial.variable(stepName)
        : Polynomial.of(BigInt(capacity) / volume.constant);
    const header = writer
      .header(`${span.start}`, lower, upper, BigInt(capacity))
      .replace(/\d+\)$/, `${step})`);
    const end = writer.constant(
      `${span.end}`,
      { kind: "min", operands: [exactly(span.start.plus(step).minus(1n)), upper] },
      1n,
    );
    const inner = [
      writer.over(blocked.counter, within(blocked, span)),
      ...whole.map((loop) => writer.over(loop.counter, loop.bounds)),
    ];
    const row = whole.reduce((text, { counter }) => {
      const offset = Polynomial.variable(counter.name).minus(writer.setting.rangeOf(counter).low);
      return `(${text}) * ${parenthesized(writer.value(writer.setting.extentOf(counter)))} + ${parenthesized(writer.value(offset))}`;
    }, `${blocked.counter.name} - ${span.start}`);

    const bufferOf = (operand: PackedOperand): string =>
      this.#nameOf(operand, packed, "packed") + (this.#isLayered(operand, depth) ? `[${row}]` : "");
    const inMemory = accumulators.filter(({ access }) => access.array.kind === "memory");
    const blockOf = (operand: Operand): string =>
      operand.code ? this.#nameOf(operand, accumulators, "block") : operand.access.array.name;
    const home = (operand: Operand, _: Block, isRead: boolean): string => {
      const { array } = operand.access;
      return (
        blockOf(operand) +
        this.#tileSubscripts(
          array.kind === "scalar" ? position.expanded.get(array)! : this.#lanes,
          mayTrap && isRead,
        )
      );
    };
    const replacement = (access: Access): string | undefined => {
      const operand =
        packed.find((each) => each.access === access) ??
        packed.find((each) => isSameElement(each.access, access) && isAlwaysPacked(each));
      return operand && bufferOf(operand) + this.#tileSubscripts([kernel.vector], false);
    };
    const tileHeaders = this.#lanes.toReversed().map((loop) => {
      const { start, end } = spanOf(writer, loop);
      return writer.header(
        `${this.#tileOf(loop).start}`,
        exactly(start),
        exactly(end.minus(1n)),
        BigInt(loop.jam!.tile!),
      );
    });
    const tiles = this.#nest(
      tileHeaders,
      writer.provided(
        meetsTriangle(position.loops, (loop) => this.#tileOf(loop)),
        this.#tile(inner, home, replacement),
      ),
    );
    const fills = packed.flatMap((operand) =>
      this.#fill(operand, bufferOf(operand), this.#isLayered(operand, depth) ? inner : []),
    );
    const copies = (isLoad: boolean): Code =>
      inMemory.flatMap((operand) => {
        const block = new Block(writer, position);
        const ends = [
          blockOf(operand) + laneSubscripts(writer, this.#lanes),
          block.textOf(operand.code!).join(" "),
        ];
        const isUnit = strideOf(operand.access, kernel.vector.counter) === "unit";
        return overLanes(
          writer,
          position.loops,
          [...block.code, [`${(isLoad ? ends : ends.toReversed()).join(" = ")};`]],
          isUnit,
        );
      });
    return [
      ...lines(
        ...inMemory.map((operand) =>
          writer.array(
            operand.access.array.type,
            blockOf(operand),
            dimensionsOf(this.#lanes, "block"),
            !mayTrap,
          ),
        ),
        ...packed.map((operand) => {
          const layers = this.#isLayered(operand, depth) ? [capacity] : [];
          return writer.array(
            operand.access.array.type,
            this.#nameOf(operand, packed, "packed"),
            [...layers, kernel.vector.jam!.block],
            !mayTrap,
          );
        }),
        ...(volume.constant === undefined
          ? [`const int ${stepName} = (int)(${capacity} / ${parenthesized(writer.wide(volume))});`]
          : []),
      ),
      ...copies(true),
      ...this.#nest([...outside, header], [[end], ...fills, ...tiles]),
      ...copies(false),
    ];
  }

  /** Whether a buffer has a row for each iteration of the loops from the blocked one inwards. */
  #isLayered({ access, conditions, rowConditions, code }: PackedOperand, depth: number): boolean {
    const names = new Set(this.kernel.loops.slice(depth).map(({ counter }) => counter.name));
    const isMentioned = [...access.subscripts, ...conditions, ...rowConditions].some((form) =>
      form.mentions((name) => names.has(name)),
    );
    return (
      isMentioned ||
      withDefinitions([code!]).some(({ references }) =>
        references.some(({ target }) => target.kind === "counter" && names.has(target.name)),
      )
    );
  }

  /** Copies an operand into its buffer, in the order in which its source lies in memory. */
  #fill(
    { access, code, conditions, rowConditions }: PackedOperand,
    buffer: string,
    loops: readonly string[],
  ): Code {
    const { writer, kernel } = this;
    const { counter, jam } = kernel.vector;
    const span = spanOf(writer, kernel.vector);
    const lane = this.#laneOf(kernel.vector);
    const header = kernel.mayTrap
      ? writer.header(
          `${lane}`,
          exactly(Polynomial.of(0n)),
          {
            kind: "min",
            operands: [
              exactly(Polynomial.of(BigInt(jam!.block - 1))),
              exactly(span.end.minus(span.start).plus(BigInt(jam!.tile! - 2))),
            ],
          },
          1n,
        )
      : writer.over({ ...counter, isDescending: false }, within(kernel.vector, span));
    const clamped = kernel.mayTrap
      ? lines(
          writer.constant(counter.name, {
            kind: "min",
            operands: [exactly(span.start.plus(lane)), exactly(span.end.minus(1n))],
          }),
        )
      : [];
    const block = new Block(writer, this.position);
    const source = block.textOf(code!).join(" ");
    const target = buffer + (kernel.mayTrap ? `[${lane}]` : laneSubscripts(writer, [kernel.vector]));
    const body = [...clamped, ...writer.provided(conditions, [...block.code, [`${target} = ${source};`]])];
    if (rowConditions.length > 0) {
      const row = kernel.row!;
      const rows = writer.over({ ...row.counter, isDescending: false }, within(row, spanOf(writer, row)));
      return this.#nest(
        [...loops, rows],
        writer.provided(rowConditions, [writer.under(header, body), ["break;"]]),
      );
    }
    return this.#nest(strideOf(access, counter) === "unit" ? [...loops, header] : [header, ...loops], body);
  }

  /** One tile: copy the accumulators in, run the kernel's loops, and copy them out. */
  #tile(
    loops: readonly string[],
    home: (operand: Operand, block: Block, isRead: boolean) => string,
    packed: (access: Access) => string | undefined,
    around: (lanes: Code) => Code = (lanes) => lanes,
  ): Code {
    const { writer, kernel, position } = this;
    const { accumulators, run, vector, row } = kernel;
    const lanesOfTile = ({ access: { array } }: Operand): readonly Loop[] =>
      array.kind === "scalar" ? position.expanded.get(array)! : this.#lanes;
    const tileOf = (operand: Operand): string => this.#nameOf(operand, accumulators, "tile");
    const element = (operand: Operand): string =>
      tileOf(operand) +
      lanesOfTile(operand)
        .map((loop) => `[${this.#laneOf(loop)}]`)
        .join("");
    const headers = new Map(this.#lanes.map((loop) => [loop, this.#laneHeader(loop, loop.jam!.tile!)]));
    const surroundings: Surroundings = {
      declared: position.declared,
      declarationOf: (counter) => this.#counterInTile(counter),
    };
    const copy = (operand: Operand, isLoad: boolean): Code => {
      const isRun = row === undefined && isRunOfLanes(operand.access, run, vector.counter);
      const block = isRun ? this.#atFirstLane() : new Block(writer, surroundings);
      const text = home(operand, block, isLoad);
      const ends = [element(operand), isRun ? `(&${text})[${this.#laneOf(vector)}]` : text];
      return this.#nest(
        lanesOfTile(operand).map((loop) => headers.get(loop)!),
        [...block.code, [`${(isLoad ? ends : ends.toReversed()).join(" = ")};`]],
      );
    };
    const replacement = (access: Access): string | undefined => {
      const operand = accumulators.find((each) => isSameElement(each.access, access));
      return operand ? element(operand) : (packed(access) ?? expandedScalar(writer, position, access));
    };
    // What all the lanes of a row agree on is tested once, around them.
    const hoisted = row ? run[0]!.guards.slice(position.tested, uniformGuards(run, vector.counter)) : [];
    const inLanes = (declared: Surroundings["declared"]) =>
      laneBody(
        writer,
        { ...surroundings, declared, replacement },
        run,
        kernel.stream.guards ? run[0]!.guards.length : position.tested + hoisted.length,
      );
    const inRow = new Block(writer, surroundings);
    if (row !== undefined && inLanes(position.declared).block.declared.has(row.counter))
      inRow.need(row.counter);
    // A later guard's definitions may be computed only where the earlier ones hold.
    const levels = [inRow];
    const tests = hoisted.map(({ condition }) => {
      const block = levels.at(-1)!;
      const head = `if (${block.textOf(condition).join(" ")})`;
      levels.push(new Block(writer, { ...surroundings, declared: block.declared }));
      return { block, head };
    });
    const body = inLanes(levels.at(-1)!.declared).code;
    const isStrided = accessesOf(...run).some(
      (access) =>
        replacement(access) === undefined &&
        access.array.kind === "memory" &&
        strideOf(access, vector.counter) === "other",
    );
    const unrolled = (loop: Loop): string => `#pragma GCC unroll ${loop.jam!.tile}`;
    const isScalar = isStrided || run.some(({ work }) => work.hasCall);
    const width = vector.jam!.tile!;
    const [asScalars, asVectors] =
      width > MAX_LANES ? [[], [SIMD]] : [[unrolled(vector)], [`loopscope_lanes(${width})`]];
    const lanes = [writer.under([...(isScalar ? asScalars : asVectors), headers.get(vector)!], body)];
    const inEachRow = tests.reduceRight<Code>(
      (inner, { block, head }) => [...block.code, writer.under(head, inner)],
      [...levels.at(-1)!.code, ...lanes],
    );
    const written = accumulators.filter((operand) =>
      accessesOf(...run).some((access) => isWrite(access) && isSameElement(access, operand.access)),
    );
    return [
      ...lines(
        ...accumulators.map((operand) =>
          writer.array(
            operand.access.array.type,
            tileOf(operand),
            dimensionsOf(lanesOfTile(operand), "tile"),
          ),
        ),
      ),
      ...accumulators.flatMap((operand) => copy(operand, true)),
      ...this.#nest(
        loops,
        row ? [writer.under([unrolled(row), headers.get(row)!], inEachRow)] : around(lanes),
      ),
      ...written.flatMap((operand) => copy(operand, false)),
    ];
  }

  /** Where a tile's pointers are taken: a compiler can't always see that an index in `int` arithmetic steps by one. */
  #atFirstLane(): Block {
    const { writer } = this;
    const { vector } = this.kernel;
    const declarationOf = (counter: Counter): string | undefined =>
      counter === vector.counter
        ? writer.constant(counter.name, exactly(this.#tileOf(vector).start))
        : undefined;
    return new Block(writer, { ...this.position, declarationOf });
  }

  /** A lane past the edge of a padded tile repeats the last real one. */
  #counterInTile(counter: Counter): string | undefined {
    const loop = this.#lanes.find((each) => each.counter === counter);
    if (loop === undefined) return undefined;
    const value = exactly(this.#tileOf(loop).start.plus(this.#laneOf(loop)));
    const last = exactly(spanOf(this.writer, loop).end.minus(1n));
    return this.writer.constant(
      counter.name,
      this.kernel.row ? { kind: "min", operands: [value, last] } : value,
    );
  }

  /** A tile's lane, as subscripts of an array that has an element for each lane of the blocks. */
  #tileSubscripts(lanes: readonly Loop[], isClamped: boolean): string {
    const subscripts = lanes.map((loop) => {
      const { start, end } = spanOf(this.writer, loop);
      const offset = `${this.#tileOf(loop).start} - ${start} + ${this.#laneOf(loop)}`;
      return isClamped ? `[loopscope_min(${offset}, ${end} - ${start} - 1)]` : `[${offset}]`;
    });
    return subscripts.join("");
  }

  #tileOf({ counter: { label }, jam }: Loop): Span {
    const start = Polynomial.variable(this.writer.name(`${label}1`));
    return { start, end: start.plus(BigInt(jam!.tile!)) };
  }

  #laneOf({ counter: { label } }: Loop): Polynomial {
    return Polynomial.variable(this.writer.name(label.length === 1 ? label + label : `${label}_lane`));
  }

  #laneHeader(loop: Loop, count: number): string {
    return this.writer.header(
      `${this.#laneOf(loop)}`,
      exactly(Polynomial.of(0n)),
      exactly(Polynomial.of(BigInt(count - 1))),
      1n,
    );
  }

  #nameOf(operand: Operand, all: readonly Operand[], suffix: string): string {
    const { name } = operand.access.array;
    const number = all.filter((each) => each.access.array.name === name).indexOf(operand) + 1;
    return this.writer.name(`${name}_${suffix}${number === 1 ? "" : `_${number}`}`);
  }

  #nest(headers: readonly string[], body: Code): Code {
    return headers.reduceRight<Code>((inner, header) => [this.writer.under(header, inner)], body);
  }
}

function parenthesized(text: string): string {
  return text.includes(" ") ? `(${text})` : text;
}
