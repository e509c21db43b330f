import type { IrAccess } from "@x/dependence/ir";
import type { Local, Loop, Value } from "@x/ir";
import type { Position } from "../places";
import type { AccessPath, Holder } from "../variables/holder";

/** An input on which a dependence occurs. The subscripts in all its holders are constants. */
export interface Witness {
  /** Integer inputs that matter: parameters, globals and members. */
  readonly values: readonly { readonly holder: Holder; readonly value: bigint }[];
  /** The loops that the user wrote around each end, outermost first. */
  readonly source: readonly Iteration[];
  readonly sink: readonly Iteration[];
  /** For memory: the element that both touch, unless its object has no holder. */
  readonly element: AccessPath | undefined;
  /** Pointers that must overlap. All others point to separate buffers. */
  readonly pointers: readonly Placement[];
  /** What memory must hold when the function is called. */
  readonly memory: readonly Content[];
  readonly assumes: readonly Assumption[];
}

/** One iteration of a loop. */
export interface Iteration {
  readonly loop: Loop;
  /** From 0. */
  readonly number: bigint;
  /** The loop's induction variable, and its value. */
  readonly counter: { readonly local: Local; readonly value: bigint } | undefined;
}

/** `pointer` lies `bytes` past `base`. */
export interface Placement {
  readonly pointer: Holder;
  readonly base: Holder;
  readonly bytes: bigint;
}

/** `element` lies `offset` bytes past the pointer `base`, and is `bytes` wide. */
export interface Content {
  readonly element: Holder;
  readonly base: Holder;
  readonly offset: bigint;
  readonly bytes: number;
  /** Undefined for a pointer that is not null. */
  readonly value: bigint | undefined;
}

/** Something that a witness needs, and has not shown to be possible. */
export type Assumption = {
  readonly position: Position;
} /** A value that no input decides, such as the result of a call, can be this. */ & (
  | {
      readonly kind: "value";
      readonly subject: Value;
      readonly holder: Holder | undefined;
      readonly value: bigint;
    }
  /** A branch on data can go the way that is needed. */
  | { readonly kind: "branch" }
  /** The pointer's address passes the tests on it. */
  | { readonly kind: "address"; readonly holder: Holder }
  /** No earlier iteration leaves the loop. */
  | { readonly kind: "no-exit" }
  /** The inputs may take a subscript past its declared length. */
  | { readonly kind: "overrun"; readonly access: IrAccess }
  /** The scalar is not assigned again before it is read. */
  | { readonly kind: "not-reassigned" }
);
