import { InputError, type Polynomial } from "@x/base";
import type { Scope } from "@x/domain";
import { loopsAround, type Outline, type ProgramLoop, type Statement, variableOf } from "../program";

/** One coordinate of the time at which an instance runs. */
export interface Dimension {
  readonly value: Polynomial;
  /** Instances that first differ here run in any order. */
  readonly isParallel: boolean;
}

/** A statement in a schedule tree. */
export interface Leaf {
  readonly kind: "statement";
  readonly statement: Statement;
  /** Each access runs for all values of these before the next access starts. */
  readonly lanes: readonly Dimension[];
}

/** A loop in a schedule tree. It runs over the values that its variable takes in the statements below it. */
export interface Band {
  readonly kind: "loop";
  /** Several after a fusion. */
  readonly names: readonly string[];
  readonly variable: string;
  valueIn(statement: Statement): Polynomial;
  /** In one run the variable's values differ by multiples of this. It is negative if they fall. */
  readonly step: bigint;
  /** The variable's first value, if that is known. */
  readonly start: Polynomial | undefined;
  readonly isRectangular: boolean;
  readonly isParallel: boolean;
  readonly hasDataExit: boolean;
  /** The program's loops whose temporaries an iteration of this one has its own copies of. */
  readonly origins: readonly Scope[];
  readonly children: readonly Tree[];
}

/** An order of execution. Siblings run one after the other. */
export type Tree = Leaf | Band;

/** The order in which the program is written. */
export function originalOrder(program: Outline): Tree[] {
  const below = (parent: ProgramLoop | undefined): Tree[] => {
    const leaves = program.statements
      .filter(({ scope }) => loopsAround(program, scope).at(-1) === parent)
      .map((statement): [number, Tree] => [statement.order, { kind: "statement", statement, lanes: [] }]);
    const bands = program.loops
      .filter(({ scope }) => loopsAround(program, scope).at(-2) === parent)
      .map((loop): [number, Tree] => [loop.order, bandOf(loop, below(loop))]);
    return [...leaves, ...bands].sort(([a], [b]) => a - b).map(([, tree]) => tree);
  };
  return below(undefined);
}

function bandOf(loop: ProgramLoop, children: readonly Tree[]): Band {
  const { name, variable, step, start, isRectangular, hasDataExit, scope } = loop;
  return {
    kind: "loop",
    names: name === undefined ? [] : [name],
    variable,
    valueIn: () => variableOf(loop),
    step,
    start,
    isRectangular,
    isParallel: false,
    hasDataExit,
    origins: [scope],
    children,
  };
}

/** Every loop, each before those inside it. */
export function bandsIn(trees: readonly Tree[]): Band[] {
  return trees.flatMap((tree) => (tree.kind === "loop" ? [tree, ...bandsIn(tree.children)] : []));
}

/** Every statement, in order. */
export function statementsIn(trees: readonly Tree[]): Statement[] {
  return trees.flatMap((tree) => (tree.kind === "loop" ? statementsIn(tree.children) : [tree.statement]));
}

/** The trees with one of their loops replaced. */
export function replaced(trees: readonly Tree[], band: Band, ...others: Tree[]): Tree[] {
  return trees.flatMap((tree) => {
    if (tree === band) return others;
    return tree.kind === "loop" ? { ...tree, children: replaced(tree.children, band, ...others) } : tree;
  });
}

/** Thrown for a transformation that doesn't fit. Its help shows the loops and statements as they then are. */
export function misfit(trees: readonly Tree[], message: string, label: (name: string) => string): InputError {
  const lines = (level: readonly Tree[], indent: string): string[] =>
    level.flatMap((tree) => {
      if (tree.kind === "statement") return `${indent}${tree.statement.name}`;
      const names = tree.names.map(label).join(", ");
      const heading = `${indent}for ${tree.variable}${["", tree.variable].includes(names) ? "" : `  ${names}`}`;
      return [heading, ...lines(tree.children, `${indent}  `)];
    });
  return new InputError({
    message,
    help: `the loops and their statements are:\n${lines(trees, "  ").join("\n")}`,
  });
}
