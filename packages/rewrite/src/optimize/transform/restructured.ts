// Applies `check`'s transformations to a nest, with the code that `check` itself uses, and reads off a schedule tree.

import { entryOf, Polynomial } from "@x/base";
import { type Scope, Terms, TRUE } from "@x/domain";
import {
  type ProgramLoop,
  type Statement as ProgramStatement,
  type Tree as ProgramTree,
  Restructurer,
  type Restructuring,
} from "@x/polyhedral-validate";
import { affine, band, type Filter, LEAF, type Member, type QuasiAffine, sequence } from "@x/schedule";
import { decline } from "../../refusal";
import { type Counter, type Loop, mentions, type Statement, type Tree } from "../nest";
import type { Order } from "../plan/order";

/** A nest in the terms of `@x/polyhedral-validate`, whose counters number the iterations from 0. */
class Translation {
  readonly terms = new Terms();
  readonly loops: ProgramLoop[] = [];
  readonly statements = new Map<ProgramStatement, Statement>();
  /** What each variable of `terms` is in the nest. One that is missing is a phase, which may be 0. */
  readonly #meanings = new Map<string, Polynomial>();
  readonly #parameters = new Map<string, Polynomial>();
  #order = 0;

  constructor(
    roots: readonly Loop[],
    private readonly idOf: (counter: Counter) => string | undefined,
  ) {
    for (const root of roots) this.#add(root, undefined, new Map(), []);
  }

  #add(
    tree: Tree,
    parent: Scope | undefined,
    outer: ReadonlyMap<string, Polynomial>,
    around: readonly Counter[],
  ): void {
    const order = this.#order++;
    if (tree.kind === "statement") {
      const domain = { condition: TRUE, prefixes: [] };
      this.statements.set(
        { name: tree.name, line: tree.lines[0], scope: parent!, domain, order, accesses: [] },
        tree,
      );
      return;
    }
    const { counter, bounds, body } = tree;
    const { value, first, step } = counter.written;
    const translated = (form: Polynomial): Polynomial =>
      form.substitute((name) => outer.get(name) ?? this.#parameter(name));
    const scope = this.terms.loop(counter.name, parent);
    const iteration = Polynomial.variable(scope.counter);
    this.#meanings.set(scope.counter, value.minus(first).dividedBy(step).quotient);
    const isRectangular = !bounds.some((form) => around.some((each) => mentions(form, each)));
    const start = translated(first);
    this.loops.push({
      scope,
      name: this.idOf(counter),
      variable: counter.label,
      start,
      step,
      order,
      isRectangular,
      hasDataExit: false,
    });
    const own = value.equals(Polynomial.variable(counter.name))
      ? start.plus(iteration.times(step))
      : iteration;
    for (const each of body)
      this.#add(each, scope, new Map([...outer, [counter.name, own]]), [...around, counter]);
  }

  #parameter(name: string): Polynomial {
    return entryOf(this.#parameters, name, () => {
      const symbol = this.terms.symbol(name);
      this.#meanings.set(`${symbol}`, Polynomial.variable(name));
      return symbol;
    });
  }

  /** A value of the program, over the nest's counters and parameters. */
  inNest(form: Polynomial): QuasiAffine {
    const floors = form.monomials.flatMap(({ coefficient, factors: [name] }) => {
      const definition = name === undefined ? undefined : this.terms.get(name).definition;
      if (definition?.kind !== "floor") return [];
      const [numerator, divisor] = definition.operands;
      return [{ coefficient, numerator: this.inNest(numerator), divisor: divisor.constantTerm }];
    });
    return { ...affine(form.substitute((name) => this.#meanings.get(name) ?? 0n)), floors };
  }
}

/** Neighbouring statements of one loop of the source, which are written as one block, and the loops between them. */
function partsOf(trees: readonly ProgramTree[]): ((ProgramTree & { kind: "loop" }) | ProgramStatement[])[] {
  const parts: ReturnType<typeof partsOf> = [];
  for (const tree of trees) {
    const last = parts.at(-1);
    if (tree.kind === "loop") parts.push(tree);
    else if (Array.isArray(last) && last[0]!.scope === tree.statement.scope) last.push(tree.statement);
    else parts.push([tree.statement]);
  }
  return parts;
}

/**
 * Throws `InputError` if a step doesn't fit. `parallel` and `vectorize` only mark their loops as parallel.
 * @param idOf The name by which the steps know a loop.
 */
export function restructured(
  roots: readonly Loop[],
  steps: readonly Restructuring[],
  idOf: (counter: Counter) => string | undefined,
): Order {
  const translation = new Translation(roots, idOf);
  const { terms, loops, statements } = translation;
  const restructurer = new Restructurer({ terms, loops, statements: [...statements.keys()] });
  for (const step of steps) {
    const undecided =
      step.kind === "vectorize"
        ? restructurer.apply({ kind: "parallel", loops: step.loops })
        : restructurer.apply(step);
    if (undecided !== undefined) decline(undecided.reason);
  }

  const units = new Map<string, readonly Statement[]>();
  const [threaded, vectorized] = [new Set<Member>(), new Map<Member, bigint | undefined>()];
  /** A distribution after the step has added to the loop's name. */
  const stepsOn = (names: readonly string[]): Restructuring[] =>
    steps.filter((step) =>
      names.some(
        (name) => name.startsWith(step.loops[0]!) && /^(\.\d+)*$/.test(name.slice(step.loops[0]!.length)),
      ),
    );
  const firsts = new Map<string, ProgramStatement>();
  const filterOf = (trees: readonly ProgramTree[]): Filter => {
    const filters = partsOf(trees).map((part): Filter => {
      if (Array.isArray(part)) {
        const { name } = part[0]!;
        units.set(
          name,
          part.map((each) => statements.get(each)!),
        );
        firsts.set(name, part[0]!);
        return { statements: [name], child: LEAF };
      }
      const inside = filterOf(part.children);
      const progress = (name: string): QuasiAffine =>
        translation.inNest(part.valueIn(firsts.get(name)!).times(part.step < 0n ? -1n : 1n));
      const values = Object.fromEntries(inside.statements.map((name) => [name, progress(name)]));
      const [tile] = Object.values(values)[0]!.floors;
      const member = { values, scale: tile?.divisor ?? 1n };
      for (const step of stepsOn(part.names)) {
        if (step.kind === "parallel") threaded.add(member);
        if (step.kind === "vectorize") vectorized.set(member, step.width);
      }
      return { statements: inside.statements, child: band([member], inside.child) };
    });
    return { statements: filters.flatMap((filter) => filter.statements), child: sequence(filters) };
  };
  return { tree: filterOf(restructurer.trees).child, units, threaded, vectorized };
}
