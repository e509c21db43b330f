import { Polynomial } from "@x/base";
import fc from "fast-check";
import { all, any, atLeast, equal, not } from "../src";

const asInt = (bits, signed, value) => (signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value));
const floor = (a, b) => (a - (((a % b) + b) % b)) / b;

/**
 * Random expressions and conditions, each as a way to `build` it from terms and, independently, to `run` it on values.
 */
export function grammar(names) {
  const binary = (operand, build, run) =>
    fc.tuple(operand, operand).map(([a, b]) => ({
      build: (terms) => build(terms, a.build(terms), b.build(terms)),
      run: (at) => run(a.run(at), b.run(at)),
    }));
  const unary = (operand, parameter, build, run) =>
    fc.tuple(operand, parameter).map(([a, p]) => ({
      build: (terms) => build(terms, a.build(terms), p),
      run: (at) => run(a.run(at), p),
    }));
  return fc.letrec((tie) => ({
    integer: fc.oneof(
      { maxDepth: 3, depthIdentifier: "tree" },
      fc
        .constantFrom(...names)
        .map((name) => ({ build: () => Polynomial.variable(name), run: (at) => at[name] })),
      fc.bigInt(-5n, 9n).map((value) => ({ build: () => Polynomial.of(value), run: () => value })),
      binary(
        tie("integer"),
        (_, a, b) => a.plus(b),
        (a, b) => a + b,
      ),
      binary(
        tie("integer"),
        (_, a, b) => a.minus(b),
        (a, b) => a - b,
      ),
      binary(
        tie("integer"),
        (_, a, b) => a.times(b),
        (a, b) => a * b,
      ),
      binary(
        tie("integer"),
        (terms, a, b) => terms.quotient(a, b),
        (a, b) => (b === 0n ? 0n : a / b),
      ),
      binary(
        tie("integer"),
        (terms, a, b) => terms.remainder(a, b),
        (a, b) => (b === 0n ? 0n : a % b),
      ),
      binary(
        tie("integer"),
        (terms, a, b) => terms.extreme("max", a, b),
        (a, b) => (a - b > 0n ? a : b),
      ),
      binary(
        tie("integer"),
        (terms, a, b) => terms.extreme("min", a, b),
        (a, b) => (a - b < 0n ? a : b),
      ),
      unary(tie("integer"), fc.bigInt(2n, 5n), (terms, a, p) => terms.floor(a, p), floor),
      unary(
        tie("integer"),
        fc.constantFrom(2, 3, 8, 16),
        (terms, a, p) => terms.wrap(a, p, "unsigned"),
        (a, p) => asInt(p, false, a),
      ),
      unary(
        tie("integer"),
        fc.constantFrom(8, 16),
        (terms, a, p) => terms.wrap(a.times(45n), p, "signed"),
        (a, p) => asInt(p, true, 45n * a),
      ),
      fc.tuple(tie("comparison"), tie("integer"), tie("integer")).map(([c, a, b]) => ({
        build: (terms) => terms.choice(c.build(terms), a.build(terms), b.build(terms)),
        run: (at) => (c.run(at) ? a : b).run(at),
      })),
    ),
    comparison: fc.oneof(
      binary(
        tie("integer"),
        (_, a, b) => atLeast(a, b),
        (a, b) => a >= b,
      ),
      binary(
        tie("integer"),
        (_, a, b) => equal(a, b),
        (a, b) => a === b,
      ),
      binary(
        tie("integer"),
        (_, a, b) => not(equal(a, b)),
        (a, b) => a !== b,
      ),
    ),
    condition: fc.oneof(
      { maxDepth: 2 },
      tie("comparison"),
      binary(
        tie("condition"),
        (_, a, b) => all(a, b),
        (a, b) => a && b,
      ),
      binary(
        tie("condition"),
        (_, a, b) => not(any(a, b)),
        (a, b) => !(a || b),
      ),
    ),
  }));
}

/** The integers from `low` to `high`. */
export function upTo(low, high) {
  return Array.from({ length: high - low + 1 }, (_, index) => BigInt(low + index));
}
