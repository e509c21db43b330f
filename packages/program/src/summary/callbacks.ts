// The library functions that call one of the program's, and pass it nothing but what they were given.
import { libraryName } from "@x/effects/internal";
import type { Call, InstructionOf, Value } from "@x/ir";
import type { CallSite, Moment, Reference } from "./flow";
import { constantOf } from "./library";
import { moved, type References } from "./references";

function hasPrototype(call: InstructionOf<Call>, name: string, kinds: string): boolean {
  return (
    libraryName(call) === name &&
    call.operands
      .slice(1)
      .map(({ type }) => type.kind[0])
      .join("") === kinds
  );
}

/** The array of a call of `qsort`. */
export function sortedBy(call: InstructionOf<Call>): Value | undefined {
  return hasPrototype(call, "qsort", "piip") ? call.operands[1] : undefined;
}

/** Whether a call registers the destructor of a C++ variable. */
export function registersDestructor(call: InstructionOf<Call>): boolean {
  return hasPrototype(call, "__cxa_atexit", "ppp");
}

/** For a call of such a function, the call that it makes in turn. */
export function callbackOf(
  call: InstructionOf<Call>,
  references: References,
  start: Moment,
): CallSite | undefined {
  const [, first, second, size, compare] = call.operands;
  const siteOf = (
    callee: Value,
    result: string,
    pointers: (Reference | null)[],
    moment: Moment,
  ): CallSite => ({
    callee: references.of(callee)?.[0] ?? references.newNode(),
    signature: [result, ...pointers.map(() => "ptr")],
    pointers,
    integers: [],
    isOnce: false,
    isCertain: false,
    start: moment,
  });
  if (registersDestructor(call)) {
    const afterAll: Moment = [start[0], start[1], start[2], Number.MAX_SAFE_INTEGER];
    return siteOf(first!, "void", [references.of(second!) ?? null], afterAll);
  }
  if (sortedBy(call) === undefined) return undefined;
  const [array, bytes] = [references.of(first!), constantOf(size) || undefined];
  const element = array ? moved(array, 0, bytes ?? 1) : null;
  if (element) references.add({ op: "move", to: element, from: element, bytes });
  return siteOf(compare!, "i32", [element, element], start);
}
