import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import type { DebugType } from "@x/ir";
import type { Names } from "../names/names";
import { elementOf, printPath, type Root } from "../names/path";
import type { Places } from "../places";
import type { Assumption, Content, Placement, Witness } from "../report";
import type { Relevance } from "./relevance";

/** The part of a witness that says how to call the function. */
export type Inputs = Pick<Witness, "values" | "pointers" | "memory" | "assumes">;

const END_AFTER_DATA = /(\.|->)(?:_M_impl\._M_finish|__end_) = .*data\(\) \+ /;

/** Writes down the inputs that a witness depends on. */
export class InputWriter {
  readonly values: Valuation;
  readonly region: IrRegion;

  constructor(
    readonly relevance: Relevance,
    readonly names: Names,
    readonly places: Places,
  ) {
    this.values = relevance.values;
    this.region = relevance.region;
  }

  readonly subscript = (index: Polynomial): string => `${this.values.of(index)}`;

  /** Undefined if they contradict each other, as two values for one byte do. */
  write(): Inputs | undefined {
    const { region, relevance } = this;
    const values = new Map<string, string>();
    const contents = new Map<string, Content>();
    const assumes = new Map<string, Assumption>();
    const ordered = [...relevance.inputs].sort(([a], [b]) => this.#rank(a) - this.#rank(b));
    for (const [variable, source] of ordered) {
      const origin = region.domains.symbols.originOf(source)!;
      const input = region.isControlled(source) ? this.#describe(variable) : undefined;
      const isPointer = region.domains.symbols.isPointer(variable);
      const isPinned = isPointer && relevance.pinned.has(variable);
      const isNull = isPinned && this.values.value(variable.name) === 0n;
      if (input === undefined) {
        const isSeparate = isPointer && !isPinned && !relevance.ties.some((tie) => tie.includes(variable));
        const assumption = isSeparate ? undefined : this.#assumption(variable, source);
        if (assumption !== undefined) assumes.set(`${assumption.line} ${assumption.text}`, assumption);
        continue;
      }
      const value = isPointer ? (isNull ? "0" : undefined) : this.#number(variable, input.type);
      if (isPinned && this.values.value(variable.name) > 1n) {
        assumes.set(input.text, {
          ...this.places.start,
          text: `the address of ${input.text} passes the tests on it`,
        });
      }
      const { definition } = variable;
      if (value !== undefined && (definition.kind !== "apply" || variable.scope === undefined))
        values.set(input.text, value);
      if (definition.kind !== "apply" || origin.kind !== "content") continue;
      const [pointer] = definition.operands[0]!.variables();
      const base = pointer === undefined ? undefined : this.#describe(region.terms.get(pointer))?.text;
      if (base === undefined) return undefined;
      const content = {
        element: input.text,
        base,
        offset: this.subscript(definition.operands[1]!),
        bytes: Number(origin.value.type.storeSize),
        value,
      };
      if ([...contents.values()].some((other) => clashes(other, content))) return undefined;
      contents.set(`${base} ${content.offset}`, content);
    }
    const pointers = this.#placements();
    return (
      pointers && {
        values: Object.fromEntries(values),
        pointers,
        memory: [...contents.values()],
        assumes: [...assumes.values()],
      }
    );
  }

  /** Parameters come first, in their order. */
  #rank(variable: Variable): number {
    const origin = this.region.domains.symbols.originOf(variable);
    return origin?.kind === "value" && origin.value.kind === "argument"
      ? origin.value.id
      : Number.MAX_SAFE_INTEGER;
  }

  /** The input's name when the function is called. */
  #describe(variable: Variable): Root | undefined {
    const { definition } = variable;
    const origin = this.region.domains.symbols.originOf(variable);
    if (origin?.kind === "content" && definition.kind === "apply") {
      const path = this.names.path(
        definition.operands[0]!,
        definition.operands[1]!,
        elementOf(origin.value.type),
        this.subscript,
      );
      return path && { text: printPath(path, this.subscript)!, type: path.type, isObject: false };
    }
    if (origin?.kind !== "value") return undefined;
    return (
      this.names.parameter(origin.value) ??
      this.names.rootOf(this.region.terms.get(variable.original ?? variable.name))
    );
  }

  #number({ name, range }: Variable, type: DebugType | undefined): string {
    const value = this.values.value(name);
    if (type?.kind !== "integer" || type.boolean || range.max === undefined) return `${value}`;
    return `${(type.signed ? BigInt.asIntN : BigInt.asUintN)((range.max - range.min!).toString(2).length, value)}`;
  }

  #assumption(variable: Variable, source: Variable): Assumption {
    const origin = this.region.domains.symbols.originOf(source)!;
    const instruction =
      origin.kind === "branch"
        ? origin.block.instructions.at(-1)
        : origin.value.kind === "instruction"
          ? origin.value
          : undefined;
    const place = instruction === undefined ? this.places.start : this.places.at(instruction);
    const isInteger =
      origin.kind !== "branch" && origin.value.type.kind === "int" && origin.value.type.bits > 1;
    const root = isInteger
      ? origin.kind === "content"
        ? this.#describe(variable)
        : this.names.rootOf(source)
      : undefined;
    if (root !== undefined)
      return { ...place, text: `${root.text} can be ${this.#number(variable, root.type)}` };
    return { ...place, text: "the branch on this value can go the way that is needed" };
  }

  /** Each pointer of a tied set is placed from the lowest, or from the variable that they point into. */
  #placements(): Placement[] | undefined {
    const groups: Set<Variable>[] = [];
    for (const tie of this.relevance.ties) {
      const joined = groups.filter((group) => tie.some((pointer) => group.has(pointer)));
      for (const group of joined) groups.splice(groups.indexOf(group), 1);
      groups.push(new Set([...joined.flatMap((group) => [...group]), ...tie]));
    }
    const placements = new Map<string, Placement>();
    for (const group of groups) {
      const members = [...group].flatMap((variable) => {
        const root = this.#describe(variable);
        return root === undefined ? [] : [{ ...root, address: this.values.value(variable.name) }];
      });
      const [anchor, ...others] = members.sort(
        (a, b) => Number(b.isObject) - Number(a.isObject) || Number(a.address - b.address),
      );
      for (const { text, address, type, isObject } of others) {
        const bytes = address - anchor!.address;
        const isKnown = text === anchor!.text || placements.has(text);
        if (isKnown ? bytes !== BigInt(placements.get(text)?.bytes ?? 0) : isObject) return undefined;
        if (!isKnown)
          placements.set(text, {
            text: `${text} = ${shifted(anchor!, type, bytes)}`.replace(END_AFTER_DATA, "$1size() = "),
            pointer: text,
            base: anchor!.text,
            bytes: `${bytes}`,
          });
      }
    }
    return [...placements.values()];
  }
}

function clashes(a: Content, b: Content): boolean {
  const gap = BigInt(a.offset) - BigInt(b.offset);
  return (
    a.base === b.base &&
    gap < b.bytes &&
    -gap < a.bytes &&
    (gap !== 0n || a.bytes !== b.bytes || a.value !== b.value)
  );
}

/** A base moved by some bytes, in C. */
function shifted({ text, type, isObject }: Root, target: DebugType | undefined, bytes: bigint): string {
  const address = isObject && type?.kind !== "array" ? `&${text}` : text;
  if (bytes === 0n) return address;
  const element =
    type?.kind === "array"
      ? type.element
      : isObject
        ? type
        : type?.kind === "pointer"
          ? type.pointee
          : undefined;
  const size = BigInt(element?.bytes ?? 0);
  const isWhole =
    size > 0n &&
    bytes % size === 0n &&
    (target?.kind !== "pointer" || target.pointee.bytes === element?.bytes);
  const amount = isWhole ? bytes / size : bytes;
  return `${isWhole ? address : `(char *)${address}`} ${amount < 0n ? `- ${-amount}` : `+ ${amount}`}`;
}
