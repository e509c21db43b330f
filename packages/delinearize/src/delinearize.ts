import { ceilDiv, type Polynomial } from "@x/base";
import { type Expr, Facts, fromPolynomial, isInvariant, type Loop, toPolynomial, UNBOUNDED } from "@x/scev";
import { checkBounds, type InBounds, withBestRows } from "./bounds";
import { recoverShape, type ShapeOptions } from "./shape";

/** One access to an array. */
export interface Access {
  /** In bytes from the array's start, read as signed. */
  readonly offset: Expr;
  /** By default, one element. */
  readonly bytes?: bigint;
  /** What holds where the access is made: the loops' counts, guards, no-wrap facts. */
  readonly facts?: Facts;
}

/** What is known about the array beforehand. */
export interface DelinearizeOptions {
  /** The declared sizes of all dimensions but the outermost. Another shape is taken if it is more surely in bounds. */
  readonly sizes?: readonly Expr[];
  /** Sizes need be invariant only in this loop. By default, in all. */
  readonly within?: Loop;
}

/** offset = elementSize · ((s₀ · size₁ + s₁) · size₂ + s₂ …). Sizes and subscripts are as wide as the offsets. */
export interface Shape {
  readonly kind: "shape";
  /** In bytes. Smaller than the one asked for if some offset is no multiple of that. */
  readonly elementSize: bigint;
  /** Of all dimensions but the outermost, outermost first. */
  readonly sizes: readonly Expr[];
  /** For each access, outermost first. */
  readonly subscripts: readonly (readonly Expr[])[];
  /** Whether every subscript is linear, with constant coefficients, in what changes in the loops. */
  readonly affine: boolean;
  /** If false, an offset may wrap, and the equation holds only modulo 2^width. */
  readonly exact: boolean;
  readonly inBounds: InBounds;
}

/** A shape of two or more dimensions, or why there is none. */
export type Delinearization = Shape | { readonly kind: "flat"; readonly reason: string };

/** Larger offsets are not multiplied out. */
const MAX_OFFSET_SIZE = 2000;

const CERTAINTY: Record<InBounds["kind"], number> = { proved: 2, conditional: 1, unproved: 0 };

/** One shape for several accesses to an array, with the proof that it is in bounds or the condition for that. */
export function delinearize(
  accesses: readonly Access[],
  elementSize: bigint,
  { sizes, within }: DelinearizeOptions = {},
): Delinearization {
  if (accesses.length === 0) return { kind: "flat", reason: "there is no access" };
  if (accesses.some(({ offset }) => offset.size > MAX_OFFSET_SIZE)) {
    return { kind: "flat", reason: `an offset has more than ${MAX_OFFSET_SIZE} nodes` };
  }
  const { context, width } = accesses[0]!.offset;
  for (const expr of [...accesses.map(({ offset }) => offset), ...(sizes ?? [])]) {
    if (expr.context !== context) throw new Error("an expression belongs to another context");
    if (expr.width !== width || expr.isPointer)
      throw new RangeError("offsets and sizes must be integers of one width");
  }
  const none = Facts.from();
  const atoms = new Map<string, Expr>();
  const expand = (integer: Expr): Polynomial =>
    toPolynomial(integer, (atom) => {
      atoms.set(String(atom.id), atom);
      return String(atom.id);
    });
  const rebuild = (polynomial: Polynomial): Expr =>
    fromPolynomial(context, polynomial, UNBOUNDED, (name) => atoms.get(name)!);
  /** The same polynomial over the unbounded integers. */
  const unwrapped = (expr: Expr, facts: Facts): Expr =>
    fromPolynomial(context, expand(expr), UNBOUNDED, (name) => {
      const atom = atoms.get(name)!;
      if (atom.kind !== "recurrence") return facts.integer(atom, "signed");
      return context.recurrence(
        atom.operands.map((unit) => context.zeroExtend(unit, UNBOUNDED)),
        atom.loop,
      );
    });
  const isCounter = (name: string): boolean =>
    within === undefined ? atoms.get(name)!.variesIn.length > 0 : !isInvariant(atoms.get(name)!, within);

  const integers = accesses.map(({ offset, facts = none }) => unwrapped(offset, facts));
  const exact = accesses.every(
    ({ offset, facts = none }, index) => facts.integer(offset, "signed") === integers[index],
  );
  const offsets = integers.map(expand);
  const attempt = (options: ShapeOptions): Shape | undefined => {
    const shape = recoverShape(offsets, elementSize, isCounter, options);
    if (shape.sizes.length === 0) return undefined;
    const lengths = shape.sizes.map(rebuild);
    const indexed = accesses.map(({ bytes = elementSize, facts = none }, index) =>
      withBestRows(
        { subscripts: shape.subscripts[index]!.map(rebuild), span: ceilDiv(bytes, shape.elementSize), facts },
        lengths,
      ),
    );
    const narrowed = (integer: Expr, facts: Facts): Expr =>
      width === UNBOUNDED ? integer : facts.narrow(integer, width);
    return {
      kind: "shape",
      elementSize: shape.elementSize,
      sizes: lengths.map((size) => narrowed(size, none)),
      subscripts: indexed.map(({ subscripts, facts }) =>
        subscripts.map((subscript) => narrowed(subscript, facts)),
      ),
      affine: shape.affine,
      exact,
      inBounds: checkBounds(indexed, lengths),
    };
  };

  // The most natural shapes come first, and give way only to one that is better.
  const candidates: ShapeOptions[] = [{ longRows: false }, {}, { constantSizes: false }];
  if (sizes !== undefined) candidates.unshift({ sizes: sizes.map((size) => expand(unwrapped(size, none))) });
  const merit = ({ affine, inBounds }: Shape): number => 3 * Number(affine) + CERTAINTY[inBounds.kind];
  let best: Shape | undefined;
  for (const options of candidates) {
    const shape = attempt(options);
    if (shape?.affine && shape.inBounds.kind === "proved") return shape;
    if (shape !== undefined && (best === undefined || merit(shape) > merit(best))) best = shape;
  }
  return best ?? { kind: "flat", reason: "no stride is a multiple of a row" };
}
