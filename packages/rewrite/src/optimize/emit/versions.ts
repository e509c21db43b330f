// The statement that replaces a nest: a check, the new loops if it passes, and the original otherwise.

import { Polynomial } from "@x/base";
import { decline, Refusal, unlessRefused } from "../../refusal";
import { block, commentLines, roomAt, withElse, wrapped } from "../../text/lines";
import type { Extent, Parameter } from "../nest";
import { hottestPath } from "../plan/cost";
import type { Plan, Version } from "../plan/plan";
import type { Threshold } from "../plan/thresholds";
import { Polyhedra } from "../polyhedra";
import { LoopWriter } from "./loops";
import { ScheduleWriter } from "./scheduled";
import type { Writer } from "./writer";

/** Opens the comment of each rewritten nest. */
export const SIGNATURE: string = "Loopscope:";

export class VersionWriter {
  readonly #parameters: readonly Parameter[];

  constructor(private readonly writer: Writer) {
    this.#parameters = writer.setting.nest.parameters.filter(({ text }) => text !== undefined);
  }

  write(
    plan: Version & Partial<Pick<Plan, "narrow">>,
    summary: string,
    original: readonly string[],
  ): string[] {
    const { writer } = this;
    const { style } = writer;
    const { conditions, nonzero } = writer.setting.nest;
    const code = this.#code(plan);
    const sizes = this.#sizeTests([...conditions, ...writer.conditions], plan.thresholds);
    const narrow = plan.narrow && unlessRefused(() => this.#sizeTests(conditions, plan.narrow!.thresholds));
    const branches =
      narrow === undefined || narrow instanceof Refusal
        ? [{ sizes, code }]
        : [
            { sizes, code },
            { sizes: narrow, code: this.#code(plan.narrow!) },
          ];
    const common = [
      // The ranges that the other tests, and those of overlap, need.
      ...(branches.length === 1
        ? sizes
        : [
            ...new Set([
              ...this.#tests(conditions, this.#parameters),
              ...sizes.filter((test) => branches[1]!.sizes.includes(test)),
            ]),
          ]),
      ...nonzero.map((form) => writer.differs(form)),
    ];
    const flag = writer.name("fast");
    const checks = [...this.#overlapTest(flag), ...this.#rowTests(flag)];
    const comment = commentLines(
      [
        `${SIGNATURE} ${summary}.`,
        ...(branches.length > 1 ? ["Narrow sizes only get threads."] : []),
        ...this.#fallbackSentence(common.length > 0),
      ].join(" "),
      roomAt(style, 1),
    );
    if (common.length + checks.length === 0) return block("", [...comment, ...code], style);
    const test = common.join(" && ") || "1";
    const hasFlag = checks.length > 0 || branches.length > 1;
    const prelude = [
      ...(hasFlag ? wrapped(`int ${flag} = ${test};`, roomAt(style, 1)) : []),
      ...(checks.length === 0
        ? []
        : block(
            `if (${flag})`,
            checks.flatMap((line) => wrapped(line, roomAt(style, 2))),
            style,
          )),
    ];
    const chain = branches
      .map((branch) => {
        const tests = [hasFlag ? flag : test, ...branch.sizes.filter((each) => !common.includes(each))];
        return block(
          wrapped(`if (${tests.join(" && ")})`, roomAt(style, 1) - " } else {".length),
          branch.code,
          style,
        );
      })
      .reduce((before, [head, ...rest]) => [...before.slice(0, -1), `} else ${head}`, ...rest]);
    return block("", [...comment, ...this.#copies(), ...prelude, ...withElse(chain, original, style)], style);
  }

  #code({ parts }: Version): string[] {
    const { writer } = this;
    return parts
      .flatMap((part) =>
        writer.separately(() =>
          part.kind === "loop"
            ? new LoopWriter(writer).write(part)
            : new ScheduleWriter(writer, part).write(),
        ),
      )
      .flat()
      .concat(writer.setting.nest.finalSteps);
  }

  #fallbackSentence(testsSizes: boolean): string[] {
    const { apart, equalRows } = this.writer.setting.nest;
    const text = [
      ...(testsSizes ? ["other sizes"] : []),
      ...(equalRows.length > 0 ? ["rows of unequal length"] : []),
      ...(apart.length > 0 ? ["arrays that overlap"] : []),
    ]
      .join(", ")
      .replace(/, (?=[^,]*$)/, " and ");
    return text === "" ? [] : [`${text[0]!.toUpperCase()}${text.slice(1)} take the original loops.`];
  }

  /** A size that is no plain `int` is read once, and only where the nest would read it. −1 fails every test. */
  #copies(): string[] {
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

  #sizeTests(conditions: readonly Polynomial[], thresholds: readonly Threshold[]): string[] {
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
