import type { Memory, TracedAccess } from "@x/ir";
import { evaluate, type Location, locate, type Scope, sizeOf } from "../checks/evaluate";
import { InvalidExpression, parseExpression } from "../checks/parse";
import type { RequirementClaim } from "./claims";
import { nestOf } from "./conflicts";
import { storageOf } from "./facts";
import type { Conflict, Observation, ObservedRun } from "./observe";

/** More rows than this are described by their distance, not listed. */
const MAX_ROWS = 4096n;

/** Part of a section. It recurs in each of a number of rows, at each level of `repeats`, outermost first. */
interface Place extends Location {
  readonly repeats?: readonly { readonly stride: bigint; readonly count: bigint }[];
}

/** A reduction or a private copy, with the addresses that it covers in one run of the loop. */
export interface Grant {
  readonly requirement: Exclude<RequirementClaim, { kind: "check" | "fact" }>;
  readonly places: readonly Place[];
  readonly covers: (access: TracedAccess, observation: Observation) => boolean;
}

/** Resolves a variable, an element, or a section such as `C[i][0:nj]`. */
export function grant(requirement: Grant["requirement"], scope: Scope, memory: Memory): Grant {
  if (requirement.kind === "reduction" && requirement.atomic) {
    const storage = storageOf(requirement.variable, scope, memory);
    return {
      requirement,
      places: [],
      covers: (access, observation) => storage(observation).includes(access.object),
    };
  }
  const companions = requirement.kind === "reduction" ? (requirement.places ?? []) : [];
  const places = [requirement.variable, ...companions].flatMap((variable) => placesOf(variable, scope));
  const covers = ({ object, offset, bytes }: TracedAccess) =>
    places.some((place) => contains(place, object.base + offset, bytes));
  return { requirement, places, covers };
}

function contains({ type, address, repeats = [] }: Place, start: bigint, bytes: bigint): boolean {
  let offset = start - address;
  if (offset < 0n) return false;
  for (const { stride, count } of repeats)
    offset -= stride * (offset / stride < count ? offset / stride : count - 1n);
  return offset + bytes <= sizeOf(type);
}

function placesOf(text: string, scope: Scope): Place[] {
  const section = firstSection(text);
  if (!section) return [locate(parseExpression(text), scope)];
  const { before, low, count, after } = section;
  const first = evaluate(parseExpression(low.trim() || "0"), scope).value;
  const length = evaluate(parseExpression(count), scope).value;
  if (after === "") {
    const { type, address } = locate(parseExpression(`${before}[${first}]`), scope);
    return [{ type: { kind: "array", element: type, length }, address }];
  }
  if (length > MAX_ROWS) {
    const row = locate(parseExpression(`${before}[${first}]`), scope).type;
    if (row.kind !== "array") throw new InvalidExpression(`${text} has too many rows to list`);
    const repeat = { stride: sizeOf(row), count: length };
    return placesOf(`${before}[${first}]${after}`, scope).map((place) => ({
      ...place,
      repeats: [repeat, ...(place.repeats ?? [])],
    }));
  }
  return Array.from({ length: Number(length) }, (_, k) =>
    placesOf(`${before}[${first + BigInt(k)}]${after}`, scope),
  ).flat();
}

/** Splits `before[low:count]after` at the first colon that does not belong to a `?`. */
function firstSection(
  text: string,
): { before: string; low: string; count: string; after: string } | undefined {
  const open: number[] = [];
  let questions = 0;
  let colon: { at: number; open: number } | undefined;
  for (const [at, character] of [...text].entries()) {
    if (character === "[") open.push(at);
    else if (character === "?") questions++;
    else if (character === ":" && questions > 0) questions--;
    else if (character === ":") colon = { at, open: open.at(-1)! };
    else if (character === "]" && open.pop() === colon?.open && colon) {
      const [before, low] = [text.slice(0, colon.open), text.slice(colon.open + 1, colon.at)];
      return { before, low, count: text.slice(colon.at + 1, at), after: text.slice(at + 1) };
    }
  }
  return undefined;
}

/** What still goes wrong in a run once these are granted, if anything. */
export function violation(
  observed: ObservedRun,
  grants: readonly Grant[],
  observation: Observation,
): string | undefined {
  if (observed.control) return "an exit depends on data";
  for (const conflict of observed.conflicts) {
    const granted = grants.find(
      ({ covers }) => covers(conflict.source, observation) && covers(conflict.sink, observation),
    );
    if (granted ? granted.requirement.kind === "private" && conflict.kind === "flow" : !conflict.regular) {
      return describeConflict(conflict);
    }
  }
  if ((observed.trips ?? 0) < 2) return undefined;
  const level = observed.run.loop.depth - 1;
  // An iteration that breaks out may do so before it writes.
  const last = observed.trips! - (observed.brokeOut ? 2 : 1);
  for (const { requirement, covers } of grants) {
    if (requirement.kind !== "private") continue;
    const live = observed.liveWrites.filter((write) => covers(write, observation));
    if (!requirement.last && live.length > 0) return `${requirement.variable} is needed after the loop`;
    if (live.some((write) => observation.number(nestOf(write.iteration)[level]!) < last)) {
      return `the final value of ${requirement.variable} does not come from the last iteration`;
    }
  }
  return undefined;
}

/** A conflict in words, for a failing test. */
export function describeConflict({ kind, source, sink, scalar }: Conflict): string {
  const end = ({ iteration, instruction }: TracedAccess) =>
    `[${nestOf(iteration).map(({ index }) => index)}] at line ${instruction.position?.line}`;
  return `${kind} on ${scalar?.name ?? `${sink.object.name} + ${sink.offset} bytes`} from ${end(source)} to ${end(sink)}`;
}
