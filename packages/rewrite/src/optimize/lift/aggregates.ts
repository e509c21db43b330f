// Scalar replacement of aggregates. Each element of a small array or struct that a nest declares becomes a variable of
// its own, which a register can hold. The loops that walk over such an array are unrolled.

import { entryOf } from "@x/base";
import {
  ancestors,
  type Declaration,
  descendants,
  initializerOf,
  type Node,
  type Type,
  unwrap,
} from "@x/source";
import { decline } from "../../refusal";
import type { Addresses } from "./addresses";
import { callOf, canName } from "./classes";
import { mentionsVariable } from "./counting";
import type { Scope } from "./scope";
import { castOf, isArithmetic, isLvalue, stripped, variableOf } from "./syntax";

/** The most elements of an array, and so the most iterations to unroll. */
export const MOST_ELEMENTS: number = 8;

/** An index or a member. */
type Key = bigint | Declaration;

/** How an element gets its first value. */
export interface Initialisation {
  readonly element: Declaration;
  /** Missing for zero. */
  readonly value: Node | undefined;
  /** If `value` is a whole struct, the member to take from it. */
  readonly member?: Declaration;
}

function isSmallArray({ kind, element, length = "" }: Type): boolean {
  return kind === "array" && isArithmetic(element) && /^\d+$/.test(length) && Number(length) <= MOST_ELEMENTS;
}

/** The members of a struct of numbers whose copies run no code. */
function fieldsOf({ children, details }: Node): Declaration[] | undefined {
  const fields = children.filter(({ kind }) => kind === "FieldDecl");
  const traits = details.definitionData as { readonly isTriviallyCopyable?: boolean } | undefined;
  const isPlain =
    details.tagUsed !== "union" &&
    details.bases === undefined &&
    (traits === undefined || traits.isTriviallyCopyable === true) &&
    fields.every(({ type, details }) => isArithmetic(type) && details.isBitfield !== true);
  return isPlain ? fields.map(({ declaration }) => declaration!) : undefined;
}

/** The two sides of an assignment that only copies a struct to another of its type. */
function copyOf(statement: Node): [Node, Node] | undefined {
  const node = stripped(statement);
  const call = callOf(node);
  // A struct that is taken apart is trivially copyable, so its own `operator=` runs no code.
  const [target, value] = call ? [call.receiver, call.arguments[0]] : node.children;
  const isCopy =
    node.operator === "=" &&
    target?.type?.kind === "record" &&
    value?.type?.unqualified === target.type.unqualified;
  const isImplicit =
    call === undefined || call.callee?.nodes.every(({ details }) => details.isImplicit === true);
  return isCopy && isImplicit && target === stripped(target) ? [target, value] : undefined;
}

export class Aggregates {
  readonly #elements = new Map<Declaration, Map<Key, Declaration>>();

  constructor(private readonly addresses: Addresses) {}

  /** Takes a variable apart, and gives the first values of its elements. Undefined if it is no small aggregate. */
  declare(node: Node): Initialisation[] | undefined {
    const variable = node.declaration!;
    const type = variable.type!;
    const uses = this.addresses.roots
      .flatMap((root) => descendants(root))
      .filter((each) => each.kind === "DeclRefExpr" && each.declaration === variable);
    const used = uses.flatMap(({ parent }) => {
      const user = castOf(parent!) === "NoOp" ? parent!.parent! : parent!;
      return user.kind === "MemberExpr" ? (user.declaration ?? []) : [];
    });
    const record = type.kind === "record" ? used[0]?.nodes[0]?.parent : undefined;
    const keys: Key[] | undefined = isSmallArray(type)
      ? Array.from({ length: Number(type.length) }, (_, index) => BigInt(index))
      : record && used.every(({ nodes }) => nodes[0]?.parent === record)
        ? fieldsOf(record)
        : undefined;
    if (keys === undefined) return undefined;
    const elements = entryOf(this.#elements, variable, () => {
      const named = keys.map((key): [Key, Declaration] => {
        const [suffix, own] = typeof key === "bigint" ? [key, type.element] : [key.name, key.type];
        return [
          key,
          { ...variable, name: this.addresses.host.freshName(`${variable.name}_${suffix}`), type: own },
        ];
      });
      return new Map(named);
    });
    const initializer = initializerOf(node);
    const isStored = uses.some((use) => ancestors(use).some((each) => copyOf(each) !== undefined));
    const zeros = keys.map((key) => ({ element: elements.get(key)!, value: undefined }));
    // C may copy a struct with a member that was never set, but not read such a variable.
    if (initializer === undefined) return isStored ? zeros : [];
    const value = stripped(initializer);
    if (value.kind === "InitListExpr")
      return keys.map((key, place) => {
        const item = value.children[place];
        return {
          element: elements.get(key)!,
          value: item?.kind === "ImplicitValueInitExpr" ? undefined : item,
        };
      });
    const isConstructed = value.kind === "CXXConstructExpr";
    const traits = record?.details.definitionData as { readonly isTrivial?: boolean } | undefined;
    if (isConstructed && value.children.length === 0 && (record === undefined || traits?.isTrivial === true))
      return zeros;
    const { qualType = "" } = (value.details.ctorType ?? {}) as { readonly qualType?: string };
    const isCopy = isConstructed
      ? /^void \(const [^,]*[^&]&\)/.test(qualType)
      : castOf(value) === "LValueToRValue";
    const source = isCopy && value.children.length === 1 ? value.children[0]! : undefined;
    if (
      source === undefined ||
      !isLvalue(stripped(source)) ||
      stripped(source).type?.unqualified !== type.unqualified
    )
      return decline(`the first value of ${variable.name} is not followed`, node);

    return [...new Set(isStored ? (keys as Declaration[]) : used)].map((member) => ({
      element: elements.get(member) ?? decline(`${member.name} is not followed`, node),
      value: source,
      member,
    }));
  }

  /** If a statement stores a struct that has been taken apart: where to, and the variable of each member. */
  storeOf(
    statement: Node,
  ): { readonly target: Node; readonly members: ReadonlyMap<Declaration, Declaration> } | undefined {
    const [target, value] = copyOf(statement) ?? [];
    const members =
      value && (this.#elements.get(variableOf(value)!) as Map<Declaration, Declaration> | undefined);
    const isOpen =
      members && [...members.keys()].every(({ nodes }) => canName(nodes[0]!, this.addresses.nest));
    return isOpen ? { target: target!, members } : undefined;
  }

  /** The variable that stands for an expression such as `force[0]` or `force.x`. */
  elementAt(node: Node, scope: Scope): Declaration | undefined {
    const [whole, index] = node.children as [Node, Node];
    const isElement = node.kind === "MemberExpr" || node.kind === "ArraySubscriptExpr";
    const elements = isElement ? this.#elements.get(variableOf(whole)!) : undefined;
    if (elements === undefined) return undefined;
    const key =
      node.kind === "MemberExpr" ? node.declaration : this.addresses.integers.exact(index, scope).constant;
    return elements.get(key!) ?? decline("this element of a local array is not known", node);
  }

  /** Whether a variable is in the subscript of an array that has been taken apart. */
  isIndexedBy(variable: Declaration | undefined, loop: Node): boolean {
    return descendants(loop).some(
      ({ kind, children: [array, index] }) =>
        kind === "ArraySubscriptExpr" &&
        this.#elements.has(unwrap(array!).declaration!) &&
        mentionsVariable(index, variable),
    );
  }
}
