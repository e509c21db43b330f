import { Valuation } from "@x/domain";
import { type Instruction, Interpreter, type IrFunction, type TracedAccess } from "@x/ir";
import type { ModelArray } from "@x/polyhedral-validate";
import type { ScopModel } from "@x/polyhedral-validate/ir";
import { type Input, realize } from "@x/testing";

/** One access that the model predicts. */
interface Prediction {
  readonly time: readonly bigint[];
  readonly instruction: Instruction | undefined;
  readonly kind: "read" | "write";
  readonly array: ModelArray;
  readonly offset: bigint;
  readonly isCertain: boolean;
}

/** How a run compares with the model. */
export type Comparison =
  | { readonly kind: "equal"; readonly accesses: number }
  | { readonly kind: "different" | "skipped"; readonly reason: string };

function compareTimes(a: Prediction, b: Prediction): number {
  const level = a.time.findIndex((value, index) => value !== b.time[index]);
  return level < 0 ? 0 : a.time[level]! < b.time[level]! ? -1 : 1;
}

/** Every access to memory, in the order of the schedule. Of several elements that an access touches, the first. */
function predict({ statements, program }: ScopModel, parameters: Record<string, bigint>): Prediction[] {
  const { prepared } = program.region.facts;
  const predictions = statements.flatMap(({ domain, schedule, accesses }) => {
    const times = new Map(
      schedule
        .intersectDomain(domain)
        .pairs(parameters)
        .map(([from, to]) => [`${from.coordinates}`, to.coordinates]),
    );
    return accesses
      .filter(({ origin }) => origin.cell === undefined)
      .flatMap(({ kind, array, relation, isCertain, origin }) => {
        const sizes = array.sizes!.map((size) => size.evaluate((name) => parameters[name]!));
        return relation
          .lexmin()
          .pairs(parameters)
          .map(([instance, element]) => ({
            time: [...times.get(`${instance.coordinates}`)!, BigInt(origin.order)],
            instruction: prepared.original(origin.instruction),
            kind,
            array,
            offset:
              array.elementSize *
              element.coordinates
                .slice(array.rows)
                .reduce((sum, index, level) => sum * sizes[level - 1]! + index),
            isCertain,
          }));
      });
  });
  return predictions.sort(compareTimes);
}

/** The run must be the predictions in order, less only some that are uncertain. */
function match(predictions: readonly Prediction[], trace: readonly TracedAccess[]): Comparison {
  const objects = new Map<ModelArray, TracedAccess["object"]>();
  let next = 0;
  for (const { instruction, kind, array, offset, isCertain } of predictions) {
    const seen = trace[next];
    const isSameArray = array.rows > 0 || (objects.get(array) ?? seen?.object) === seen?.object;
    if (seen?.instruction === instruction && seen?.kind === kind && seen.offset === offset && isSameArray) {
      objects.set(array, seen.object);
      next++;
    } else if (isCertain) {
      const found =
        seen === undefined ? "nothing" : `a ${seen.kind} at byte ${seen.offset} of ${seen.object.name}`;
      return {
        kind: "different",
        reason: `access ${next} should ${kind} byte ${offset} of ${array.name}, but is ${found}`,
      };
    }
  }
  return next === trace.length
    ? { kind: "equal", accesses: next }
    : { kind: "different", reason: `the model lacks access ${next}` };
}

/** Runs the function as it was written, and compares what it does in the region with the model. */
export function compareWithRun(fn: IrFunction, model: ScopModel, input: Input): Comparison {
  const { region, flow } = model.program;
  const { prepared } = region.facts;
  const { memory, args } = realize(fn, input);
  const given = new Map<string, bigint>();
  for (const variable of region.terms.support(model.parameters.map(({ value }) => value))) {
    const origin = region.domains.symbols.originOf(variable);
    const datum =
      origin?.kind === "value"
        ? args[fn.arguments.findIndex((argument) => argument.name === (origin.value as Instruction).name)]
        : undefined;
    if (typeof datum === "bigint")
      given.set(variable.name, datum < variable.range.min! ? datum + variable.range.max! + 1n : datum);
    else if (!("operands" in variable.definition) || variable.definition.kind === "apply")
      return { kind: "skipped", reason: "a parameter is not an argument" };
  }
  const values = new Valuation(region.terms, given);
  const parameters = Object.fromEntries(model.parameters.map(({ name, value }) => [name, values.of(value)]));
  if (
    model.assumptions.some(({ kind, holds }) =>
      holds ? holds.fixParameters(parameters).isEmpty() : kind === "no-wrap",
    )
  )
    return { kind: "skipped", reason: "an assumption may not hold" };
  const uncertain = model.statements
    .flatMap(({ accesses }) => accesses)
    .filter(({ isCertain }) => !isCertain);
  if (!uncertain.every(({ relation }) => relation.isSingleValued()))
    return { kind: "skipped", reason: "a subscript is not affine" };
  const inRegion = new Set(
    flow.root.blocks.flatMap(({ instructions }) =>
      instructions.filter((each) => !flow.floating.has(each)).map((each) => prepared.original(each)),
    ),
  );
  const entry = prepared.originalBlock(flow.root.header);
  const trace: TracedAccess[] = [];
  let isEntered = flow.root.header === prepared.body.blocks[0];
  const outcome = new Interpreter().run(fn, args, {
    memory,
    steps: 20_000_000,
    access(access) {
      if (inRegion.has(access.instruction)) trace.push(access);
    },
    jump(_from, to) {
      isEntered ||= to === entry;
    },
  });
  if (outcome.kind !== "returned") return { kind: "skipped", reason: outcome.reason };
  if (!isEntered || flow.root.parent !== undefined)
    return { kind: "skipped", reason: "the region doesn't run just once" };
  return match(predict(model, parameters), trace);
}
