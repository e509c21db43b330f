/** Emits one loop, from its lattice. */
import { type Block, coordinateHint } from "../code/block";
import { add, all, and, any, convert, eq, index, lt, max, min, select, sub, TRUE } from "../code/expressions";
import type { Expr, Freedom, Variable } from "../code/ir";
import { type Access, show, type Term } from "../notation/term";
import type { Window } from "./context";
import { coordinateAt, descend, endOfRun, type Fibre, iteratedFibre, replaceOperands, seek } from "./cursors";
import { foldSpace, type LoopLattices, type Point } from "./lattices";
import { overrunLimit, readableEnd, rowPrefetcher } from "./read-ahead";

/** Emits the work for one coordinate, given what remains of the term there. */
export type Visit = (block: Block, term: Term, coordinate: Expr) => void;

/** An operand that lags by fewer entries steps forward, and one that lags by more searches. */
const longestWalk = 8;

interface Iterator extends Fibre {
  readonly position: Variable;
}

/** A lattice point inside a merge loop. */
interface Case {
  readonly point: readonly Iterator[];
  readonly coordinate: Expr;
  readonly test: Expr;
}

export class Loop {
  private readonly fibres: ReadonlyMap<string, Fibre>;
  private readonly window: Window;
  private readonly hint: string;

  /** Opens the fibres, cut to the window if there is one. */
  constructor(
    private readonly lattices: LoopLattices,
    private readonly block: Block,
    window: Window | undefined,
    /** The loops inside only count, and read no entries. */
    private readonly onlyCounts: boolean,
  ) {
    const { context } = lattices;
    this.hint = coordinateHint(lattices.index);
    this.window = window ?? { low: index(0), high: context.size(lattices.index) };
    const open = (operand: Access) =>
      iteratedFibre(context, block, operand, lattices.index, lattices.scope, window);
    this.fibres = new Map(lattices.iterated.map((operand) => [show(operand), open(operand)]));
  }

  /** An upper bound on the coordinates visited, as an f64. */
  get iterations(): Expr {
    const length = (from: Expr, to: Expr) => convert(sub(to, from), "f64");
    return foldSpace<Expr>(this.lattices.space, {
      all: length(this.window.low, this.window.high),
      none: length(index(0), index(0)),
      entries: (name) => length(this.fibres.get(name)!.begin, this.fibres.get(name)!.end),
      intersection: min,
      union: add,
    });
  }

  emit(visit: Visit, freedom: Freedom | undefined): void {
    const { lattices, block, window } = this;
    const [only] = this.fibres.values();
    if (only === undefined) {
      block.for(this.hint, window.low, window.high, (body, at) => visit(body, lattices.term, at), freedom);
    } else if (lattices.strategy === "iterate" && !only.repeats) {
      this.runThrough(
        only,
        only.begin,
        visit,
        freedom?.kind === "sums" || freedom?.isFibre ? freedom : undefined,
      );
    } else {
      const start = (fibre: Fibre): Iterator => ({
        ...fibre,
        position: block.mutable(`${fibre.hint}_p`, fibre.begin),
      });
      const iterators = new Map([...this.fibres].map(([name, fibre]) => [name, start(fibre)]));
      const counter = lattices.countsAll ? block.mutable(this.hint, window.low) : undefined;
      if (lattices.strategy === "guarded") this.guarded(iterators, counter, visit);
      else for (const points of lattices.mergeLoops) this.merge(points, iterators, counter, visit);
    }
  }

  /** The term where just the given operands have an entry. */
  private restricted(present: readonly Access[]): Term {
    const { context, term } = this.lattices;
    const names = present.map((operand) => show(operand));
    const isAbsent = (leaf: Term) =>
      leaf.kind === "access" && this.fibres.has(show(leaf)) && !names.includes(show(leaf));
    return replaceOperands(context.sparsity.without(term, isAbsent), present);
  }

  private runThrough(fibre: Fibre, from: Expr, visit: Visit, freedom?: Freedom): void {
    const { context } = this.lattices;
    const readable = readableEnd(this.lattices, fibre);
    const prefetch =
      readable === undefined || this.onlyCounts
        ? undefined
        : rowPrefetcher(this.lattices, this.block, fibre, readable);
    const step = (body: Block, position: Expr) => {
      prefetch?.(body, position);
      const coordinate = body.let(this.hint, coordinateAt(fibre, position));
      visit(
        body,
        this.restricted([descend(context, body, fibre.operand, { position, present: TRUE })]),
        coordinate,
      );
    };
    this.block.for(
      `${fibre.hint}_p`,
      from,
      fibre.end,
      step,
      freedom?.kind === "sums"
        ? { ...freedom, readable: readable && overrunLimit(this.lattices, fibre, readable) }
        : freedom,
    );
  }

  /** Runs until an operand of the first point is exhausted. With a `counter`, it visits every coordinate. */
  private merge(
    points: readonly Point[],
    iterators: ReadonlyMap<string, Iterator>,
    counter: Variable | undefined,
    visit: Visit,
  ): void {
    const { block, lattices } = this;
    const running = points[0]!.map((name) => iterators.get(name)!);
    const [first] = running;
    if (first === undefined) {
      block.for(this.hint, counter!, this.window.high, (body, at) => visit(body, this.restricted([]), at));
      return;
    }
    if (running.length === 1 && counter === undefined && !first.repeats) {
      this.runThrough(first, first.position, visit);
      return;
    }
    block.while(all(running.map(({ position, end }) => lt(position, end))), (body) => {
      const at = new Map(
        running.map((iterator) => [
          iterator,
          body.let(`${iterator.hint}_at`, coordinateAt(iterator, iterator.position)),
        ]),
      );
      const members = points.map((point) => point.map((name) => iterators.get(name)!));
      const least = members.filter(
        (point) => !members.some((other) => other !== point && other.every((part) => point.includes(part))),
      );
      // No point can apply before all its operands have reached the coordinate.
      const coordinate =
        counter ??
        body.let(this.hint, least.map((point) => point.map((part) => at.get(part)!).reduce(max)).reduce(min));
      const mayLag = running.filter(
        (part) => !members.some((point) => point.length === 1 && point[0] === part),
      );
      const lags = (iterator: Iterator) => lt(at.get(iterator)!, coordinate);
      const catchUp = (behind: Block) => {
        for (const iterator of mayLag) {
          const { position, end } = iterator;
          behind.increase(position, convert(lags(iterator), "index"));
          const ahead = add(position, longestWalk);
          behind.if(and(lt(ahead, end), lt(coordinateAt(iterator, ahead), coordinate)), (far) =>
            seek(lattices.context, far, iterator, position, coordinate),
          );
        }
      };
      const hits = (point: readonly Iterator[]): Case => {
        if (counter !== undefined || mayLag.length > 0) {
          return { point, coordinate, test: all(point.map((part) => eq(at.get(part)!, coordinate))) };
        }
        // In a union, comparing the operands with each other decides sooner than finding the least.
        const own = at.get(point[0]!)!;
        const tests = running.map((part) => (point.includes(part) ? eq : lt)(own, at.get(part)!));
        return { point, coordinate: own, test: all(tests) };
      };
      body.if(any(mayLag.map(lags)), catchUp, (level) => {
        this.cases(level, members.map(hits), visit);
        if (counter !== undefined) level.increase(counter);
      });
    });
  }

  /** The first point that applies runs. The last needs no test, as the coordinate was chosen so that one does. */
  private cases(block: Block, cases: readonly Case[], visit: Visit): void {
    const { context } = this.lattices;
    const chain = (outer: Block, at: number): void => {
      const { point, coordinate, test } = cases[at]!;
      const run = (body: Block) => {
        const ends = point.map((part) =>
          part.repeats ? endOfRun(body, part, part.position, coordinate) : undefined,
        );
        const present = point.map(({ operand, position }, k) =>
          descend(context, body, operand, { position, end: ends[k], present: TRUE }),
        );
        visit(body, this.restricted(present), coordinate);
        for (const [k, { position }] of point.entries()) body.assign(position, ends[k] ?? add(position, 1));
      };
      if (at === cases.length - 1) run(outer);
      else outer.if(test, run, (rest) => chain(rest, at + 1));
    };
    chain(block, 0);
  }

  /** One loop for all the points, whose body tests each operand. An exhausted one rests at the window's end. */
  private guarded(
    iterators: ReadonlyMap<string, Iterator>,
    counter: Variable | undefined,
    visit: Visit,
  ): void {
    const { block, lattices } = this;
    const { context, space } = lattices;
    const { high } = this.window;
    const current = (iterator: Iterator) =>
      select(lt(iterator.position, iterator.end), coordinateAt(iterator, iterator.position), high);
    const at = new Map(
      [...iterators].map(([name, iterator]) => [
        name,
        block.mutable(`${iterator.hint}_at`, current(iterator)),
      ]),
    );
    const next = foldSpace<Expr>(space, {
      all: counter ?? high,
      none: high,
      entries: (name) => at.get(name)!,
      intersection: max,
      union: min,
    });
    const sufficient = foldSpace<string[]>(space, {
      all: [...iterators.keys()],
      none: [],
      entries: (name) => [name],
      intersection: () => [],
      union: (left, right) => [...left, ...right],
    });
    const coordinate = counter ?? block.mutable(this.hint, next);
    block.while(lt(coordinate, high), (body) => {
      const steps = [...iterators].map(([name, iterator]) => {
        const { operand, position, hint } = iterator;
        if (!sufficient.includes(name)) {
          body.if(lt(at.get(name)!, coordinate), (lagging) => {
            seek(context, lagging, iterator, position, coordinate);
            lagging.assign(at.get(name)!, current(iterator));
          });
        }
        const present = body.let(`${hint}_found`, eq(at.get(name)!, coordinate));
        const end = iterator.repeats ? endOfRun(body, iterator, position, coordinate) : undefined;
        return {
          name,
          iterator,
          present,
          end,
          below: descend(context, body, operand, { position, end, present }),
        };
      });
      visit(body, this.restricted(steps.map(({ below }) => below)), coordinate);
      for (const { name, iterator, present, end } of steps) {
        body.if(present, (hit) => {
          hit.assign(iterator.position, end ?? add(iterator.position, 1));
          hit.assign(at.get(name)!, current(iterator));
        });
      }
      body.assign(coordinate, counter === undefined ? next : add(counter, 1));
    });
  }
}
