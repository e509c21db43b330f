// From the syntax tree of a loop to a `Nest`. Only what is understood in full is lifted.

import { abs, type Budget, groupBy, Polynomial } from "@x/base";
import { contains, type Declaration, descendants, type Node } from "@x/source";
import { decline } from "../../refusal";
import { valuesOf } from "../machine";
import {
  accessesOf,
  type EqualRows,
  isWrite,
  type Loop,
  loopsOf,
  type Nest,
  type Parameter,
  pathsOf,
  SIZE_LIMIT,
} from "../nest";
import { isAffine, Polyhedra } from "../polyhedra";
import type { Host } from "./host";
import type { Input, Inputs, MemoryUse, Obligation, Use } from "./inputs";
import { Overlaps, type Touched } from "./overlap";
import { Pieces } from "./pieces";
import { indicesOf, labelOf, type Place } from "./places";
import { separatePlanes } from "./planes";
import { Unstable } from "./premises";
import { boundsOf, domainOf, OUTERMOST, type Scope } from "./scope";
import { Shaper } from "./shapes";
import { StatementReader } from "./statements";
import { stripped } from "./syntax";

const MAX_DEPTH = 8;
const MAX_NODES = 3000;

/**
 * Throws a `Refusal` if the nest has no model.
 * @param roots Its outermost loop, or several in a row.
 */
export function liftNest(roots: readonly Node[], host: Host, budget: Budget): Nest {
  if (host.machine.intBytes < 4) decline("the target's int is too narrow for the new loops");
  if (roots.flatMap((root) => descendants(root)).length > MAX_NODES)
    decline("the nest is too large to reorder");
  const polyhedra = new Polyhedra(budget);
  for (const unstable = new Set<Declaration>(); ; ) {
    const pieces = new Pieces(host, roots, polyhedra);
    const reader = new StatementReader(pieces, unstable);
    try {
      const loops = roots.map((node) => reader.loop(node, { scope: OUTERMOST, premises: [] }));
      const root = loops.length === 1 ? loops[0]! : runningOnce(loops, pieces);
      if ([...pathsOf([root]).values()].some(({ length }) => length > MAX_DEPTH))
        decline(`the nest is deeper than ${MAX_DEPTH} loops`);
      checkNames(pieces);
      return new Assembler(pieces, root, polyhedra).assemble();
    } catch (error) {
      if (!(error instanceof Unstable)) throw error;
      unstable.add(error.variable);
    }
  }
}

function runningOnce(body: readonly Loop[], { host, inputs }: Pieces): Loop {
  const name = host.freshName("once");
  const value = Polynomial.variable(name);
  inputs.counters.add(name);
  const written = { offset: -1, value, first: Polynomial.of(0n), step: 1n };
  const counter = { kind: "counter", name, label: name, isDescending: false, written } as const;
  return { kind: "loop", counter, bounds: [value, value.negated()], body };
}

/** Declarations move within the loops around them, so none may hide a name that is in use there. */
function checkNames({ locals, innerLocals, roots }: Pieces): void {
  const own = new Set(locals.map(({ variable }) => variable));
  const outer = roots
    .flatMap((root) => descendants(root))
    .filter(
      ({ kind, children }) =>
        kind === "DeclRefExpr" || (kind === "MemberExpr" && stripped(children[0]!).details.implicit === true),
    )
    .flatMap(({ declaration }) => declaration ?? [])
    .filter(
      (declaration) =>
        !own.has(declaration) &&
        !declaration.nodes.some((node) => roots.some((root) => contains(root, node))),
    );
  for (const { variable, loops } of [...locals, ...innerLocals]) {
    const hides = locals.some(
      (other) =>
        other.variable !== variable &&
        other.variable.name === variable.name &&
        other.loops.every((loop, depth) => loops[depth] === loop),
    );
    if (hides || outer.some(({ name }) => name === variable.name))
      decline(`the nest has two variables called ${variable.name}`, variable.nodes[0]);
  }
}

class Assembler {
  readonly #inputs: Inputs;
  readonly #uses: readonly (Touched & Partial<MemoryUse>)[];

  constructor(
    private readonly pieces: Pieces,
    private readonly root: Loop,
    private readonly polyhedra: Polyhedra,
  ) {
    this.#inputs = pieces.inputs;
    this.#uses = [
      ...pieces.uses.map((use) => ({ ...use, isWrite: isWrite(use.access) })),
      ...pieces.inputs.cells.map((cell) => ({ ...cell, isWrite: false })),
    ];
  }

  assemble(): Nest {
    const inputs = this.#inputs;
    const finalSteps = this.pieces.addresses.inductions.finalSteps();
    const named = [...inputs.parameters.values()].filter(({ text }) => text !== undefined);
    const signs = named.map(({ name }) => Polynomial.variable(name));
    const running = [...pathsOf([this.root]).values()].flatMap((loops) =>
      this.#runsIf(loops.flatMap(({ bounds }) => bounds)),
    );
    const known = this.polyhedra.given([...signs, ...running]);
    const shaper = new Shaper(inputs, known);
    const shaped = groupBy(this.#uses, ({ place }) => inputs.keys.ofArray(place)).flatMap((uses) => {
      const isWritten = uses.some(({ isWrite }) => isWrite);
      if (isWritten && uses.some(({ access }) => access?.regularIf))
        decline(
          `the nest writes ${labelOf(uses[0]!.place)}, and reads it with subscripts that are not affine`,
        );
      if (isWritten && uses.some(({ access }) => access === undefined))
        decline(
          `the nest writes ${labelOf(uses[0]!.place)}, from which it reads a bound, an index or an address`,
        );
      return shaper.shape(uses, isWritten);
    });
    for (const {
      use: { access },
      subscripts,
      rowLength,
    } of shaped) {
      if (access?.array.kind !== "memory") continue;
      access.subscripts = subscripts;
      access.array.rowLength = rowLength;
    }
    const nonzero = separatePlanes(this.pieces.uses, inputs, known);
    const equalRows = this.#equalRows(known);
    const apart = new Overlaps(shaped, known, this.pieces.host.unit.language).pairs();
    const unwrapped = inputs.obligations.flatMap((obligation) => this.#withoutWrap(obligation, known));
    const conditions = this.polyhedra
      .given(signs)
      .irredundant(distinct([...unwrapped, ...shaper.conditions, ...running]));
    if (!known.admits(conditions)) decline("a loop never runs, or a subscript leaves its dimension");
    const parameters = this.#parameters([
      ...conditions,
      ...nonzero,
      ...equalRows.flatMap(({ low, high, size }) => [low, high, size]),
    ]);
    for (const { place } of inputs.cells)
      if (place.type.kind !== "integer" && inputs.isFixed(place)) this.#evaluatedIf(place);
    const context = [
      ...parameters.filter(({ text }) => text !== undefined).map(({ name }) => Polynomial.variable(name)),
      ...conditions.filter(isAffine),
    ];
    return {
      root: this.root,
      parameters,
      conditions,
      context,
      apart,
      nonzero,
      equalRows,
      constants: this.pieces.addresses.variables.constants(),
      finalSteps,
    };
  }

  #equalRows(known: Polyhedra): EqualRows[] {
    const all = this.#inputs.rowSizes.map(({ table, index, size, scope }) => {
      const { low, high } =
        known.rangeOf(index, boundsOf(scope), this.#inputs.counters) ??
        decline(`the rows of ${table} have no known bounds`);
      return { table, low, high, size };
    });
    return groupBy(all, ({ table, low, high }) => `${table} ${low} ${high}`).map(([first]) => first!);
  }

  /** The condition on the parameters under which a domain has a point. */
  #runsIf(domain: readonly Polynomial[]): Polynomial[] {
    const { forms, isExact } = this.polyhedra.project(domain, this.#inputs.counters);
    return isExact ? forms : decline("it is not known when the loops run");
  }

  #withoutWrap({ form, type, scope }: Obligation, known: Polyhedra): Polynomial[] {
    if (!known.admits(domainOf(scope))) return [];
    const { min, max } = valuesOf(type, this.pieces.host.machine);
    const { low, high } =
      known.rangeOf(form, domainOf(scope), this.#inputs.counters) ?? decline("an index may wrap around");
    // No product of sizes that indexes an array is near 2⁶³.
    const size = (end: Polynomial): bigint =>
      end.monomials.reduce(
        (sum, { coefficient, factors }) =>
          sum + abs(coefficient) * SIZE_LIMIT ** BigInt(Math.min(factors.length, 2)),
        0n,
      );
    return [
      ...(-size(low) >= min ? [] : [low.minus(min)]),
      ...(size(high) <= max ? [] : [high.negated().plus(max)]),
    ].filter((condition) => !condition.monomials.every(({ coefficient }) => coefficient > 0n));
  }

  /** Those that something was concluded from, each after those that decide whether it may be evaluated. */
  #parameters(conditions: readonly Polynomial[]): Parameter[] {
    const forms = [
      ...conditions,
      ...this.#inputs.spelled,
      ...loopsOf(this.root).flatMap(({ bounds, counter }) => [...bounds, counter.written.value]),
      ...accessesOf(this.root).flatMap(({ domain }) => domain),
      ...this.#inputs.obligations.map(({ form }) => form),
      ...this.#uses.flatMap(({ place, scope }) => [
        ...indicesOf(place),
        ...place.steps.flatMap((step) => (step.kind === "index" && step.length ? [step.length] : [])),
        ...scope.conditions,
      ]),
    ];
    const used = new Set(forms.flatMap((form) => form.variables()));
    const pending = [...this.#inputs.parameters.values()]
      .filter(({ name }) => used.has(name))
      .map((input) => this.#parameter(input));
    const ordered: Parameter[] = [];
    while (pending.length > 0) {
      const isReady = ({ evaluatedIf }: Parameter): boolean =>
        !evaluatedIf.some((form) => form.mentions((name) => pending.some((other) => other.name === name)));
      const next = pending.findIndex(isReady);
      ordered.push(
        ...(next < 0 ? decline("the nest's sizes can't be read ahead of it") : pending.splice(next, 1)),
      );
    }
    return ordered;
  }

  #parameter({ name, text, cells, scopes }: Input): Parameter {
    if (text === undefined) return { name, text, evaluatedIf: [] };
    const computed = scopes === undefined ? [] : this.#reachedIf(scopes, text);
    return {
      name,
      text,
      evaluatedIf: distinct([...cells.flatMap((place) => this.#evaluatedIf(place)), ...computed]),
    };
  }

  /** When the nest is sure to read a place, or another member of the same object. */
  #evaluatedIf(place: Place): Polynomial[] {
    const { keys } = this.#inputs;
    const isFirst = (each: Place): boolean => indicesOf(each).every(({ isZero }) => isZero);
    if (place.root.isAlwaysValid && isFirst(place)) return [];
    const shows = (use: Use): boolean =>
      keys.ofElement(use.place) === keys.ofElement(place) ||
      (use.place.root === place.root && isFirst(place) && isFirst(use.place));
    return this.#reachedIf(
      this.#uses.filter(shows).map(({ scope }) => scope),
      labelOf(place),
    );
  }

  #reachedIf(scopes: readonly Scope[], what: string): Polynomial[] {
    const [outermost] = scopes
      .filter(({ control }) => control === "always")
      .toSorted((a, b) => a.loops.length - b.loops.length);
    return outermost
      ? this.#runsIf(boundsOf(outermost))
      : decline(`${what} is only read under a condition, so it can't be checked ahead of the nest`);
  }
}

function distinct(forms: readonly Polynomial[]): Polynomial[] {
  return groupBy(forms, String).map(([form]) => form!);
}
