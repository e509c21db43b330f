import { ceilDiv, Polynomial } from "@x/base";
import { type Expr, Facts, fromPolynomial, isInvariant, type Loop, toPolynomial, UNBOUNDED } from "@x/scev";
import { checkBounds, type InBounds, type Margins, withBestRows } from "./bounds";
import type { Access, Shape } from "./delinearize";
import { recoverShape, type ShapeOptions } from "./shape";

/** An access's offset as an unbounded integer, and the narrow values in it that are taken not to wrap. */
interface Offset {
  readonly integer: Expr;
  readonly unwrapped: readonly Margins[];
}

/** A shape in unbounded integers. */
type Candidate = Omit<Shape, "kind" | "exact">;

const CERTAINTY: Record<InBounds["kind"], number> = { proved: 2, conditional: 1, unproved: 0 };

function merit({ affine, inBounds }: Candidate): number {
  return 3 * Number(affine) + CERTAINTY[inBounds.kind];
}

/** Tries shapes on the accesses to one array, and keeps the one that is most surely in bounds. */
export class ShapeSearch {
  readonly #atoms = new Map<string, Expr>();

  constructor(
    private readonly accesses: readonly Access[],
    private readonly elementSize: bigint,
    private readonly within: Loop | undefined,
  ) {}

  /** The most natural shapes come first, and give way only to a better one. */
  best(offsets: readonly Offset[], declared: readonly Expr[] | undefined): Candidate | undefined {
    const options: ShapeOptions[] = [{ longRows: false }, {}, { constantSizes: false }];
    if (declared !== undefined) options.unshift({ sizes: declared.map((size) => this.#expand(size)) });
    return this.#choose(offsets, options);
  }

  /** `a[p*n + j]` walks one row, and no stride gives away its length: it is one of the factors. */
  fixedRow(offsets: readonly Offset[]): Candidate | undefined {
    const factors = offsets
      .flatMap(({ integer }) => this.#expand(integer).monomials)
      .flatMap((monomial) => (monomial.factors.length > 1 ? monomial.factors : []))
      .filter((name) => !this.#isCounter(name));
    return this.#choose(
      offsets,
      [...new Set(factors)].map((name) => ({ sizes: [Polynomial.variable(name)] })),
    );
  }

  #choose(offsets: readonly Offset[], options: readonly ShapeOptions[]): Candidate | undefined {
    const polynomials = offsets.map(({ integer }) => this.#expand(integer));
    const rebuild = (polynomial: Polynomial): Expr =>
      fromPolynomial(offsets[0]!.integer.context, polynomial, UNBOUNDED, (name) => this.#atoms.get(name)!);
    const tried = new Set([""]);
    let best: Candidate | undefined;
    for (const option of options) {
      const shape = recoverShape(polynomials, this.elementSize, (name) => this.#isCounter(name), option);
      if (tried.has(String(shape.sizes))) continue;
      tried.add(String(shape.sizes));
      const sizes = shape.sizes.map(rebuild);
      const indexed = this.accesses.map(({ bytes = this.elementSize, facts = Facts.from() }, index) => {
        const subscripts = shape.subscripts[index]!.map(rebuild);
        const { unwrapped } = offsets[index]!;
        return withBestRows({ subscripts, span: ceilDiv(bytes, shape.elementSize), facts, unwrapped }, sizes);
      });
      const subscripts = indexed.map((access) => access.subscripts);
      const candidate = { ...shape, sizes, subscripts, inBounds: checkBounds(indexed, sizes) };
      if (candidate.affine && candidate.inBounds.kind === "proved") return candidate;
      if (best === undefined || merit(candidate) > merit(best)) best = candidate;
    }
    return best;
  }

  #expand(integer: Expr): Polynomial {
    return toPolynomial(integer, (atom) => {
      this.#atoms.set(String(atom.id), atom);
      return String(atom.id);
    });
  }

  #isCounter(name: string): boolean {
    const atom = this.#atoms.get(name)!;
    return this.within === undefined ? atom.variesIn.length > 0 : !isInvariant(atom, this.within);
  }
}
