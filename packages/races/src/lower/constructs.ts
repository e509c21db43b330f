import type { Instruction, SourcePosition, Value } from "@x/ir";
import type { Directive } from "../directives/directive";

/**
 * A node of the region tree. A directive is a `directive` node, and below it one node for each thing that it does.
 *
 * - `team`: a loop over the thread number, or over the team number of a league.
 * - `loop`: one run of a loop that is shared out. An `iteration` is its body.
 * - `section`: a block that one thread runs, be it a `section`, a `single` or the copying out of a last value.
 * - `set-up`: code that makes a private copy before the threads start.
 */
export interface Construct {
  readonly kind:
    | "directive"
    | "team"
    | "loop"
    | "iteration"
    | "section"
    | "masked"
    | "task"
    | "taskgroup"
    | "critical"
    | "ordered"
    | "set-up";
  readonly directive: Directive;
  readonly parent: Construct | undefined;
  readonly position: SourcePosition | undefined;
  /**
   * Of a team. A `serial` one has one thread. An `assumed` one stands for the unknown team that calls a function
   * with orphaned directives.
   */
  readonly level?: "threads" | "teams" | "serial" | "assumed";
  /** Of a loop, an iteration or a section: the teams that share it out. */
  readonly teams?: readonly Construct[];
  /** Of a loop or an iteration: whether iterations also run side by side as SIMD lanes, or as tasks. */
  readonly spawns?: "lanes" | "tasks";
  /** Of a directive: whether no other is around it in its function. */
  readonly isOutermost?: boolean;
}

/** A variable of which a construct makes a copy. */
export interface Copy {
  readonly name: string;
  /** A `counter` is private because it counts a loop that is shared out. */
  readonly kind: "private" | "firstprivate" | "reduction" | "linear" | "counter" | "threadprivate";
  /** Whether the last iteration's value is copied out: `conditional` for the last that is assigned. */
  readonly last?: "always" | "conditional";
  readonly operator?: string;
  /** Whether no clause names it. */
  readonly isImplicit: boolean;
  readonly isUnsigned: boolean;
  readonly isLogical?: boolean;
  readonly directive: Construct;
  readonly original: Value;
  readonly slot: Instruction;
  /** The first store to it by name. */
  written?: Instruction;
  /** A load of the original after the construct that sees no later assignment. */
  readAfter?: Instruction;
}

/** What a call that lowering has made stands for. */
export type Mark =
  /** `names` are those of its arguments. */
  | { readonly kind: "enter"; readonly construct: Construct; readonly names: readonly string[] }
  | { readonly kind: "leave"; readonly construct: Construct }
  | { readonly kind: "barrier" | "taskwait" | "flush" }
  | { readonly kind: "doacross"; readonly end: "source" | "sink" }
  | { readonly kind: "depend"; readonly task: Construct; readonly type: string }
  /** An item of a `map` clause: its first element's address and size, and how many there are. */
  | { readonly kind: "map"; readonly type: string; readonly name: string }
  | { readonly kind: "lock"; readonly action: "acquire" | "try" | "release" }
  /** A value that the schedule or the environment chooses: a team's size, or whether a thread takes an iteration. */
  | { readonly kind: "choice" }
  /** The result of a library function. */
  | { readonly kind: "result"; readonly callee: string }
  /** A recursive call that touches only variables of its own. */
  | { readonly kind: "recursion" }
  /** A value of which nothing is known, or an access to an unknown part of an object, which for text ends with the string. */
  | { readonly kind: "opaque"; readonly isText?: boolean }
  /**
   * `initial(value, original)` is a copy's first value, and `final(value)` its last in a thread. `step(value, start,
   * step)` is its value at the end of an iteration, and so is `left(value)` for one that is not copied out.
   * `storage` is the
   * copy of what a pointer points to. `allocated(address, bytes)` starts a copy whose size is no constant.
   */
  | { readonly kind: "initial" | "final" | "step" | "left" | "storage" | "allocated"; readonly copy: Copy };

/** A construct and those around it, innermost first. */
export function chainOf(construct: Construct | undefined): Construct[] {
  const chain: Construct[] = [];
  for (let each = construct; each !== undefined; each = each.parent) chain.push(each);
  return chain;
}

/** The innermost construct of a kind that is, or is around, this one. */
export function enclosing(construct: Construct | undefined, kind: Construct["kind"]): Construct | undefined {
  let each = construct;
  while (each !== undefined && each.kind !== kind) each = each.parent;
  return each;
}

/** Reflexive. Everything is within `undefined`. */
export function isWithin(inner: Construct | undefined, outer: Construct | undefined): boolean {
  let each = inner;
  while (each !== undefined && each !== outer) each = each.parent;
  return each === outer;
}

/** Whether it is an explicit task, or an iteration of a `taskloop`. */
export function isTask({ kind, spawns }: Construct): boolean {
  return kind === "task" || (kind === "iteration" && spawns === "tasks");
}
