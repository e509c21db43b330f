import { abs, type Budget, floorDiv } from "@x/base";

/** A vector of Zⁿ and its image under the linear map that measures lengths. */
interface Generator {
  readonly vector: bigint[];
  readonly image: bigint[];
}

function subtract(target: Generator, multiple: bigint, source: Generator): void {
  for (let k = 0; k < target.vector.length; k++) target.vector[k]! -= multiple * source.vector[k]!;
  for (let k = 0; k < target.image.length; k++) target.image[k]! -= multiple * source.image[k]!;
}

function dot(a: readonly bigint[], b: readonly bigint[]): bigint {
  let total = 0n;
  for (let k = 0; k < a.length; k++) total += a[k]! * b[k]!;
  return total;
}

function nearest(a: bigint, b: bigint): bigint {
  return floorDiv(2n * a + b, 2n * b);
}

/** Column echelon form by Euclid's algorithm. Moves generators with independent images out of `pool`, leaving the kernel. */
function takeIndependent(pool: Generator[], height: number, budget: Budget): Generator[] {
  const independent: Generator[] = [];
  for (let r = 0; r < height; r++) {
    for (;;) {
      const live = pool.filter(({ image }) => image[r] !== 0n);
      if (live.length === 0) break;
      const pivot = live.reduce((a, b) => (abs(b.image[r]!) < abs(a.image[r]!) ? b : a));
      if (live.length === 1) independent.push(...pool.splice(pool.indexOf(pivot), 1));
      for (const other of live)
        if (other !== pivot) subtract(other, nearest(other.image[r]!, pivot.image[r]!), pivot);
      budget.spend(live.length);
    }
  }
  return independent;
}

/**
 * Lenstra–Lenstra–Lovász reduction in place, with δ = 3/4, in de Weger's fraction-free form: d[i] is the Gram
 * determinant of the first i images, and λ[i][j] = d[j + 1]·μᵢⱼ. Precondition: the images are independent.
 */
function reduce(basis: Generator[], budget: Budget): void {
  const d = [1n];
  const lambda: bigint[][] = basis.map(() => []);
  for (let i = 0; i < basis.length; i++) {
    for (let j = 0; j <= i; j++) {
      let u = dot(basis[i]!.image, basis[j]!.image);
      for (let k = 0; k < j; k++) u = (d[k + 1]! * u - lambda[i]![k]! * lambda[j]![k]!) / d[k]!;
      (j < i ? lambda[i]! : d).push(u);
    }
  }
  const shorten = (i: number, j: number): void => {
    const multiple = nearest(lambda[i]![j]!, d[j + 1]!);
    if (multiple === 0n) return;
    subtract(basis[i]!, multiple, basis[j]!);
    lambda[i]![j]! -= multiple * d[j + 1]!;
    for (let k = 0; k < j; k++) lambda[i]![k]! -= multiple * lambda[j]![k]!;
  };
  for (let i = 1; i < basis.length; ) {
    budget.spend(basis.length);
    shorten(i, i - 1);
    const mu = lambda[i]![i - 1]!;
    const swapped = (d[i + 1]! * d[i - 1]! + mu * mu) / d[i]!;
    if (4n * swapped >= 3n * d[i]!) {
      for (let j = i - 2; j >= 0; j--) shorten(i, j);
      i++;
      continue;
    }
    [basis[i - 1], basis[i]] = [basis[i]!, basis[i - 1]!];
    [lambda[i - 1], lambda[i]] = [lambda[i]!.slice(0, -1), [...lambda[i - 1]!, mu]];
    for (const later of lambda.slice(i + 1)) {
      const old = later[i]!;
      later[i] = (d[i + 1]! * later[i - 1]! - mu * old) / d[i]!;
      later[i - 1] = (swapped * old + mu * later[i]!) / d[i + 1]!;
    }
    d[i] = swapped;
    i = Math.max(1, i - 1);
  }
}

/**
 * A basis of Zⁿ: first a basis of the matrix's kernel, then vectors whose images are LLL-reduced. Within a
 * factor that depends only on n, {x : |matrix·x| ≤ 1} is thinnest along the last vector's coordinate.
 */
export function reducedBasis(matrix: readonly (readonly bigint[])[], n: number, budget: Budget): bigint[][] {
  const kernel = Array.from({ length: n }, (_, column) => ({
    vector: Array.from({ length: n }, (_, k) => (k === column ? 1n : 0n)),
    image: matrix.map((line) => line[column]!),
  }));
  const independent = takeIndependent(kernel, matrix.length, budget);
  reduce(independent, budget);
  return [...kernel, ...independent].map(({ vector }) => vector);
}
