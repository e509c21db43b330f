// Which variables a construct copies: those that its clauses list, and those that the rules of OpenMP 5.2, section
// 5.1.1, make private or firstprivate.

import type { DebugType, DebugVariable, Type, Value } from "@x/ir";
import { type Clause, clauseOf, type Operand } from "../directives/directive";
import { variablesIn } from "./addresses";
import { type Construct, type Copy, isWithin } from "./constructs";
import type { Extent } from "./extents";
import type { Frame } from "./frame";

/** A copy that is still to be made. */
export interface Request extends Pick<Copy, "name" | "kind" | "last" | "operator" | "isImplicit"> {
  /** The variable's address or, if `isReference`, that of the reference to it. */
  readonly address: Value;
  readonly isReference?: boolean;
  /** What the construct's code uses for the copy, if that is not the original's address. */
  readonly alias?: Value;
  readonly bytes: Value | bigint;
  readonly variable: DebugVariable | undefined;
  readonly operand?: Operand;
  readonly step?: Operand;
}

/** The source's type of what is copied. */
export function typeOf({ variable }: Pick<Request, "variable">): DebugType | undefined {
  const type = variable?.type;
  return type?.kind === "pointer" && type.reference ? type.pointee : type;
}

export function isLogical(type: DebugType | undefined): boolean {
  return type?.kind === "array" ? isLogical(type.element) : type?.kind === "integer" && type.boolean === true;
}

/** The type of a variable with one element. */
export function allocatedType(address: Value): Type | undefined {
  if (address.kind === "global") return address.valueType;
  const isSingle =
    address.kind === "instruction" && address.op === "alloca" && address.operands[0].kind === "int";
  return isSingle ? address.allocated : undefined;
}

export function isScalar(type: Type | undefined): type is Type {
  return type?.kind === "int" || type?.kind === "float" || type?.kind === "pointer";
}

/** Decides what one directive copies. */
export class Sharing {
  constructor(
    readonly frame: Frame,
    readonly extent: Extent,
    readonly isThreadPrivate: (variable: Value) => boolean,
  ) {}

  addressOf({ index }: Operand): Value {
    const address = this.frame.program.resolve(this.extent.operands.get(index)!.operands[3]!);
    const isDecayed = address.kind === "expression" && address.operands.slice(1).every(isZero);
    return isDecayed ? address.operands[0]! : address;
  }

  /** The copies that its clauses ask for. A variable that two clauses name gets one. */
  listed(): Request[] {
    return this.#requestedBy(this.extent.directive.clauses.filter(({ name }) => name !== "unmapped"));
  }

  #requestedBy(clauses: readonly Clause[]): Request[] {
    const { directive } = this.extent;
    const requests = new Map<string, Request>();
    const isLastKept = ["simd", "loop"].includes(directive.leaves.at(-1)!);
    for (const clause of clauses) {
      for (const operand of clause.items) {
        const known = requests.get(operand.text);
        const own = ownPart(clause, known, isLastKept);
        if (own === undefined) continue;
        const address = this.addressOf(operand);
        const bytes = this.extent.operands.get(operand.index)!.operands[4]!;
        const declared = this.extent.copies.get(operand.index)?.operands[3];
        const alias = declared && this.frame.program.resolve(declared);
        const variable = this.#variableAt(alias ?? this.#slotOf(address));
        const isImplicit = clause.name === "counters" || clause.isImplicit === true;
        requests.set(operand.text, {
          name: operand.text,
          address,
          alias,
          bytes,
          variable,
          operand,
          isImplicit,
          ...known,
          ...own,
        });
      }
    }
    return [...requests.values()];
  }

  /**
   * The copies that `default` asks for, or that a task makes of what its team doesn't share.
   * @param team The innermost team around the directive in its own function.
   */
  unlisted(team: Construct | undefined): Request[] {
    const { directive } = this.extent;
    if (this.frame.program.rules.listsAllCopies) return [];
    const policy = clauseOf(directive, "default")?.modifiers[0];
    if (policy === "private" || policy === "firstprivate")
      return this.#used().map((each) => this.#request(each, policy));
    if (policy !== undefined || !directive.leaves.some((leaf) => leaf === "task" || leaf === "taskloop"))
      return [];
    if (directive.leaves.includes("parallel")) return [];
    const isPrivate = (variable: Value) =>
      variable.kind !== "global" && (team === undefined || isWithin(this.#ownerOf(variable), team));
    return this.#used()
      .filter(isPrivate)
      .map((each) => this.#request(each, "firstprivate"));
  }

  /** The scalars that a `target` construct copies because nothing maps them. */
  unmapped(): Request[] {
    const { directive } = this.extent;
    if (this.frame.program.rules.listsAllCopies)
      return this.#requestedBy(directive.clauses.filter(({ name }) => name === "unmapped"));
    if (!directive.leaves.includes("target") || clauseOf(directive, "defaultmap")) return [];
    return this.#used()
      .filter((variable) => variable.kind !== "global" && isScalar(allocatedType(variable)))
      .map((each) => this.#request(each, "firstprivate"))
      .filter(({ isReference }) => !isReference);
  }

  #request(address: Value, kind: "private" | "firstprivate"): Request {
    const variable = this.#variableAt(address)!;
    const isReference = variable.type.kind === "pointer" && variable.type.reference;
    const bytes = isReference
      ? BigInt(typeOf({ variable })?.bytes ?? 0)
      : (allocatedType(address)?.size ?? 0n);
    return { name: variable.name, kind, address, isReference, bytes, variable, isImplicit: true };
  }

  /** The user's variables that the construct uses, that are declared outside it, and that no clause names. */
  #used(): Value[] {
    const blocks = new Set(this.extent.blocks);
    const listed = this.extent.directive.clauses.flatMap(({ name, items }) =>
      /^(depend|doacross|transfer)$/.test(name) ? [] : items,
    );
    const named = new Set(listed.map((item) => this.#slotOf(this.addressOf(item))));
    const operands = [...blocks].flatMap(({ instructions }) => instructions.flatMap((each) => each.operands));
    return [...new Set(operands.flatMap(variablesIn))].filter((address) => {
      const variable = this.#variableAt(address);
      if (variable === undefined || variable.artificial || named.has(address)) return false;
      if (address.kind !== "global") return !blocks.has(this.frame.homes.get(address)!);
      const isDeclaredInside = variable.scope !== undefined && variable.line > this.extent.directive.line;
      return !address.constant && !isDeclaredInside && !this.isThreadPrivate(address);
    });
  }

  #ownerOf(variable: Value): Construct | undefined {
    const { program, homes } = this.frame;
    return variable.kind === "instruction" ? program.owners.get(homes.get(variable) ?? variable) : undefined;
  }

  #variableAt(address: Value): DebugVariable | undefined {
    return address.kind === "global" ? address.variable() : this.frame.variables.get(address);
  }

  #slotOf(address: Value): Value {
    return address.kind === "instruction" && address.op === "load" ? address.operands[0] : address;
  }
}

function isZero(value: Value): boolean {
  return value.kind === "int" && value.value === 0n;
}

/** What one clause says of a copy. Undefined if it makes none, or adds nothing. */
function ownPart(
  { name, modifiers, value }: Clause,
  known: Request | undefined,
  isLastKept: boolean,
): Pick<Request, "kind" | "last" | "operator" | "step"> | undefined {
  switch (name) {
    case "private":
    case "firstprivate":
      return { kind: name };
    case "unmapped":
      return { kind: "firstprivate" };
    case "lastprivate":
      return {
        kind: known?.kind ?? "private",
        last: modifiers[0] === "conditional" ? "conditional" : "always",
      };
    case "reduction":
      return { kind: name, operator: modifiers[0] === "-" ? "+" : modifiers[0] };
    case "linear":
      return { kind: name, step: value, last: "always" };
    case "counters":
      return { kind: "counter", last: known === undefined && isLastKept ? "always" : known?.last };
    default:
      return undefined;
  }
}
