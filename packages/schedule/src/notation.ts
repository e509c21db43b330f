// Trees in isl's notation.

import { abs } from "@x/base";
import { IntegerSet, identifiers } from "@x/presburger";
import { checkTree } from "./checks";
import { renaming } from "./conjunction";
import type { Model } from "./model";
import { affine, type QuasiAffine } from "./quasi-affine";
import type { Band, ScheduleTree } from "./tree";

/** Writes a model's names and values, with the spellings that `@x/presburger` prints. */
class Writer {
  readonly #parameters: readonly string[];
  readonly #names: ReadonlyMap<string, string>;

  constructor(readonly model: Model) {
    this.#parameters = identifiers(model.parameters);
    const names = [...model.statements.keys()];
    this.#names = new Map(identifiers(names).map((spelt, k) => [names[k]!, spelt]));
  }

  withParameters(body: string): string {
    return this.#parameters.length === 0 ? body : `[${this.#parameters.join(", ")}] -> ${body}`;
  }

  #iterators(statement: string): string[] {
    const { iterators } = this.model.statements.get(statement)!;
    return identifiers([...this.#parameters, ...iterators]).slice(this.#parameters.length);
  }

  tuple(statement: string): string {
    return `${this.#names.get(statement)}[${this.#iterators(statement).join(", ")}]`;
  }

  value(statement: string, value: QuasiAffine): string {
    const given = [...this.model.parameters, ...this.model.statements.get(statement)!.iterators];
    const spelt = [...this.#parameters, ...this.#iterators(statement)];
    const form = value.affine.substitute(renaming(given, (k) => spelt[k]!));
    let text = form.isZero && value.floors.length > 0 ? "" : `${form}`;
    for (const { coefficient, numerator, divisor } of value.floors) {
      const sign = coefficient < 0n ? (text === "" ? "-" : " - ") : text === "" ? "" : " + ";
      const factor = abs(coefficient) === 1n ? "" : `${abs(coefficient)}*`;
      text += `${sign}${factor}floor((${this.value(statement, numerator)})/${divisor})`;
    }
    return text;
  }
}

function indented(lines: readonly string[], first = "  "): string[] {
  return lines.map((line, k) => (k === 0 ? first : "  ") + line);
}

function bandLines(writer: Writer, { members, permutable }: Band, statements: readonly string[]): string[] {
  const functions = members.map(({ values }) => {
    const entries = statements.map(
      (name) => `${writer.tuple(name)} -> [(${writer.value(name, values[name]!)})]`,
    );
    return `{ ${entries.join("; ")} }`;
  });
  const flags = members.map(({ coincident }) => (coincident ? 1 : 0));
  return [
    `schedule: "${writer.withParameters(`[${functions.join(", ")}]`)}"`,
    ...(permutable ? ["permutable: 1"] : []),
    ...(flags.includes(1) ? [`coincident: [ ${flags.join(", ")} ]`] : []),
  ];
}

function childLines(writer: Writer, tree: ScheduleTree, statements: readonly string[]): string[] {
  const under = (lines: string[]): string[] => ["child:", ...indented(lines)];
  switch (tree.kind) {
    case "leaf":
      return [];
    case "mark":
      return under([`mark: ${JSON.stringify(tree.name)}`, ...childLines(writer, tree.child, statements)]);
    case "band":
      return under([...bandLines(writer, tree, statements), ...childLines(writer, tree.child, statements)]);
    case "sequence": {
      const items = tree.filters.flatMap((filter) => {
        const set = writer.withParameters(
          `{ ${filter.statements.map((name) => writer.tuple(name)).join("; ")} }`,
        );
        return indented([`filter: "${set}"`, ...childLines(writer, filter.child, filter.statements)], "- ");
      });
      return under(["sequence:", ...items]);
    }
  }
}

/** The tree as isl prints one, in YAML, and as `isl_schedule_read_from_str` reads it. */
export function printTree(model: Model, tree: ScheduleTree): string {
  checkTree(model, tree);
  const domain = IntegerSet.empty().union(...[...model.statements.values()].map(({ domain }) => domain));
  return [`domain: "${domain}"`, ...childLines(new Writer(model), tree, [...model.statements.keys()])].join(
    "\n",
  );
}

function timeOf(tree: ScheduleTree, statement: string): QuasiAffine[] {
  switch (tree.kind) {
    case "leaf":
      return [];
    case "mark":
      return timeOf(tree.child, statement);
    case "band":
      return [...tree.members.map(({ values }) => values[statement]!), ...timeOf(tree.child, statement)];
    case "sequence": {
      const place = tree.filters.findIndex(({ statements }) => statements.includes(statement));
      return [affine(BigInt(place)), ...timeOf(tree.filters[place]!.child, statement)];
    }
  }
}

/**
 * The same order as one map from instances to times, such as `[n] -> { S[i, j] -> [floor((j)/32), i, j] }`, which
 * `Relation.parse` and `loopscope check --transform 'schedule(…)'` read.
 */
export function flatSchedule(model: Model, tree: ScheduleTree): string {
  checkTree(model, tree);
  const writer = new Writer(model);
  const times = [...model.statements.keys()].map((name) => ({ name, time: timeOf(tree, name) }));
  const length = Math.max(1, ...times.map(({ time }) => time.length));
  const entries = times.map(({ name, time }) => {
    const padded = Array.from({ length }, (_, k) => writer.value(name, time[k] ?? affine(0n)));
    return `${writer.tuple(name)} -> [${padded.join(", ")}]`;
  });
  return writer.withParameters(`{ ${entries.join("; ")} }`);
}
