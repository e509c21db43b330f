// The dependences of a nest, as polyhedra for the scheduler and as direction vectors for quick questions.

import { Polynomial } from "@x/base";
import {
  type Access,
  type Counter,
  isSameElement,
  isWrite,
  type Loop,
  pathsOf,
  type Statement,
  statementsOf,
  type Tree,
} from "./nest";
import { isAffine, type Polyhedra } from "./polyhedra";

/** An access, and the statement that makes it. */
export interface End {
  readonly statement: Statement;
  readonly access: Access;
}

/** Pairs of instances that touch one element, of which the source runs first. */
export interface Dependence {
  readonly source: End;
  readonly sink: End;
  /** Over the source's counters and the sink's {@link primed} ones. */
  readonly pairs: readonly Polynomial[];
  /** The direction vectors that occur: for each loop around both, 1 if the sink is in a later iteration. */
  readonly directions: readonly Directions[];
}

export type Directions = ReadonlyMap<Counter, -1 | 0 | 1>;

export function primed(name: string): string {
  return `${name}'`;
}

/** The accesses of a statement that can conflict, less those that another one covers. */
export function conflictingAccesses(
  { accesses }: Statement,
  written: ReadonlySet<Access["array"]>,
): Access[] {
  const covers = (a: Access, b: Access): boolean =>
    isSameElement(a, b) &&
    a.domain.every((form) => b.domain.includes(form)) &&
    a.nonzero.every((form) => b.nonzero.includes(form));
  const ordered = accesses
    .filter(({ array }) => written.has(array))
    .toSorted((a, b) => Number(isWrite(b)) - Number(isWrite(a)));
  return ordered.filter(
    (access, index) => !ordered.slice(0, index).some((earlier) => covers(earlier, access)),
  );
}

export function writtenArrays(statements: readonly Statement[]): Set<Access["array"]> {
  return new Set(statements.flatMap(({ accesses }) => accesses.filter(isWrite).map(({ array }) => array)));
}

/** Disjoint polyhedra that cover the instances in which an access happens: one on each side of its first disequality. */
export function instancesOf({ statement, access }: End): Polynomial[][] {
  const forms = [...new Set([...statement.domain, ...access.domain.filter(isAffine)])];
  const [split] = access.nonzero;
  return split === undefined ? [forms] : [split, split.negated()].map((side) => [...forms, side.minus(1n)]);
}

export class Dependences {
  readonly all: readonly Dependence[];

  constructor(
    root: Loop,
    private readonly polyhedra: Polyhedra,
  ) {
    const statements = statementsOf(root);
    const written = writtenArrays(statements);
    const ends = statements.flatMap((statement) =>
      conflictingAccesses(statement, written).map((access) => ({ statement, access })),
    );
    const conflicts = (a: Access, b: Access): boolean => a.array === b.array && (isWrite(a) || isWrite(b));
    this.all = ends.flatMap((source) =>
      ends
        .filter((sink) => conflicts(source.access, sink.access))
        .flatMap((sink) =>
          this.#between(
            source,
            sink,
            statements.indexOf(source.statement) < statements.indexOf(sink.statement),
          ),
        ),
    );
  }

  /** Those within some trees and one iteration of the loops around them, with the vectors that stay there. */
  within(trees: readonly Tree[], outer: readonly Loop[]): Dependence[] {
    const inside = new Set(statementsOf(...trees));
    this.polyhedra.budget.spend(1 + (this.all.length >> 3));
    return this.all.flatMap((dependence) => {
      if (!inside.has(dependence.source.statement) || !inside.has(dependence.sink.statement)) return [];
      const directions = dependence.directions.filter((vector) =>
        outer.every(({ counter }) => vector.get(counter) === 0),
      );
      return directions.length === 0 ? [] : [{ ...dependence, directions }];
    });
  }

  /** Those that cross a loop's iterations. */
  carriedBy(counter: Counter, trees: readonly Tree[], outer: readonly Loop[]): Dependence[] {
    return this.within(trees, outer).filter(({ directions }) =>
      directions.some((vector) => vector.get(counter) !== 0),
    );
  }

  isParallel(loop: Loop, outer: readonly Loop[]): boolean {
    return this.carriedBy(loop.counter, loop.body, outer).length === 0;
  }

  /** Whether trees that came from distributing and permuting loops keep every dependence. */
  allow(trees: readonly Tree[], outer: readonly Loop[]): boolean {
    const paths = pathsOf(trees);
    const order = [...paths.keys()];
    return this.within(trees, outer).every(({ source, sink, directions }) => {
      const theirs = paths.get(sink.statement)!;
      const common = paths.get(source.statement)!.filter((loop, depth) => theirs[depth] === loop);
      return directions.every((vector) => {
        const leading = common.map(({ counter }) => vector.get(counter)).find((direction) => direction !== 0);
        return leading === undefined
          ? order.indexOf(source.statement) < order.indexOf(sink.statement)
          : leading === 1;
      });
    });
  }

  /** One dependence for each loop that carries some pairs, and one for the pairs within an iteration. */
  #between(source: End, sink: End, isTextuallyFirst: boolean): Dependence[] {
    const renamed = new Set(sink.statement.counters.map(({ name }) => name));
    const second = (form: Polynomial): Polynomial =>
      form.substitute((name) => (renamed.has(name) ? Polynomial.variable(primed(name)) : undefined));
    const meeting = source.access.subscripts.flatMap((subscript, index) => {
      const difference = subscript.minus(second(sink.access.subscripts[index]!));
      return [difference, difference.negated()];
    });
    const common = source.statement.counters.filter(
      (counter, depth) => sink.statement.counters[depth] === counter,
    );
    const moving = ({ name, isDescending }: Counter, direction: -1 | 0 | 1): Polynomial[] => {
      const distance = Polynomial.variable(primed(name))
        .minus(Polynomial.variable(name))
        .times(isDescending ? -1n : 1n);
      return direction === 0 ? [distance, distance.negated()] : [distance.times(BigInt(direction)).minus(1n)];
    };
    const refine = (pairs: readonly Polynomial[], prefix: readonly (-1 | 0 | 1)[]): Directions[] => {
      if (!this.polyhedra.admits(pairs)) return [];
      const next = common[prefix.length];
      if (next === undefined) return [new Map(common.map((counter, depth) => [counter, prefix[depth]!]))];
      return ([0, 1, -1] as const).flatMap((direction) =>
        refine([...pairs, ...moving(next, direction)], [...prefix, direction]),
      );
    };
    const byCarrier = (instances: readonly Polynomial[]): Dependence[] => {
      const found: Dependence[] = [];
      let tied = [...instances, ...meeting];
      for (let depth = 0; depth <= common.length && this.polyhedra.admits(tied); depth++) {
        const carrier = common[depth];
        const pairs = carrier === undefined ? tied : [...tied, ...moving(carrier, 1)];
        const prefix = common.slice(0, depth + 1).map((counter) => (counter === carrier ? 1 : 0));
        const directions = carrier !== undefined || isTextuallyFirst ? refine(pairs, prefix) : [];
        if (directions.length > 0) found.push({ source, sink, pairs, directions });
        if (carrier !== undefined) tied = [...tied, ...moving(carrier, 0)];
      }
      return found;
    };
    return instancesOf(source).flatMap((first) =>
      instancesOf(sink).flatMap((later) => byCarrier([...first, ...later.map(second)])),
    );
  }
}
