// A nest as `@x/schedule` takes it.

import { IntegerSet, Relation, type Tuple } from "@x/presburger";
import { createModel, type Model } from "@x/schedule";
import { primed } from "../dependences";
import { accessesOf, type Loop, loopsOf, runsOf, type Statement } from "../nest";
import { constraintsOf, decided } from "../polyhedra";
import type { Units } from "./order";
import { privateScalarsOf } from "./restructure";
import type { Setting } from "./setting";

/** Statements that share a scalar stay together. Undefined if a scalar is live across an inner loop. */
export function unitsOf(loop: Loop): Units | undefined {
  const runs = loopsOf(loop).flatMap(({ body }) => runsOf(body).filter((part) => Array.isArray(part)));
  const units = runs.flatMap((run) =>
    privateScalarsOf(...run).length > 0 ? [run] : run.map((statement) => [statement]),
  );
  const isLocal = (unit: readonly Statement[]): boolean =>
    privateScalarsOf(...unit).every(
      (scalar) =>
        scalar.home.length === unit[0]!.counters.length &&
        units.every((other) => other === unit || !accessesOf(...other).some(({ array }) => array === scalar)),
    );
  const order = (unit: readonly Statement[]): number => Number(unit[0]!.name.slice(1));
  return units.every(isLocal)
    ? new Map(units.toSorted((a, b) => order(a) - order(b)).map((unit) => [unit[0]!.name, unit]))
    : undefined;
}

export function modelOf({ dependences, polyhedra, nest }: Setting, units: Units): Model {
  const { budget } = polyhedra;
  const owners = new Map([...units].flatMap(([name, unit]) => unit.map((statement) => [statement, name])));
  const tupleOf = (statement: Statement, rename: (name: string) => string = String): Tuple => ({
    name: owners.get(statement)!,
    dimensions: statement.counters.map(({ name }) => rename(name)),
  });
  const relations = dependences.all
    .filter(({ source, sink }) => owners.has(source.statement) && owners.has(sink.statement))
    .map(({ source, sink, pairs }) =>
      Relation.of(
        tupleOf(source.statement),
        tupleOf(sink.statement, primed),
        constraintsOf(pairs),
        [],
        budget,
      ),
    );
  const statements = [...units].map(([name, [first]]) => ({
    name,
    iterators: tupleOf(first!).dimensions,
    domain: IntegerSet.of(tupleOf(first!), constraintsOf(first!.domain), [], budget),
  }));
  const bounded = new Set(
    [...owners.keys()].flatMap(({ domain }) => domain.flatMap((form) => form.variables())),
  );
  const context = IntegerSet.of(
    undefined,
    constraintsOf(nest.context.filter((form) => form.variables().every((name) => bounded.has(name)))),
    [],
    budget,
  );
  return decided(
    createModel({ statements, dependences: Relation.empty().union(...relations), context }, budget),
  );
}
