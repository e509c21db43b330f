// Puts a plan to the legality check of `@x/polyhedral-validate`, which shares no reasoning with the planner.

import { Polynomial } from "@x/base";
import type { AccessRecord, LoopRecord } from "@x/dependence";
import { type Coordinate, checkOrder, type Legality } from "@x/polyhedral-validate";
import type { QuasiAffine, ScheduleTree } from "@x/schedule";
import { conflictingAccesses, instancesOf, writtenArrays } from "./dependences";
import {
  type Access,
  isWrite,
  type Loop,
  loopsOf,
  runsOf,
  SIZE_LIMIT,
  type Statement,
  statementsOf,
  type Tree,
} from "./nest";
import { isUnrolled } from "./plan/cost";
import { kernelAt, lanesOf } from "./plan/kernels";
import type { Scheduled } from "./plan/order";
import type { Part } from "./plan/plan";
import type { Setting } from "./plan/setting";

const LEGALITY_STEPS = 3_000_000;

/** A coordinate over the names of a statement's counters. */
export interface Time {
  readonly terms: readonly { readonly value: Polynomial; readonly divisor?: bigint }[];
  readonly isParallel?: boolean;
}

export type Times = [Statement, Time[]][];

export function legalityOf(setting: Setting, parts: readonly Part[]): Legality {
  const { root, context, parameters } = setting.nest;
  const times = new Map(
    parts.flatMap((part, place) =>
      after(
        [position(place)],
        part.kind === "loop" ? timesOfTrees(setting, [part], []) : timesOfSchedule(part),
      ),
    ),
  );
  const loops = loopsOf(root);
  const idOf = (loop: Loop): string => `c${loops.indexOf(loop)}`;
  const around = ({ counters }: Statement): Loop[] =>
    counters.map((counter) => loops.find((loop) => loop.counter === counter)!);
  const textOf = (form: Polynomial, path: readonly Loop[]): string => {
    const rename = (name: string): string => {
      const loop = path.find(({ counter }) => counter.name === name);
      return loop ? idOf(loop) : `p${parameters.findIndex((parameter) => parameter.name === name)}`;
    };
    return `${form.substitute((name) => Polynomial.variable(rename(name)))}`;
  };
  // The guards hold the real bounds.
  const wide = SIZE_LIMIT << 5n;
  const records = loops.map((loop): LoopRecord => {
    const parent = loops.find(({ body }) => body.includes(loop));
    const step = loop.counter.isDescending ? -1n : 1n;
    return {
      name: idOf(loop),
      from: -step * wide,
      to: step * wide,
      step,
      parent: parent ? idOf(parent) : null,
    };
  });
  const written = [...writtenArrays(statementsOf(root))];
  const owners = new Map<AccessRecord, Statement>();
  for (const statement of statementsOf(root)) {
    const path = around(statement);
    const accesses = conflictingAccesses(statement, new Set(written));
    const recordsOf = (access: Access): AccessRecord[] =>
      instancesOf({ statement, access }).map((forms) => ({
        kind: isWrite(access) ? "write" : "read",
        array: `a${written.indexOf(access.array)}`,
        subscripts: access.subscripts.map((form) => textOf(form, path)),
        loop: idOf(path.at(-1)!),
        guard: forms.map((form) => `${textOf(form, path)} >= 0`).join(" && "),
      }));
    // The check ends a statement with each write, and one without a write has no effect.
    if (accesses.some(isWrite))
      for (const record of accesses.toReversed().flatMap(recordsOf)) owners.set(record, statement);
  }
  const timeOf = (record: AccessRecord): Coordinate[] => {
    const statement = owners.get(record)!;
    return times.get(statement)!.map(({ terms, isParallel }) => ({
      isParallel,
      terms: terms.map(({ value, divisor }) => ({ value: textOf(value, around(statement)), divisor })),
    }));
  };
  const facts = context.map((form) => `${textOf(form, [])} >= 0`);
  return checkOrder({ loops: records, accesses: [...owners.keys()], facts }, timeOf, LEGALITY_STEPS);
}

export function position(place: number): Time {
  return { terms: [{ value: Polynomial.of(BigInt(place)) }] };
}

export function after(prefix: readonly Time[], times: Times): Times {
  return times.map(([statement, time]) => [statement, [...prefix, ...time]]);
}

export function progress({ counter }: Loop, isParallel = false): Time {
  return {
    terms: [{ value: Polynomial.variable(counter.name).times(counter.isDescending ? -1n : 1n) }],
    isParallel,
  };
}

/**
 * A parallel coordinate covers every way to block, share and vectorise a loop. Sequential rows are judged as one block,
 * which with the source's order between blocks covers every block size.
 */
function timesOfTrees(setting: Setting, trees: readonly Tree[], outer: readonly Loop[]): Times {
  const isFree = (loop: Loop, around: readonly Loop[]): boolean =>
    loop.jam?.role === "vector" || setting.dependences.isParallel(loop, around);
  const { row } = lanesOf(outer);
  const rows = (isParallel: boolean): Time[] =>
    row === undefined || isFree(row, outer.slice(0, outer.indexOf(row))) ? [] : [progress(row, isParallel)];
  return runsOf(trees).flatMap((part, place) => {
    if (Array.isArray(part))
      return part.map((statement, index): Times[number] => [
        statement,
        [position(place), ...rows(false), position(index)],
      ]);
    const kernel = kernelAt(setting, part, outer);
    if (kernel !== undefined) {
      const prefix = [position(place), ...rows(true), ...kernel.loops.map((loop) => progress(loop))];
      return kernel.run.map((statement, index): Times[number] => [statement, [...prefix, position(index)]]);
    }
    // An innermost loop may be marked for vectors.
    const isAnyOrder =
      part.isThreaded === true ||
      ((part.jam !== undefined || part.body.every((tree) => isUnrolled(setting, tree))) &&
        isFree(part, outer));
    const own = part.jam !== undefined && !isAnyOrder ? [] : [progress(part, isAnyOrder)];
    return after([position(place), ...own], timesOfTrees(setting, part.body, [...outer, part]));
  });
}

export function timesOfSchedule({ tree, units, threaded }: Scheduled): Times {
  const termsOf = ({ affine, floors }: QuasiAffine): Time["terms"] => [
    { value: affine },
    ...floors.flatMap(({ coefficient, numerator, divisor }) => {
      if (numerator.floors.length > 0) throw new RangeError("tiles are not tiled again");
      // −⌊x / d⌋ = ⌊(d − 1 − x) / d⌋
      const value = coefficient > 0n ? numerator.affine : numerator.affine.negated().plus(divisor - 1n);
      return Array.from({ length: Math.abs(Number(coefficient)) }, () => ({ value, divisor }));
    }),
  ];
  const timeOf = (node: ScheduleTree, name: string): Time[] => {
    if (node.kind === "leaf") return [];
    if (node.kind === "mark") return timeOf(node.child, name);
    if (node.kind === "sequence") {
      const place = node.filters.findIndex(({ statements }) => statements.includes(name));
      return [position(place), ...timeOf(node.filters[place]!.child, name)];
    }
    const own = node.members.map((member) => ({
      terms: termsOf(member.values[name]!),
      isParallel: threaded.has(member) || member.parallel === true,
    }));
    return [...own, ...timeOf(node.child, name)];
  };
  return [...units].flatMap(([name, unit]) =>
    unit.map((statement, index): Times[number] => [statement, [...timeOf(tree, name), position(index)]]),
  );
}
