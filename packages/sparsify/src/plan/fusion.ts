/** Moves the expression of a statement into the one that reads it, where that computes no element twice. */
import { readersOf, subscriptsOf, tensorsRead } from "../notation/script";
import type { Statement } from "../notation/statement";
import { gathersOf, plainIndex, type Subscript } from "../notation/subscript";
import {
  type Access,
  accessesOf,
  childrenOf,
  freeIndices,
  mapAccesses,
  mapChildren,
  subterms,
  type Term,
} from "../notation/term";
import { hasPlainSubscripts } from "./rearrange";

interface Use {
  readonly access: Access;
  /** The indices of the loops around it. */
  readonly loops: readonly string[];
  /** Its stored entries matter, and an expression has none of its own. */
  readonly isPattern: boolean;
}

function usesOf(term: Term, tensor: string, loops: readonly string[], isPattern: boolean): Use[] {
  if (term.kind === "access") return term.tensor === tensor ? [{ access: term, loops, isPattern }] : [];
  const inner = term.kind === "reduce" ? [...loops, ...term.indices] : loops;
  const isStored = term.kind === "apply" && term.operator === "stored";
  return childrenOf(term).flatMap((child, at) =>
    usesOf(child, tensor, inner, isPattern || (isStored && at === 0)),
  );
}

function renameIndices(term: Term, rename: (index: string) => string): Term {
  const inSubscript = (subscript: Subscript): Subscript => ({
    ...subscript,
    coefficients: new Map([...subscript.coefficients].map(([index, factor]) => [rename(index), factor])),
    gather: subscript.gather && {
      ...subscript.gather,
      subscripts: subscript.gather.subscripts.map(inSubscript),
    },
  });
  if (term.kind === "access") return { ...term, subscripts: term.subscripts.map(inSubscript) };
  if (term.kind === "index") return { ...term, index: rename(term.index) };
  const rest = mapChildren(term, (child) => renameIndices(child, rename));
  return rest.kind === "reduce" ? { ...rest, indices: rest.indices.map(rename) } : rest;
}

const allIndices = (term: Term) => subterms(term).flatMap(freeIndices);

/** The reader with the definition in place of its one use, if that pays and leaves every size as it is. */
function inlined(definition: Statement, reader: Statement): Statement | undefined {
  const { left, right, accumulates } = definition;
  const [use, ...more] = usesOf(reader.right, left.tensor, freeIndices(reader.left), false);
  const isReadOtherwise =
    (reader.accumulates && reader.left.tensor === left.tensor) ||
    gathersOf(subscriptsOf(reader)).some(({ tensor }) => tensor === left.tensor);
  if (use === undefined || more.length > 0 || use.isPattern || isReadOtherwise || accumulates)
    return undefined;
  const sized = accessesOf(right).flatMap(({ subscripts }) => subscripts.map(plainIndex));
  const [own, used] = [freeIndices(left), freeIndices(use.access)];
  const isSelection = (term: Term) =>
    term.kind === "apply" && (term.operator === "stored" || term.operator === "where");
  if (
    !hasPlainSubscripts(left) ||
    !hasPlainSubscripts(use.access) ||
    !own.every((index) => sized.includes(index))
  )
    return undefined;
  // A reduction would skip the entries that a selection leaves out, where it counts those of a tensor as zeros.
  if (isSelection(right)) return undefined;
  // The scheduler gives a reduction a temporary wherever running it in place would repeat it.
  if (right.kind !== "reduce" && !use.loops.every((index) => used.includes(index))) return undefined;
  const taken = new Set([...allIndices(reader.left), ...allIndices(reader.right)]);
  const names = new Map(own.map((index, at) => [index, used[at]!]));
  for (const index of allIndices(right)) {
    if (names.has(index)) continue;
    let fresh = index;
    while (taken.has(fresh)) fresh += "'";
    taken.add(fresh);
    names.set(index, fresh);
  }
  const renamed = renameIndices(right, (index) => names.get(index)!);
  const body =
    renamed.kind === "apply" || renamed.kind === "reduce" ? { ...renamed, bracketed: true } : renamed;
  return {
    ...reader,
    right: mapAccesses(reader.right, (operand) => (operand === use.access ? body : operand)),
  };
}

/** `mustExist` says which statements' results are needed as tensors. */
export function fuse(written: readonly Statement[], mustExist: (at: number) => boolean): Statement[] {
  const statements = [...written];
  let at = 0;
  for (const position of written.keys()) {
    const definition = statements[at]!;
    const [reader, ...others] = readersOf(statements, at);
    const operands = tensorsRead(definition);
    const isUndisturbed = statements
      .slice(at + 1, reader)
      .every(({ left }) => !operands.includes(left.tensor));
    const canMove = !mustExist(position) && reader !== undefined && others.length === 0 && isUndisturbed;
    const fused = canMove ? inlined(definition, statements[reader]!) : undefined;
    if (fused === undefined) at++;
    else {
      statements[reader!] = fused;
      statements.splice(at, 1);
    }
  }
  return statements;
}
