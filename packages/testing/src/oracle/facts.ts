import { groupBy } from "@x/base";
import type { Allocation, Memory, Pointer, TracedAccess } from "@x/ir";
import { evaluate, locate, type Scope, sizeOf } from "../checks/evaluate";
import { type CType, InvalidExpression, parseExpression } from "../checks/parse";
import { nestOf } from "./conflicts";
import type { Observation, ObservedRun } from "./observe";

/** Whether a fact was true of a run that has ended. It may say no to one that was, where arrays share a buffer. */
export type FactTest = (observed: ObservedRun, observation: Observation) => boolean;

/** An array that a fact names. For `edges[].to`, its elements are that member of each struct. */
interface Named {
  readonly start: Pointer;
  readonly element: CType;
  readonly stride: bigint;
}

function resolve(text: string, scope: Scope, memory: Memory): Named {
  const at = (index: number) => locate(parseExpression(text.replaceAll("[]", `[${index}]`)), scope);
  const own = at(0);
  if (text.includes("[]"))
    return { start: memory.pointerTo(own.address), element: own.type, stride: at(1).address - own.address };
  const address = own.type.kind === "pointer" ? scope.read(own) : own.address;
  let element = own.type.kind === "pointer" ? own.type.target() : own.type;
  while (element.kind === "array") element = element.element;
  return { start: memory.pointerTo(address), element, stride: sizeOf(element) };
}

function isIn({ run }: ObservedRun, { iteration }: TracedAccess): boolean {
  return nestOf(iteration).some((each) => each.run === run);
}

/** The integers of the array that the run reads, in the order of their addresses. Undefined if the call changes any. */
function elementsRead(
  { start, element, stride }: Named,
  observed: ObservedRun,
  { accesses }: Observation,
  memory: Memory,
): bigint[] | undefined {
  const own = accesses.filter(
    ({ object, offset }) => object === start.object && (offset - start.offset) % stride === 0n,
  );
  if (own.some(({ kind }) => kind === "write") || element.kind !== "integer") return undefined;
  const loads = new Map(
    own.filter((access) => isIn(observed, access)).map((access) => [access.offset, access]),
  );
  const read = element.signed ? BigInt.asIntN : BigInt.asUintN;
  return [...loads.values()]
    .filter(({ instruction: { type } }) => type.kind === "int")
    .sort((a, b) => Number(a.offset - b.offset))
    .map((access) => read(element.bits, memory.load(access, access.instruction.type) as bigint));
}

/** The array's object and, for a table, those of the rows that the call loads: one entry for each pointer. */
function reachOf(
  { start, element }: Named,
  { accesses }: Observation,
  memory: Memory,
  isTable = element.kind === "pointer",
): Allocation[] {
  const loads = accesses.filter(
    ({ kind, instruction }) => kind === "read" && instruction.type.kind === "pointer",
  );
  const moving = groupBy(loads, ({ instruction }) => `${instruction.id}`).flatMap((own) =>
    own.some(({ object, offset }) => object !== own[0]!.object || offset !== own[0]!.offset) ? own : [],
  );
  const reached = [start.object];
  for (const [index, object] of reached.entries()) {
    if (reached.indexOf(object) < index) continue;
    const slots = (isTable || index > 0 ? loads : moving).filter((load) => load.object === object);
    for (const slot of new Map(slots.map((each) => [each.offset, each])).values())
      reached.push((memory.load(slot, slot.instruction.type) as Pointer).object);
  }
  return reached;
}

/** The objects that an array takes up, with its rows. */
export function storageOf(
  text: string,
  scope: Scope,
  memory: Memory,
): (observation: Observation) => Allocation[] {
  const array = resolve(text, scope, memory);
  return (observation) => reachOf(array, observation, memory, true);
}

/** Looks up the names of a fact such as `unique(ids)` just before a loop. Its truth is read off the trace afterwards. */
export function testOfFact(fact: string, scope: Scope, memory: Memory): FactTest {
  const [, kind, list = ""] = /^(\w+)\((.*)\)$/.exec(fact) ?? [];
  const [first, ...rest] = list.split(/, (?![^(]*\))/);
  const array = resolve(first!, scope, memory);
  if (kind === "distinct") {
    const others = rest.map((other) => resolve(other, scope, memory));
    return (_, observation) => {
      // A table includes its rows, but not one that the fact names by itself.
      const storage = (own: Named, text: string, beside: string): Allocation[] =>
        beside.startsWith(`${text}[`) ? [own.start.object] : reachOf(own, observation, memory);
      return others.every((other, index) => {
        const ours = storage(array, first!, rest[index]!);
        return !storage(other, rest[index]!, first!).some((object) => ours.includes(object));
      });
    };
  }
  if (kind === "rows") {
    return (_, observation) => {
      const objects = reachOf(array, observation, memory, true);
      return new Set(objects).size === objects.length;
    };
  }
  const [low, high] = rest.map((bound) => evaluate(parseExpression(bound), scope).value);
  const holdsOf = {
    unique: (values: bigint[]) => new Set(values).size === values.length,
    increasing: (values: bigint[]) =>
      values.every((value, index) => index === 0 || values[index - 1]! <= value),
    range: (values: bigint[]) => values.every((value) => low! <= value && value <= high!),
  }[kind!];
  if (holdsOf === undefined) throw new InvalidExpression(`${fact} is no fact`);
  return (observed, observation) => {
    const values = elementsRead(array, observed, observation, memory);
    return values !== undefined && holdsOf(values);
  };
}
