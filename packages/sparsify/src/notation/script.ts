/** The statements of one kernel, and what flows into and out of them. */
import { InputError } from "@x/base";
import { bindStatement, type Statement } from "./statement";
import { gathersOf, type Subscript } from "./subscript";
import { parseAssignments } from "./syntax";
import { accessesOf } from "./term";

/** A tensor that a statement names. Its order is 0 if it is a scalar. */
export interface Operand {
  readonly name: string;
  readonly order: number;
  /** It is an input that is read only inside subscripts, so its type is its own. */
  readonly isSubscript?: true;
}

export interface Script {
  readonly source: string;
  readonly statements: readonly Statement[];
  /** In the order in which they are first read. */
  readonly inputs: readonly Operand[];
  /** In the order in which they get their final values. The last statement's is the last. */
  readonly outputs: readonly Operand[];
  readonly orders: ReadonlyMap<string, number>;
  /** The tensors that are read inside subscripts. */
  readonly subscriptTensors: ReadonlySet<string>;
}

export function subscriptsOf({ left, right }: Statement): Subscript[] {
  const outer = [left, ...accessesOf(right)].flatMap(({ subscripts }) => subscripts);
  return [...outer, ...gathersOf(outer).flatMap(({ subscripts }) => subscripts)];
}

/** The scalars in the subscripts of a statement. The other names in offsets are those of dimensions. */
export function offsetScalars(statement: Statement): string[] {
  const names = subscriptsOf(statement).flatMap(({ offset, clipped }) =>
    clipped ? [] : [...(offset?.coefficients.keys() ?? [])],
  );
  return [...new Set(names)];
}

function valuesRead({ left, right, accumulates }: Statement): string[] {
  return [...(accumulates ? [left] : []), ...accessesOf(right)].map(({ tensor }) => tensor);
}

function subscriptsRead(statement: Statement): string[] {
  return [...gathersOf(subscriptsOf(statement)).map(({ tensor }) => tensor), ...offsetScalars(statement)];
}

export function tensorsRead(statement: Statement): string[] {
  return [...new Set([...valuesRead(statement), ...subscriptsRead(statement)])];
}

/** The numbers of the statements that read what statement `at` computes. */
export function readersOf(statements: readonly Statement[], at: number): number[] {
  const { tensor } = statements[at]!.left;
  const readers: number[] = [];
  for (let later = at + 1; later < statements.length; later++) {
    if (tensorsRead(statements[later]!).includes(tensor)) readers.push(later);
    if (statements[later]!.left.tensor === tensor) break;
  }
  return readers;
}

/** Whether no later statement assigns to the same name. */
export function isFinal(statements: readonly Statement[], at: number): boolean {
  return statements.findLastIndex(({ left }) => left.tensor === statements[at]!.left.tensor) === at;
}

/**
 * A tensor is an output if it is `wanted`, if it overwrites an input, or if no later statement reads it.
 * `scalars` are the names in subscripts that are not indices.
 */
export function parseScript(source: string, scalars: readonly string[], wanted: readonly string[]): Script {
  const orders = new Map<string, number>();
  const statements = parseAssignments(source).map((syntax) =>
    bindStatement(syntax, { source, scalars: new Set(scalars), orders }),
  );
  const [read, assigned] = [new Set<string>(), new Set<string>()];
  for (const [at, statement] of statements.entries()) {
    const { tensor } = statement.left;
    for (const name of tensorsRead(statement)) if (!assigned.has(name)) read.add(name);
    const computed = offsetScalars(statement).find((name) => assigned.has(name));
    if (computed !== undefined)
      throw new InputError({
        message: `${computed} is in a subscript, so it must be an input, which no earlier statement changes`,
      });
    if (!isFinal(statements, at) && readersOf(statements, at).length === 0)
      throw new InputError({ message: `${tensor} is assigned again before anything reads it` });
    assigned.add(tensor);
  }
  const strayScalar = scalars.find((name) => !read.has(name) || orders.get(name) !== 0);
  if (strayScalar !== undefined)
    throw new InputError({
      message: `'scalars' names ${strayScalar}, which the expression doesn't read as one`,
    });
  const strayOutput = wanted.find((name) => !assigned.has(name));
  if (strayOutput !== undefined)
    throw new InputError({ message: `${strayOutput} can't be an output, as no statement computes it` });
  const operand = (name: string): Operand => ({ name, order: orders.get(name)! });
  const outputs = statements.flatMap(({ left: { tensor } }, at) => {
    const isKept = wanted.includes(tensor) || read.has(tensor) || readersOf(statements, at).length === 0;
    return isKept && isFinal(statements, at) ? [operand(tensor)] : [];
  });
  return {
    source,
    statements,
    inputs: [...read].map((name) =>
      statements.flatMap(valuesRead).includes(name) ? operand(name) : { ...operand(name), isSubscript: true },
    ),
    outputs,
    orders,
    subscriptTensors: new Set(statements.flatMap(subscriptsRead)),
  };
}
