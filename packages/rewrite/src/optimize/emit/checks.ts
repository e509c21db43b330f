// The run-time tests in front of a rewritten nest: of its sizes, and of where its arrays lie.

import { Polynomial } from "@x/base";
import { decline } from "../../refusal";
import { roomAt, wrapped } from "../../text/lines";
import type { Extent, Parameter } from "../nest";
import { hottestPath } from "../plan/cost";
import type { Threshold } from "../plan/thresholds";
import { Polyhedra } from "../polyhedra";
import type { Writer } from "./writer";

export class CheckWriter {
  readonly #parameters: readonly Parameter[];

  constructor(private readonly writer: Writer) {
    this.#parameters = writer.setting.nest.parameters.filter(({ text }) => text !== undefined);
  }

  /** A size that is no plain `int` is read once, and only where the nest would read it. −1 fails every test. */
  copies(): string[] {
    return this.#parameters
      .filter(({ name, text }) => name !== text)
      .flatMap(({ name, text, evaluatedIf }) => {
        const tests = this.#tests(
          evaluatedIf,
          this.#parameters.filter((each) => evaluatedIf.some((form) => form.variables().includes(each.name))),
        );
        const value = `loopscope_size(${text})`;
        return wrapped(
          `const int ${name} = ${tests.length === 0 ? value : `${tests.join(" && ")} ? ${value} : -1`};`,
          roomAt(this.writer.style, 1),
        );
      });
  }

  /** Refuses a nest whose constant sizes fail them. */
  sizeTests(conditions: readonly Polynomial[], thresholds: readonly Threshold[]): string[] {
    const { writer } = this;
    const merged = thresholds.map(({ factors, least }) => {
      const known = factors.reduce((product, { constant }) => product * Number(constant ?? 1), 1);
      return { factors: factors.filter(({ degree }) => degree > 0), least: roundedUp(least / known) };
    });
    if (merged.some(({ factors, least }) => factors.length === 0 && least > 1))
      decline("it is too small to gain");
    const single = merged.flatMap(({ factors, least }) =>
      factors.length === 1 ? [factors[0]!.minus(BigInt(least))] : [],
    );
    const forms = [...conditions, ...single];
    if (!writer.setting.polyhedra.admits(forms)) decline("it is too small to gain");
    const products = new Map<string, number>();
    for (const { factors, least } of merged.filter(({ factors }) => factors.length > 1)) {
      const text = factors
        .map((factor) => writer.wide(factor).replace(/^.* .*$/, "($&)"))
        .sort()
        .join(" * ");
      products.set(text, Math.max(least, products.get(text) ?? 0));
    }
    return [
      ...this.#tests(forms, this.#parameters),
      ...[...products].map(([text, least]) => `(double)${text} >= ${least}`),
    ];
  }

  /** What every new version needs of the sizes. The other tests don't overflow once these pass. */
  conditionTests(): string[] {
    return this.#tests(this.writer.setting.nest.conditions, this.#parameters);
  }

  /** Statements that clear a flag unless the arrays are apart and their rows are as long as assumed. */
  memoryTests(flag: string): string[] {
    return [...this.#overlapTest(flag), ...this.#rowTests(flag)];
  }

  /** First that each parameter is in range, so that nothing after it overflows. */
  #tests(forms: readonly Polynomial[], parameters: readonly Parameter[]): string[] {
    const leastOf = (name: string): bigint =>
      forms.reduce((least, form) => {
        const { constant } = Polynomial.variable(name).minus(form);
        return constant !== undefined && constant > least ? constant : least;
      }, 0n);
    const ranges = new Polyhedra(
      this.writer.setting.polyhedra.budget,
      parameters.map(({ name }) => Polynomial.variable(name).minus(leastOf(name))),
    );
    return [
      ...parameters.map(
        ({ name, text }) => `${name === text ? `loopscope_size(${name})` : name} >= ${leastOf(name)}`,
      ),
      ...ranges.irredundant(forms).map((form) => this.writer.holds(form)),
    ];
  }

  /** The declarations of the ranges, and then the test. Empty if no arrays can overlap. */
  #overlapTest(flag: string): string[] {
    const { writer } = this;
    const { apart } = writer.setting.nest;
    const extents = [...new Set(apart.flat())];
    const nameOf = (extent: Extent): string => writer.name(`${extent.name}_range`, extents.indexOf(extent));
    const declarations = extents.map((extent) => {
      const { pointer, first, last, rows } = extent;
      const element = rows ? `**${pointer}` : `*${pointer}`.replace(/^\*&/, "");
      const range = `${rows ? 0 : pointer}, ${writer.wide(first)}, ${writer.wide(last.plus(1n))}, sizeof ${element}`;
      return `const unsigned long long ${nameOf(extent)}[] = loopscope_range(${range});`;
    });
    const rowsOf = (extent: Extent): string => {
      const { pointer, rows } = extent;
      const table = rows
        ? `${pointer}, ${writer.value(rows.low)}, ${writer.value(rows.high.plus(1n))}`
        : "0, 0, 1";
      return `${table}, ${nameOf(extent)}`;
    };
    // Comparing every two rows is cheap only beside three long loops.
    const { setting } = writer;
    const isDeep =
      hottestPath(setting, [setting.nest.root]).filter(({ counter }) => !setting.isShort(counter)).length > 2;
    const tests = apart.map((pair) =>
      pair.some(({ rows }) => rows)
        ? `loopscope_rows_apart(${pair.map(rowsOf).join(", ")}, ${Number(isDeep)})`
        : `loopscope_apart(${pair.map(nameOf).join(", ")})`,
    );
    return apart.length === 0 ? [] : [...declarations, `${flag} = ${tests.join(" && ")};`];
  }

  #rowTests(flag: string): string[] {
    const { writer } = this;
    return writer.setting.nest.equalRows.flatMap(({ table, low, high, size }) => {
      const row = writer.name("row");
      return [
        `for (long long ${row} = ${writer.wide(low)}; ${flag} && ${row} < ${writer.wide(high.plus(1n))}; ${row}++)`,
        `${writer.style.step}${flag} = (unsigned long long)${row} < ${table}.size() && ${table}[${row}].size() == (unsigned)${size};`,
      ];
    });
  }
}

/** To two significant digits. */
function roundedUp(value: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(value)) - 1);
  return Math.ceil(value / unit) * unit;
}
