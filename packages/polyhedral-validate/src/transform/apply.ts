import { abs, gcd, type Polynomial, type Undecided } from "@x/base";
import type { Outline, Statement } from "../program";
import type { Transformation } from "./syntax";
import { type Band, bandsIn, misfit, originalOrder, replaced, statementsIn, type Tree } from "./tree";

/** A transformation that acts on loops. */
export type Restructuring = Exclude<Transformation, { kind: "schedule" }>;

/** These only make sense for loops whose iterations are known before they run. */
const NEEDS_BOUNDS: ReadonlySet<Restructuring["kind"]> = new Set([
  "interchange",
  "permute",
  "tile",
  "fuse",
  "distribute",
  "unroll-and-jam",
]);

/** The value that grows as the loop runs. */
export function progress(band: Band, statement: Statement): Polynomial {
  return band.step < 0n ? band.valueIn(statement).negated() : band.valueIn(statement);
}

/** Rewrites a program's schedule tree, one transformation at a time. */
export class Restructurer {
  trees: readonly Tree[];
  #kind = "";

  /** @param label How messages show a loop's name. */
  constructor(
    readonly program: Outline,
    readonly label: (name: string) => string = String,
  ) {
    this.trees = originalOrder(program);
  }

  /** Throws `InputError` if it doesn't fit, and returns a reason if it is not known what it would mean. */
  apply(transformation: Restructuring): Undecided | undefined {
    const { kind, loops } = transformation;
    this.#kind = kind;
    const bands = loops.map((name) => this.#find(name));
    if (new Set(bands).size < bands.length) this.#fail("a loop is named twice");
    const concerned = kind === "unroll-and-jam" ? bandsIn(bands) : bands;
    const open = NEEDS_BOUNDS.has(kind) ? concerned.find(({ hasDataExit }) => hasDataExit) : undefined;
    if (open !== undefined)
      return { kind: "unknown", reason: `${kind}: the end of ${this.#describe(open)} depends on data` };
    // A jump between fused loops is known only through the statements that it guards.
    const isIdle = (band: Band): boolean =>
      statementsIn([band]).length === 0 &&
      this.program.loops.some(({ scope, hasDataGuard }) => hasDataGuard && band.origins.includes(scope));
    const idle = kind === "fuse" ? bands.find(isIdle) : undefined;
    if (idle !== undefined)
      return { kind: "unknown", reason: `fuse: ${this.#describe(idle)} has no statement with an effect` };
    this.trees = this.#rewrite(transformation, bands);
    return undefined;
  }

  #rewrite(transformation: Restructuring, bands: readonly Band[]): Tree[] {
    const [band, other] = bands as [Band, Band];
    const changed = (changes: Partial<Band>): Tree[] => replaced(this.trees, band, { ...band, ...changes });
    switch (transformation.kind) {
      case "interchange":
        return this.#permute(this.#outermostFirst(bands).reverse());
      case "permute":
        return this.#permute(bands);
      case "reverse":
        return changed({ step: -band.step, start: undefined });
      case "parallel":
        return changed({ isParallel: true });
      case "shift": {
        const { amount } = transformation;
        return changed({ valueIn: (at) => band.valueIn(at).plus(amount), start: band.start?.plus(amount) });
      }
      case "skew":
        return this.#skew(bands, transformation.factor);
      case "tile":
        return this.#tile(bands, transformation.sizes);
      case "fuse":
        return this.#fuse(band, other);
      case "distribute":
        return this.#distribute(band, transformation.before);
      case "unroll-and-jam":
        return changed({ ...this.#groups(band, transformation.factor), children: jam(band, band.children) });
      case "vectorize":
        // A compiler may peel iterations to align an access, so a vector can begin anywhere.
        return changed({
          ...this.#groups({ ...band, start: undefined }, transformation.width!),
          children: inLockstep(band, band.children),
        });
    }
  }

  #fail(message: string): never {
    throw misfit(this.trees, `${this.#kind}: ${message}`, this.label);
  }

  #describe({ names, variable }: Band): string {
    return `loop ${names[0] === undefined ? variable : this.label(names[0])}`;
  }

  #find(name: string): Band {
    const [band, twin] = bandsIn(this.trees).filter(({ names }) => names.includes(name));
    if (twin !== undefined) this.#fail(`more than one loop is named ${this.label(name)}`);
    return band ?? this.#fail(`there is no loop ${this.label(name)}`);
  }

  /** Fails unless each lies inside the one before. */
  #outermostFirst(bands: readonly Band[]): Band[] {
    const sorted = bandsIn(this.trees).filter((band) => bands.includes(band));
    for (const [index, inner] of sorted.slice(1).entries()) {
      const outer = sorted[index]!;
      if (!bandsIn(outer.children).includes(inner))
        this.#fail(`${this.#describe(inner)} is not inside ${this.#describe(outer)}`);
    }
    return sorted;
  }

  /** The loops from the outermost of these to the innermost, which must have nothing else between them. */
  #perfectNest(bands: readonly Band[]): Band[] {
    const sorted = this.#outermostFirst(bands);
    const nest = [sorted[0]!];
    for (let outer = nest[0]!; outer !== sorted.at(-1); outer = nest.at(-1)!) {
      const [only, more] = outer.children;
      if (only?.kind !== "loop" || more !== undefined)
        this.#fail(`${this.#describe(outer)} holds more than its inner loop; distribute it first`);
      nest.push(only);
    }
    return nest;
  }

  #permute(order: readonly Band[]): Tree[] {
    const nest = this.#perfectNest(order);
    const pending = [...order];
    const moved = nest.map((band) => (order.includes(band) ? pending.shift()! : band));
    // Swapping the loops of a triangle changes where both begin.
    const isBox = nest.every(({ isRectangular }) => isRectangular);
    const bounded = isBox
      ? moved
      : moved.map((band) => ({ ...band, start: undefined, isRectangular: false }));
    return replaced(this.trees, nest[0]!, ...nested(bounded, nest.at(-1)!.children));
  }

  #skew(bands: readonly Band[], factor: bigint): Tree[] {
    const [outer, inner] = this.#outermostFirst(bands) as [Band, Band];
    return replaced(this.trees, inner, {
      ...inner,
      valueIn: (at) => inner.valueIn(at).plus(outer.valueIn(at).times(factor)),
      start: undefined,
      isRectangular: false,
    });
  }

  /** A loop over groups of `size` iterations. If its start is not known, groups may begin anywhere. */
  #groups(band: Band, size: bigint): Pick<Band, "valueIn" | "step" | "start"> {
    const { terms } = this.program;
    const span = size * abs(band.step);
    const first = band.start?.times(band.step < 0n ? -1n : 1n);
    const phase = first?.negated() ?? terms.symbol("phase", { min: 0n, max: span - 1n });
    return {
      valueIn: (at) => terms.floor(progress(band, at).plus(phase), span),
      step: 1n,
      start: first?.times(0n),
    };
  }

  #tile(bands: readonly Band[], sizes: readonly bigint[]): Tree[] {
    const nest = this.#perfectNest(bands);
    const tiled = nest.filter((band) => bands.includes(band));
    const scopes = nest.flatMap(({ origins }) => origins);
    const tiles = tiled.map((band): Band => {
      const { start, names, variable } = band;
      const isFixed =
        start !== undefined && !scopes.some((scope) => this.program.terms.variesIn(start, scope));
      return {
        ...band,
        ...this.#groups({ ...band, start: isFixed ? start : undefined }, sizes[bands.indexOf(band)]!),
        names: names.map((name) => `${name}.tile`),
        variable: `${variable}.tile`,
        origins: [],
      };
    });
    const points = nest.map((band) => ({ ...band, start: undefined, isRectangular: false }));
    return replaced(this.trees, nest[0]!, ...nested([...tiles, ...points], nest.at(-1)!.children));
  }

  #fuse(one: Band, other: Band): Tree[] {
    const parent = bandsIn(this.trees).find(({ children }) => children.includes(one));
    const siblings = parent?.children ?? this.trees;
    const [from, to] = [one, other].map((band) => siblings.indexOf(band)).sort((a, b) => a - b) as [
      number,
      number,
    ];
    const between = siblings.slice(from + 1, to);
    const both = `${this.#describe(one)} and ${this.#describe(other)}`;
    if (from < 0 || between.some(({ kind }) => kind === "loop")) this.#fail(`${both} are not neighbours`);
    const [first, second] = [siblings[from], siblings[to]] as [Band, Band];
    if (first.step < 0n !== second.step < 0n)
      this.#fail(`${both} count in opposite directions; reverse one first`);
    const early = new Set(statementsIn(first.children));
    const isAligned = first.start !== undefined && second.start?.equals(first.start) === true;
    const fused: Band = {
      ...first,
      names: [...first.names, ...second.names],
      valueIn: (at) => (early.has(at) ? first : second).valueIn(at),
      step: (first.step < 0n ? -1n : 1n) * gcd(first.step, second.step),
      start: isAligned ? first.start : undefined,
      isRectangular: first.isRectangular && second.isRectangular,
      isParallel: first.isParallel || second.isParallel,
      origins: [...first.origins, ...second.origins],
      children: [...first.children, ...second.children],
    };
    const children = [...siblings.slice(0, from), ...between, fused, ...siblings.slice(to + 1)];
    return parent === undefined ? children : replaced(this.trees, parent, { ...parent, children });
  }

  #distribute(band: Band, before: readonly string[]): Tree[] {
    const { children } = band;
    const unnamed = (trees: readonly Tree[]): string[] =>
      statementsIn(trees).flatMap(({ accesses }) =>
        accesses.flatMap(({ base, temporary }) =>
          temporary && temporary.name === undefined ? `${base}` : [],
        ),
      );
    const possible = [...children.keys()].slice(1).filter((index) => {
      const earlier = new Set(unnamed(children.slice(0, index)));
      return !unnamed(children.slice(index)).some((base) => earlier.has(base));
    });
    const startsAt = (tree: Tree, place: string): boolean =>
      (tree.kind === "loop" && tree.names.includes(place)) ||
      statementsIn([tree])
        .slice(0, 1)
        .some(({ name, line }) => name === place || `${line}` === place);
    const chosen = before.map(
      (place) =>
        possible.find((index) => startsAt(children[index]!, place)) ??
        this.#fail(`${this.#describe(band)} cannot be split before ${this.label(place)}`),
    );
    const cuts = possible.filter((index) => before.length === 0 || chosen.includes(index));
    if (cuts.length === 0) this.#fail(`the body of ${this.#describe(band)} has only one part`);
    const parts = [0, ...cuts].map((cut, index) => ({
      ...band,
      names: band.names.map((name) => `${name}.${index + 1}`),
      children: children.slice(cut, cuts[index]),
    }));
    return replaced(this.trees, band, ...parts);
  }
}

function nested(bands: readonly Band[], body: readonly Tree[]): readonly Tree[] {
  return bands.reduceRight((children, band) => [{ ...band, children }], body);
}

/** Inner loops are shared by the copies of the body. Each run of statements between them is repeated. */
function jam(band: Band, trees: readonly Tree[]): Tree[] {
  const runs: Tree[][] = [];
  for (const tree of trees) {
    if (tree.kind === "statement" && runs.at(-1)?.[0]?.kind === "statement") runs.at(-1)!.push(tree);
    else runs.push([tree]);
  }
  return runs.map(([first, ...rest]) =>
    first!.kind === "loop"
      ? { ...first!, children: jam(band, first!.children) }
      : { ...band, names: [], variable: `${band.variable}.copy`, children: [first!, ...rest] },
  );
}

function inLockstep(band: Band, trees: readonly Tree[]): Tree[] {
  return trees.map((tree) => {
    if (tree.kind === "loop") return { ...tree, children: inLockstep(band, tree.children) };
    const lane = { value: progress(band, tree.statement), isParallel: band.isParallel };
    return { ...tree, lanes: [...tree.lanes, lane] };
  });
}
