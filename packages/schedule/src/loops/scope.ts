import { type Budget, gcd, Polynomial } from "@x/base";
import type { Constraint } from "@x/presburger";
import { type Conjunction, implies, nonnegative } from "../conjunction";
import { addMultiple, affine, floorOf, type QuasiAffine } from "../quasi-affine";
import type { Condition } from "./ast";
import { levelOf } from "./pieces";

/** A level's value in the generated code: numerator / denominator, which divides exactly. */
export interface Binding {
  readonly numerator: QuasiAffine;
  readonly denominator: bigint;
}

/** A place in the generated code: what is known to hold there, and how to write each outer level. */
export class Scope {
  constructor(
    /** Only what the loops and guards around this place enforce. */
    readonly context: Conjunction,
    /** Names that a new loop may not take. */
    readonly taken: readonly string[],
    readonly budget: Budget,
    private readonly bindings: readonly Binding[] = [],
  ) {}

  /** The level that comes next. */
  get level(): number {
    return this.bindings.length;
  }

  assuming(constraints: Conjunction): Scope {
    return new Scope([...this.context, ...constraints], this.taken, this.budget, this.bindings);
  }

  /** Inside the next level. It has a name if it is a loop. */
  binding(binding: Binding, name?: string): Scope {
    const taken = name === undefined ? this.taken : [...this.taken, name];
    return new Scope(this.context, taken, this.budget, [...this.bindings, binding]);
  }

  freshName(wanted: string): string {
    let name = wanted;
    for (let suffix = 2; this.taken.includes(name); suffix++) name = `${wanted}${suffix}`;
    return name;
  }

  /** A form in the generated code's variables, over the least denominator. */
  exactly(form: Polynomial): Binding {
    const terms = form.monomials.map(({ coefficient, factors: [name] }) => {
      const plain = affine(name === undefined ? 1n : Polynomial.variable(name));
      return {
        coefficient,
        ...(this.bindings[levelOf(name ?? "")] ?? { numerator: plain, denominator: 1n }),
      };
    });
    let multiple = 1n;
    for (const { coefficient, denominator } of terms)
      multiple *= denominator / gcd(multiple * coefficient, denominator);
    let value = affine(0n);
    for (const { coefficient, numerator, denominator } of terms)
      value = addMultiple(value, (multiple * coefficient) / denominator, numerator);
    return { numerator: value, denominator: multiple };
  }

  /** ⌊form / divisor⌋. */
  value(form: Polynomial, divisor = 1n): QuasiAffine {
    const common = gcd(form.content, divisor);
    const { numerator, denominator } = this.exactly(form.dividedBy(common).quotient);
    const total = (divisor / common) * denominator;
    return total === 1n
      ? numerator
      : floorOf(numerator, total, implies(this.context, nonnegative(form), this.budget));
  }

  condition({ kind, form }: Constraint): Condition {
    return { kind, value: this.exactly(form).numerator };
  }
}
