import { type Instruction, Interpreter, type IrFunction, type Iteration, type TracedAccess } from "@x/ir";
import { describeInput, type Input, realize, sampleInputs } from "@x/testing";

/** Two instances that touched the same byte in a run of the interpreter. */
export interface Meeting {
  /** The sink's iteration less the source's, in each common loop. */
  readonly distances: readonly bigint[];
  readonly description: string;
}

const STEPS = 20_000;
/** Each access is compared with this many of the first, and of the latest, accesses to its first byte. */
const NEIGHBOURS = 6;
/** Values at which a product with a small constant wraps. */
const EXTREMES = [1n << 31n, 1n << 62n];

function iterationsOf({ iteration }: TracedAccess): Iteration[] {
  const nest: Iteration[] = [];
  for (let current = iteration; current; current = current.run.outer) nest.unshift(current);
  return nest;
}

function inputsFor(fn: IrFunction): Input[] {
  const small = sampleInputs(fn, 8, 1);
  const { values } = small[0]!;
  const extreme = Object.keys(values).flatMap((name) =>
    EXTREMES.map((value) => ({ ...values, [name]: value })),
  );
  return [...small, ...extreme.map((changed) => ({ values: changed, seed: 1 }))];
}

/** Runs a function on several inputs, and gives the distinct ways in which two of its instructions met. */
export function observeMeetings(fn: IrFunction): (source: Instruction, sink: Instruction) => Meeting[] {
  const meetings = new Map<string, Map<string, Meeting>>();
  const note = (a: TracedAccess, b: TracedAccess, input: Input): void => {
    const [from, to] = [iterationsOf(a), iterationsOf(b)];
    const common = from.filter(({ run }, level) => run.loop === to[level]?.run.loop);
    const distances = common.map(({ index }, level) => BigInt(to[level]!.index - index));
    const key = `${a.instruction.id} ${b.instruction.id}`;
    const known = meetings.get(key) ?? new Map<string, Meeting>();
    if (known.has(`${distances}`)) return;
    const [first, second] = [from, to].map((nest) => nest.map(({ index }) => index).join(", "));
    const description = `iterations (${first}) and (${second}) meet, with ${describeInput(input)}`;
    meetings.set(key, known.set(`${distances}`, { distances, description }));
  };
  const blocks = new Set(fn.body()?.blocks);
  for (const input of inputsFor(fn)) {
    const { memory, args } = realize(fn, input);
    const { kind, accesses } = new Interpreter().trace(fn, args, { memory, steps: STEPS });
    // A run that was cut short may be heading for undefined behaviour, and then shows nothing.
    if (kind !== "returned") continue;
    const histories = new Map<string, TracedAccess[]>();
    for (const access of accesses.filter(({ instruction }) => blocks.has(instruction.block))) {
      const place = `${access.object.base} ${access.generation} ${access.offset}`;
      const history = histories.get(place) ?? [];
      for (const earlier of history) {
        note(earlier, access, input);
        note(access, earlier, input);
      }
      if (history.length === 2 * NEIGHBOURS) history.splice(NEIGHBOURS, 1);
      histories.set(place, [...history, access]);
    }
  }
  return (source, sink) => [...(meetings.get(`${source.id} ${sink.id}`)?.values() ?? [])];
}
