import type { Fill, Format, ValueType } from "@x/tensor";
import type { Body, Expr, Variable } from "./ir";

/** How a kernel's code refers to one of its tensors. */
export interface Port<Size extends Expr = Variable> {
  readonly name: string;
  readonly format: Format;
  readonly type: ValueType;
  readonly fill?: Fill | undefined;
  /** One for each dimension. */
  readonly shape: readonly Size[];
  /** One for each level that has such an array. */
  readonly positions: readonly (Variable | undefined)[];
  readonly coordinates: readonly (Variable | undefined)[];
  readonly values: Variable;
}

/** A whole kernel. Its body allocates the arrays of the outputs, and frees all others. */
export interface Program {
  /** The statements, on one line. */
  readonly title: string;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port<Expr>[];
  /** The last output's shape, if the caller must give it because no input has its sizes. */
  readonly givenShape: readonly Variable[] | undefined;
  readonly threads: Variable;
  readonly grain: Variable;
  readonly body: Body;
  /** The statement as written, if the body is regrouped and may give up. Only exported code has one. */
  readonly fallback?: Program | undefined;
}

/** The name that C and JavaScript give a fallback. */
export const fallbackName = "as_written";

/** The arrays of a tensor: level by level, then the values. */
export function arraysOf({
  positions,
  coordinates,
  values,
}: Pick<Port, "positions" | "coordinates" | "values">): Variable[] {
  const levels = positions.flatMap((fibres, level) => [fibres, coordinates[level]]);
  return [...levels.filter((part) => part !== undefined), values];
}
