import type { TableFactKind, ThreadState } from "@x/effects";
import type { Work } from "./summary/types";
import type { Result } from "./sums";
import type { Touch } from "./touches";

/**
 * The part of what a program shows that one file's analysis uses. It is plain data that survives JSON, and stays the
 * same through edits that don't concern that file. Its fields are for `ProgramKnowledge` alone, and any release may
 * change them.
 */
export interface FileFacts {
  /** The callees of its functions with loops, by symbol. */
  readonly callees: readonly (readonly [symbol: string, facts: CalleeFacts])[];
  /** Its functions with loops, by symbol. */
  readonly bodies: readonly (readonly [symbol: string, facts: BodyFacts])[];
  /** The state of a thread whose changes some file could notice. */
  readonly observed: readonly ThreadState[];
  /** A file of the run could not be read, so it may notice anything. */
  readonly isIncomplete?: true;
}

/** The facts of a file about which nothing is known. */
export const NO_FACTS: FileFacts = {
  callees: [],
  bodies: [],
  observed: ["errno", "fenv", "fork"],
  isIncomplete: true,
};

/** What any call of a function does. */
export interface CalleeFacts {
  /** In the source. */
  readonly name: string;
  /** The types of its result and of its parameters. */
  readonly signature: readonly string[];
  readonly isVariadic: boolean;
  /** For each parameter, whether it may be stored or returned. */
  readonly keeps: readonly boolean[];
  readonly returnsNew: boolean;
  readonly effects: CallEffects | Fault;
}

/** Why a function's effects are not known. */
export interface Fault {
  /** The function itself, or one that it leads to. */
  readonly culprit: string;
  /** What the culprit does, such as "calls printf". */
  readonly fault: string;
}

export interface CallEffects {
  readonly touches: readonly Touch[];
  /** For an accessor, which only reads and computes. */
  readonly result?: Result;
  /** Whether it also reads, and writes, through pointers that have no name in terms of its parameters. */
  readonly strays: { readonly read: boolean; readonly write: boolean };
  /** It may read whatever has escaped. */
  readonly readsAnything: boolean;
  readonly setsErrno: boolean;
  readonly allocates: boolean;
  readonly mayExit: boolean;
  /** Its loops, and those of its callees, are seen to end. */
  readonly ends: boolean;
  /** It calls through a pointer, whose targets are those that this program gives it. */
  readonly restsOnCallers: boolean;
  readonly work: Work;
  readonly threadState: readonly ThreadState[];
  /** Undefined if it is recursive, or makes its frame larger at run time. */
  readonly stackBytes?: number;
}

/** What holds in every call of one function. Values are named by the keys of `keys.ts`. */
export interface BodyFacts {
  /** The number of instructions in the body that the keys refer to. */
  readonly size: number;
  /** The pointers whose objects are known. */
  readonly known: readonly string[];
  /** Two known pointers may share an object only if they are in one of these groups. */
  readonly overlaps: readonly (readonly string[])[];
  /** Groups of pointers that some caller makes the same. */
  readonly twins: readonly (readonly string[])[];
  /** The strays of calls that can only touch memory which those calls allocate. */
  readonly harmless: readonly string[];
  readonly owners: readonly (readonly [pointer: string, owners: readonly string[]])[];
  readonly ranges: readonly (readonly [integer: string, min: string, max: string])[];
  readonly tables: readonly (readonly [
    load: string,
    kind: TableFactKind,
    status: "proved" | "contradicted",
  ])[];
  /** For each call through a pointer whose targets are known, what any of them does. */
  readonly indirectCalls: readonly (readonly [call: string, facts: CalleeFacts])[];
}

/** Whether a call with these types may run a function with that signature. */
export function fits(
  call: readonly string[],
  callee: Pick<CalleeFacts, "signature" | "isVariadic">,
): boolean {
  const { signature, isVariadic } = callee;
  return (isVariadic || call.length === signature.length) && signature.every((type, k) => type === call[k]);
}
