// Writes the loops that `@x/schedule` generates, around the user's statements.

import { gcd, max, Polynomial } from "@x/base";
import {
  addMultiple,
  affine,
  type Bound,
  type CallNode,
  type ForNode,
  floorOf,
  generateLoops,
  keyOf,
  type LoopNode,
  type Member,
  type ScheduleTree,
} from "@x/schedule";
import { decline } from "../../refusal";
import { withElse } from "../../text/lines";
import { type Access, type Counter, mentions, type Statement } from "../nest";
import type { Scheduled } from "../plan/order";
import { coefficientOf, decided } from "../polyhedra";
import { type Home, withHomes } from "./homes";
import { hasVectorAccesses } from "./loops";
import { Block } from "./runs";
import { type Code, SIMD, type Writer } from "./writer";

/** What is declared around a place in the generated code. */
interface Enclosing {
  readonly loops: readonly ForNode[];
  readonly homes: readonly Home[];
}

/** A size times a coefficient past this may not fit in `int`. */
const LARGE_COEFFICIENT = 16n;

/**
 * The number of wavefronts has the ratio of two tile sizes as a coefficient. Dividing in two steps keeps it small:
 * ⌊(k·q + r) / (k·m)⌋ = ⌊(q + ⌊r / k⌋) / m⌋.
 */
function inTwoSteps(bound: Bound): Bound {
  const [floor, other] = bound.kind === "value" ? bound.value.floors : [];
  if (bound.kind !== "value" || floor === undefined || other !== undefined) return bound;
  const { coefficient, numerator, divisor, nonnegative } = floor;
  const terms = numerator.affine.monomials.filter(({ factors }) => factors.length > 0);
  const largest = terms.reduce((most, term) => max(most, term.coefficient), 0n);
  const k = gcd(divisor, 1n << BigInt(largest.toString(2).length - 1));
  if (largest <= LARGE_COEFFICIENT || k === 1n) return bound;
  const whole = Polynomial.sum(terms.map((term) => ({ ...term, coefficient: term.coefficient / k })));
  const inner = floorOf(addMultiple(numerator, -k, affine(whole)), k);
  const outer = floorOf(addMultiple(affine(whole), 1n, inner), divisor / k, nonnegative);
  return { kind: "value", value: addMultiple(affine(bound.value.affine), coefficient, outer) };
}

export class ScheduleWriter {
  /** The members of the given tree, by their named copies. */
  readonly #originals = new Map<Member | undefined, Member>();
  #homes: ReadonlyMap<string, Home> = new Map();

  constructor(
    private readonly writer: Writer,
    private readonly scheduled: Scheduled,
  ) {}

  write(): Code {
    const { model, units } = this.scheduled;
    const { tree, homes } = withHomes(this.#named(this.scheduled.tree), units);
    this.#homes = homes;
    const loops = decided(generateLoops(model, tree, {}, this.writer.setting.polyhedra.budget));
    return this.#node(loops, { loops: [], homes: [] });
  }

  /** Gives each member a name that hides none of the user's. Members at one depth share it. */
  #named(tree: ScheduleTree, depth = 0): ScheduleTree {
    if (tree.kind === "leaf") return tree;
    if (tree.kind === "mark") return this.#named(tree.child, depth);
    if (tree.kind === "sequence")
      return {
        ...tree,
        filters: tree.filters.map((filter) => ({ ...filter, child: this.#named(filter.child, depth) })),
      };
    const members = tree.members.map((member, index) => {
      const own = this.#asCounter(member) ?? {
        name: this.writer.name(member.name ?? this.#wishFor(member), depth + index),
      };
      const named = { ...member, ...own };
      this.#originals.set(named, member);
      return named;
    });
    return { ...tree, members, child: this.#named(tree.child, depth + members.length) };
  }

  /** A member that is one counter in all its statements keeps that counter's name and direction. */
  #asCounter({ values }: Member): Pick<Member, "name" | "scale"> | undefined {
    const entries = Object.entries(values);
    const [name = ""] = entries[0]![1].affine.variables();
    const scale = coefficientOf(entries[0]![1].affine, name);
    const isOwn = entries.every(
      ([unit, value]) =>
        keyOf(value) === `${Polynomial.variable(name).times(scale)}` &&
        this.scheduled.units.get(unit)![0]!.counters.some((counter) => counter.name === name),
    );
    return isOwn && scale * scale === 1n ? { name, scale } : undefined;
  }

  /** After the innermost counter that a member moves with, in the deepest statement. */
  #wishFor({ values }: Member): string {
    const [{ name, counters }] = Object.keys(values)
      .map((each) => this.scheduled.units.get(each)!)
      .reduce((a, b) => (b[0]!.counters.length > a[0]!.counters.length ? b : a)) as [Statement];
    const { affine, floors } = values[name]!;
    const counter = counters.findLast((each) => mentions(floors[0]?.numerator.affine ?? affine, each));
    return `${counter?.label ?? "step"}${floors.length > 0 ? 0 : 1}`;
  }

  #node(node: LoopNode, enclosing: Enclosing): Code {
    const { writer } = this;
    switch (node.kind) {
      case "block":
        return node.children.flatMap((child) => this.#scoped(child, enclosing));
      case "mark": {
        const home = this.#homes.get(node.name)!;
        const { scalar, windows } = home;
        const declaration = `${scalar.type.text} ${scalar.name}${windows.map(({ size }) => `[${size}]`).join("")};`;
        return [[declaration], ...this.#node(node.body, { ...enclosing, homes: [...enclosing.homes, home] })];
      }
      case "call":
        return this.#call(node, enclosing);
      case "if": {
        const head = `if (${node.conditions.map((each) => writer.condition(each)).join(" && ")})`;
        const body = this.#node(node.body, enclosing);
        if (node.otherwise === undefined) return [writer.under(head, body)];
        return [
          withElse(
            writer.under(head, [...body, []]),
            this.#node(node.otherwise, enclosing).flat(),
            writer.style,
          ),
        ];
      }
      case "for":
        return this.#loop(node, enclosing);
    }
  }

  #loop(node: ForNode, enclosing: Enclosing): Code {
    const { writer } = this;
    const { units, threaded, vectorized = new Map() } = this.scheduled;
    const member = this.#originals.get(node.member)!;
    const width = vectorized.get(member) === undefined ? [] : [`simdlen(${vectorized.get(member)})`];
    const inside = (): Code => this.#node(node.body, { ...enclosing, loops: [...enclosing.loops, node] });
    if (member.declared && node.trips === 1n)
      return [[writer.constant(node.variable, node.lower)], ...inside()];
    const header = writer.header(node.variable, node.lower, inTwoSteps(node.upper), node.step);
    const body = inside();
    if (!threaded.has(member)) {
      const pragmas = vectorized.has(member) || this.#isVector(node) ? [[SIMD, ...width].join(" ")] : [];
      return [writer.under([...pragmas, header], body)];
    }
    const counters = [...units.values()].flatMap((unit) => unit[0]!.counters);
    const isUneven = counters.some((counter) => writer.setting.isTriangular(counter));
    const clauses = [
      ...(vectorized.has(member) ? ["simd", ...width] : []),
      ...(isUneven ? ["schedule(dynamic)"] : []),
    ];
    return [writer.parallel(clauses, [writer.under(header, body)])];
  }

  /** A statement's declarations must not meet those of its neighbours. */
  #scoped(node: LoopNode, enclosing: Enclosing): Code {
    const code = this.#node(node, enclosing);
    return code.length > 1 ? [this.writer.under("", code)] : code;
  }

  #call({ statement, arguments: values }: CallNode, { loops, homes }: Enclosing): Code {
    const { writer } = this;
    const unit = this.scheduled.units.get(statement)!;
    const { counters } = unit[0]!;
    const declarationOf = (counter: Counter): string | undefined => {
      const value = values[counters.indexOf(counter)]!;
      const isLoop = loops.some(({ variable }) => variable === counter.name);
      return isLoop ? undefined : writer.constant(counter.name, { kind: "value", value });
    };
    const replacement = ({ array }: Access): string | undefined => {
      const { windows = [] } = homes.find(({ scalar }) => scalar === array) ?? {};
      const subscripts = windows.map(({ tiles, position }) => {
        const loop =
          loops.find(({ member }) => member === tiles) ?? decline("a tile is as large as its loop");
        const fixed = position.filter(({ factors }) => !counters.some(({ name }) => name === factors[0]));
        const index = counters.reduce(
          (sum, { name }, depth) => addMultiple(sum, coefficientOf(position, name), values[depth]!),
          affine(fixed.minus(Polynomial.variable(loop.variable))),
        );
        return `[${writer.bound({ kind: "value", value: index })}]`;
      });
      return windows.length === 0 ? undefined : array.name + subscripts.join("");
    };
    const declared = new Set(homes.map(({ scalar }) => scalar));
    return new Block(writer, { declared, declarationOf, replacement }).addRun(unit).statements();
  }

  #isVector({ parallel, variable, body }: ForNode): boolean {
    const steps = (call: LoopNode): boolean => {
      if (call.kind !== "call") return false;
      const unit = this.scheduled.units.get(call.statement)!;
      const moving = unit[0]!.counters.filter((_, index) =>
        call.arguments[index]!.affine.variables().includes(variable),
      );
      return (
        moving.length === 1 &&
        call.arguments.every(({ floors }) => floors.length === 0) &&
        hasVectorAccesses(unit, { counter: moving[0]! })
      );
    };
    return parallel && (body.kind === "block" ? body.children : [body]).every(steps);
  }
}
