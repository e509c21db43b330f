import type { Cause, Doubt, Finding } from "@x/races";

export function describeCause(cause: Cause, [innermost]: Finding["constructs"]): string {
  switch (cause.kind) {
    case "iterations":
      return "the iterations run at the same time";
    case "sections":
      return "the sections run at the same time";
    case "every-thread":
      return "every thread runs this code";
    case "no-barrier":
      return "no barrier comes between them";
    case "lanes":
      return innermost!.directive.isConcurrent
        ? "`do concurrent` lets the iterations run in any order"
        : "the iterations run as lanes of one vector";
    case "teams":
      return "no barrier holds between teams";
    case "league-lock":
      return "a lock or `critical` excludes only the threads of one team";
    case "different-locks":
      return "they hold different locks";
    case "one-lock":
      return "only one of them holds a lock";
    case "one-atomic":
      return "only one of them is atomic";
    case "task":
      return "nothing waits for the task first";
    case "siblings":
      return "no dependence or wait orders the tasks";
    case "nowait":
      return `\`nowait\` on line ${(cause.directive.end ?? cause.directive).line} leaves no barrier between them`;
    case "masked":
      return `\`${cause.directive.leaves.find((leaf) => leaf.startsWith("mas"))}\` on line ${cause.directive.line} has no barrier`;
  }
}

/** @param spell Gives an operator in the language's own words. */
export function describeFault(
  { fault, isSure, copy, actual: found }: Finding & { kind: "clause" },
  spell: (operator: string) => string,
): string {
  const { name, kind } = copy;
  const [operator, actual] = [copy.operator, found].map((each) => each && spell(each));
  const does = (sure: string, unsure: string) => (isSure ? sure : unsure);
  const { isConcurrent } = copy.directive.directive;
  const clause = kind === "counter" || kind === "private" ? (isConcurrent ? "local" : "private") : kind;
  if (isConcurrent && copy.isImplicit && fault === "unset")
    return `an iteration ${does("reads", "may read")} ${name} without setting it first, although others set it`;
  if (isConcurrent && copy.isImplicit && fault === "lost")
    return `several iterations ${does("assign", "may assign")} ${name}, which leaves it undefined before this reads it`;
  switch (fault) {
    case "unset":
      return `${name} is ${clause}, so each copy starts without a value, but it ${does("is", "may be")} read before it is set`;
    case "empty":
      return `${name} is private, so each copy starts empty, as its default constructor makes it, but its elements are used`;
    case "carried":
      return `${name} ${does("passes", "may pass")} a value from one iteration to the next, but each thread has its own copy, so the result depends on the schedule`;
    case "lost":
      return copy.isImplicit && kind === "firstprivate"
        ? `${name} is not mapped, so what the device assigns to it is lost before this reads it`
        : `${name} is ${clause}, so what the loop assigns to it is lost before this reads it`;
    case "alias":
      return `${name} is ${clause}, but this ${does("reaches", "may reach")} the original, through a pointer or a function`;
    case "operator":
      if (actual === "=")
        return `${name} is assigned, not combined, so reduction(${operator}) ${does("gives", "may give")} another result`;
      return actual === undefined
        ? `the update of ${name} ${does("is not", "was not shown to be")} one by ${operator}, which its reduction combines with`
        : `${name} is updated with ${actual}, but its reduction combines with ${operator}`;
    case "partial":
      return `${name} is reduced, so each copy starts at the identity of ${operator} and holds one thread's part, but its value ${does("is", "may be")} used`;
    case "step":
      return `${name} is linear, but an iteration ${does("advances", "may advance")} it by ${actual === undefined ? "another step" : `step ${actual}`}`;
    case "last":
      return `${name} is lastprivate, but the last iteration ${does("need", "may")} not set it`;
    case "copyin":
      return `${name} is threadprivate, and what serial code assigns reaches only the first thread's copy, but other threads ${does("read", "may read")} theirs before they set it`;
    case "mergeable":
      return `the task is mergeable, so its write to ${name} may or may not reach the ${name} that this reads`;
  }
}

export function describeMap({ fault, isSure, name, type }: Finding & { kind: "map" }): string {
  const clause = `map(${type}: ${name})`;
  switch (fault) {
    case "unsent":
      return `${clause} copies nothing to the device, but the device ${isSure ? "reads it before it writes it: map it tofrom" : "may read it before it writes it"}`;
    case "unreturned":
      return `${clause} copies nothing back, so what the device writes is lost${isSure ? " before this reads it: map it tofrom" : ", and may be needed"}`;
    case "part":
      return `${clause} copies every element back, but the device was not shown to write them all`;
    case "outside":
      return `${clause} gives the device only that part, but this ${isSure ? "goes outside it" : "was not shown to stay inside it"}`;
    case "stale":
      return `the host may use ${name} here, while the device has a copy of its own`;
  }
}

export function describeDoubt(
  doubt: Doubt,
  first: string,
  second: string,
  detail: string | undefined,
): string {
  const both = first === second ? `two threads' uses of ${first}` : `${first} and ${second}`;
  switch (doubt) {
    case "call":
      if (detail === undefined) return "a call may read memory that other threads write";
      return detail.replace(
        /calls __loopscope_\w+/,
        "has directives, and is recursive or too large to follow",
      );
    case "alias":
      return `${both} may be the same memory: where the pointers lead is not known`;
    case "subscript":
      return `${both} may be the same memory: the addresses depend on values that are not known`;
    case "by-hand":
      return `${both} conflict unless the program's own synchronisation orders them, which is not followed`;
    case "locality":
      return `all iterations use ${first}, which is right only if each sets it before it reads it: say so with \`local\``;
    case "budget":
      return `${both} were not compared: the solver reached its limit of steps`;
    case "undecided":
      return `${both} were shown neither to race nor to stay apart`;
  }
}

export function describeGap({ what, name }: Finding & { kind: "gap" }): string {
  switch (what) {
    case "word":
      return `\`${name}\` is not modelled`;
    case "handler":
      return "what runs after an exception is caught is not checked";
    case "jump":
      return "control leaves the construct other than at its end, or never does";
    case "copy":
      return `the private copy of ${name} is not modelled`;
    case "barrier":
      return "not all threads of the team may reach this barrier";
    case "orphan":
      return "no parallel region of this file leads here, so it is not known what runs beside it";
    case "unjoined":
      return "this task may still run when its function returns, and the callers are not known";
    case "device":
      return name === ""
        ? "what `target enter data`, `target exit data` and `target update` move is not followed"
        : `the direction of \`${name}\` is not checked`;
    case "relaxed":
      return "another thread waits for this flag, but a relaxed atomic write with no flush before it orders nothing";
  }
}
