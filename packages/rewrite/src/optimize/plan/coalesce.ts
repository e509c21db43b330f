// Keeps a scalar that is live across an inner loop in the element that it ends up in, as Polly's DeLICM does. The
// statements around that loop are then free to part.

import {
  type Access,
  accessesOf,
  boundsOf,
  excerpt,
  type Fragment,
  fragmentsOf,
  isSameElement,
  isWrite,
  type Loop,
  loopsOf,
  type Reference,
  type Scalar,
  type Statement,
  statementsOf,
  type Tree,
} from "../nest";
import { mapInner, privateScalarsOf } from "./restructure";
import type { Setting } from "./setting";

/** The same loop if no scalar can be moved. */
export function coalesce(setting: Setting, loop: Loop, outer: readonly Loop[]): Loop {
  const loops = [...outer, loop];
  const own = privateScalarsOf(...loopsOf(...loop.body)).filter(({ home }) => home.at(-1) === loop.counter);
  return own.reduce(
    (current, scalar) => withoutScalar(setting, current, loops, scalar) ?? current,
    mapInner(loop, (inner) => [coalesce(setting, inner, loops)]),
  );
}

function withoutScalar(
  setting: Setting,
  loop: Loop,
  loops: readonly Loop[],
  scalar: Scalar,
): Loop | undefined {
  const { body } = loop;
  const usesOf = (tree: Tree): Access[] => accessesOf(tree).filter(({ array }) => array === scalar);
  const [first, last] = [
    body.findIndex((tree) => usesOf(tree).length > 0),
    body.findLastIndex((tree) => usesOf(tree).length > 0),
  ];
  const isSure = (access: Access): boolean =>
    access.mode === "write" && access.isCertain && access.domain.length === boundsOf(loops).length;
  const targetOf = (tree: Tree): Access | undefined => {
    const [write, other] = tree.kind === "statement" ? tree.accesses.filter(isWrite) : [];
    return write !== undefined && other === undefined && isSure(write) ? write : undefined;
  };
  // The element must end up as it did: the store comes last, or is a copy of a value that no longer changes.
  const place = body.findIndex((tree, index) => {
    const isCopy = tree.kind === "statement" && isPlainCopy(tree);
    const isFinal = index === last || (isCopy && !body.slice(index).flatMap(usesOf).some(isWrite));
    return targetOf(tree)?.array.kind === "memory" && usesOf(tree).length > 0 && isFinal;
  });
  if (place < 0 || targetOf(body[first]!)?.array !== scalar) return undefined;
  const store = body[place] as Statement;
  const element = targetOf(store)!;
  const reference = store.code.references.find(({ target }) => target === element)!;
  const known = setting.inside(loops);
  const meets = (access: Access): boolean =>
    access !== element &&
    access.array === element.array &&
    known.admits([
      ...access.domain,
      ...access.subscripts.flatMap((form, index) => [
        form.minus(element.subscripts[index]!),
        element.subscripts[index]!.minus(form),
      ]),
    ]);
  const live = body.slice(first, last + 1);
  const isSameType =
    scalar.type.isFloating && element.array.type.isFloating && scalar.type.bytes === element.array.type.bytes;
  const canReplace = statementsOf(...live).every((statement) =>
    fragmentsOf(statement).every((fragment) =>
      fragment.references.every(
        ({ target, isReplaceable }) =>
          !isUseOf(scalar, target) || (isReplaceable && fragment === statement.code),
      ),
    ),
  );
  if (!isSameType || !reference.isReplaceable || !canReplace || accessesOf(...live.slice(1)).some(meets))
    return undefined;

  const code = asOperand(excerpt(store.code, reference));
  if (code.references.some(({ target }) => target.kind === "inner")) return undefined;
  const rewrite = (tree: Tree): Tree[] => {
    if (tree.kind === "loop") return [{ ...tree, body: tree.body.flatMap(rewrite) }];
    const moved = new Map(
      usesOf(tree).map((access) => [
        access,
        { ...access, array: element.array, subscripts: element.subscripts },
      ]),
    );
    const accesses = tree.accesses.map((access) => moved.get(access) ?? access);
    const changed = {
      ...tree,
      accesses,
      code: spliced(tree.code, moved, code),
      declares: tree.declares?.scalar === scalar ? undefined : tree.declares,
    };
    return moved.size === 0
      ? [tree]
      : isPlainCopy(tree) && accesses.every((access) => isSameElement(access, element))
        ? []
        : [changed];
  };
  return { ...loop, body: body.flatMap(rewrite) };
}

/** In parentheses, unless it is a subscript of a name or a member. */
function asOperand(code: Fragment): Fragment {
  if (/^[\w.>-]+\[.*\]$/.test(code.text)) return code;
  return {
    text: `(${code.text})`,
    references: code.references.map((each) => ({ ...each, start: each.start + 1, end: each.end + 1 })),
  };
}

function isUseOf(scalar: Scalar, target: Reference["target"]): boolean {
  return target.kind === "access" && target.array === scalar;
}

/** Whether a statement is `a = b;` for two of its accesses. */
function isPlainCopy({ code: { text, references }, guards }: Statement): boolean {
  const [a, b, more] = references
    .filter(({ target }) => target.kind === "access")
    .toSorted((x, y) => x.start - y.start);
  const isBare =
    b !== undefined &&
    `${text.slice(0, a!.start)}|${text.slice(a!.end, b.start)}|${text.slice(b.end)}`.replace(/\s/g, "") ===
      "|=|;";
  return isBare && more === undefined && guards.length === 0 && a!.isReplaceable && b.isReplaceable;
}

/** A fragment with other code in place of some accesses. */
function spliced(
  { text, references }: Fragment,
  moved: ReadonlyMap<Access, Access>,
  code: Fragment,
): Fragment {
  const isMoved = (reference: Reference): reference is Reference & { target: Access } =>
    reference.target.kind === "access" && moved.has(reference.target);
  const spans = [...new Map(references.filter(isMoved).map(({ start, end }) => [start, end]))].toSorted(
    ([a], [b]) => a - b,
  );
  const shifted = (index: number): number =>
    spans.reduce((at, [start, end]) => (end <= index ? at + code.text.length - (end - start) : at), index);
  return {
    text: spans.reduceRight(
      (result, [start, end]) => result.slice(0, start) + code.text + result.slice(end),
      text,
    ),
    references: references.flatMap((reference) => {
      const [start, end] = [shifted(reference.start), shifted(reference.end)];
      if (!isMoved(reference)) return [{ ...reference, start, end }];
      const inside = code.references.map((each) => ({
        ...each,
        start: each.start + start,
        end: each.end + start,
      }));
      return [{ ...reference, target: moved.get(reference.target)!, start, end }, ...inside];
    }),
  };
}
