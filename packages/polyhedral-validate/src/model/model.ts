import type { Polynomial } from "@x/base";
import type { IntegerSet, Relation } from "@x/presburger";
import type { StatementAccess } from "../program";

/** An integer that is fixed while the program runs. */
export interface Parameter {
  /** An identifier of isl's. */
  readonly name: string;
  /** In the program's terms. */
  readonly value: Polynomial;
  /** What it stands for, if that is more than its name says, such as `n * m`. */
  readonly meaning?: string;
}

/** An array, or a scalar that passes between statements. */
export interface ModelArray {
  readonly name: string;
  /** How many leading subscripts choose among separate arrays, such as the iteration that a temporary belongs to. */
  readonly rows: number;
  /** Of the dimensions after those but the first, over the parameters' names. Undefined for a scalar. */
  readonly sizes: readonly Polynomial[] | undefined;
  /** In bytes. */
  readonly elementSize: bigint;
}

/** The elements that each instance of a statement reads or writes. */
export interface ModelAccess<A extends StatementAccess = StatementAccess> {
  readonly kind: "read" | "write";
  readonly array: ModelArray;
  /** Within the statement's domain. */
  readonly relation: Relation;
  /** If false, an instance touches only some of those elements, or none. */
  readonly isCertain: boolean;
  readonly origin: A;
}

/** A statement's instances are the values of the variables of the loops around it. */
export interface ModelStatement<A extends StatementAccess = StatementAccess> {
  readonly name: string;
  readonly domain: IntegerSet;
  /** If false, it runs only in those instances in which a condition that is not affine holds. */
  readonly isExact: boolean;
  /** The original order, for any values of the variables. All statements' times have one length. */
  readonly schedule: Relation;
  readonly accesses: readonly ModelAccess<A>[];
}

/** Something that the model takes for granted. */
export interface Assumption {
  readonly kind: "in-bounds" | "no-wrap" | "no-overlap" | "invariant";
  readonly text: string;
  /** The values of the parameters for which it is true, where those decide it. */
  readonly holds?: IntegerSet;
}

/** The polyhedral model of a program. */
export interface Model<A extends StatementAccess = StatementAccess> {
  readonly kind: "model";
  readonly parameters: readonly Parameter[];
  /** The ranges of the parameters' types. */
  readonly context: IntegerSet;
  readonly arrays: readonly ModelArray[];
  readonly statements: readonly ModelStatement<A>[];
  readonly assumptions: readonly Assumption[];
}
