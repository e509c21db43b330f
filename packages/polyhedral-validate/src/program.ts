import { Polynomial } from "@x/base";
import type { Access, Nest } from "@x/dependence";
import type { Domain, Scope } from "@x/domain";

/** A loop, with the variable that transformations act on. */
export interface ProgramLoop {
  readonly scope: Scope;
  /** What a transformation calls it. Undefined for a loop that the user didn't write. */
  readonly name: string | undefined;
  /** The name of its variable. */
  readonly variable: string;
  /** The variable is start + step·k in iteration k. */
  readonly start: Polynomial;
  /** Not 0. */
  readonly step: bigint;
  /** Its place among the statements' `order`s. */
  readonly order: number;
  /** Whether its bounds are the same in every iteration of the program's other loops. */
  readonly isRectangular: boolean;
  /** Whether what one iteration computes or reads decides if there is another. */
  readonly hasDataExit: boolean;
  /** Whether what the program computes or reads decides if the loop is reached. */
  readonly hasDataGuard?: boolean;
}

/** Storage that exists once for each iteration of a loop, which is then the last of an access's `rows`. */
export interface Temporary {
  /** Undefined for the result of a subexpression, which cannot be parted from its use. */
  readonly name: string | undefined;
  readonly home: Scope;
}

/** An access to memory, or to a scalar that is treated as memory. */
export interface StatementAccess extends Access {
  /** `control`: the write decides whether a loop goes on, and the reads stand for all that it then does. */
  readonly role?: "scalar" | "control";
  readonly temporary?: Temporary;
  /** Every iteration of this loop writes the scalar before it reads it. */
  readonly privateIn?: Scope;
}

/** The unit that a schedule moves. Its accesses keep their order. */
export interface Statement<A extends StatementAccess = StatementAccess> {
  /** As a schedule in isl notation names it. */
  readonly name: string;
  readonly line: number | undefined;
  /** The innermost loop around it. */
  readonly scope: Scope;
  readonly domain: Domain;
  readonly order: number;
  readonly accesses: readonly A[];
  /** It does more than its accesses say, so it must keep its place among all other instances. */
  readonly isOpaque?: boolean;
}

/**
 * Statements in loops. `loop` holds them all, and is not among `loops` if it only stands for a sequence of loops,
 * and runs once. `accesses` also has the loads that bounds are made of, which belong to no statement.
 */
export interface Program<A extends StatementAccess = StatementAccess> extends Nest<A> {
  /** Each before those inside it. */
  readonly loops: readonly ProgramLoop[];
  /** In the order of one iteration. */
  readonly statements: readonly Statement<A>[];
}

/** All that restructuring needs of a program. */
export type Outline = Pick<Program, "terms" | "loops" | "statements">;

/** The program's loops around a scope, itself included, outermost first. */
export function loopsAround({ loops }: Pick<Program, "loops">, scope: Scope): ProgramLoop[] {
  const around = new Set<Scope>();
  for (let outer: Scope | undefined = scope; outer !== undefined; outer = outer.parent) around.add(outer);
  return loops.filter((loop) => around.has(loop.scope));
}

/** A loop's variable, over the counters. */
export function variableOf({ start, step, scope }: ProgramLoop): Polynomial {
  return start.plus(Polynomial.variable(scope.counter).times(step));
}
