import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import { calledFunction, type DebugType } from "@x/ir";
import type { Names } from "../names/names";
import { elementOf, printPath, type Root } from "../names/path";
import type { Places } from "../places";
import type { Assumption, Content, Witness } from "../report";
import type { Leaf } from "./leaves";
import { placePointers } from "./placements";
import type { Relevance } from "./relevance";

/** The part of a witness that says how to call the function. */
export type Inputs = Pick<Witness, "values" | "pointers" | "memory" | "assumes">;

/** A variable's name in a witness, and the values of the subscripts that it has it for. */
interface Description {
  readonly root: Root | undefined;
  readonly subscripts: ReadonlyMap<Polynomial, bigint>;
}

/** Writes down the inputs that the witnesses of one loop depend on. */
export class InputWriter {
  readonly region: IrRegion;
  readonly #written = new Map<Relevance, Inputs | undefined>();
  readonly #descriptions = new Map<Variable, Description>();

  constructor(
    readonly names: Names,
    readonly places: Places,
  ) {
    this.region = names.region;
  }

  /** Undefined if they contradict each other, as two values for one byte do. */
  write(relevance: Relevance): Inputs | undefined {
    if (!this.#written.has(relevance)) this.#written.set(relevance, this.#write(relevance));
    return this.#written.get(relevance);
  }

  #write({ inputs, pinned, ties, lookups, values: point }: Relevance): Inputs | undefined {
    const { region } = this;
    const values: Record<string, string> = Object.create(null);
    const contents = new Map<string, Content>();
    const assumes = new Map<string, Assumption>();
    const assume = (assumption: Assumption): void => {
      assumes.set(`${assumption.line} ${assumption.text}`, assumption);
    };
    for (const leaf of [...inputs].sort((a, b) => rankOf(a) - rankOf(b))) {
      const { variable, source, origin, isPointer } = leaf;
      const input = leaf.isControlled ? this.#describe(variable, point) : undefined;
      const isPinned = isPointer && pinned.has(variable);
      if (input === undefined) {
        const isSeparate = isPointer && !isPinned && !ties.some((tie) => tie.includes(variable));
        if (!isSeparate) assume(this.#assumption(variable, source, lookups.has(leaf) ? undefined : point));
        continue;
      }
      const address = isPinned ? point.value(variable.name) : 1n;
      const value = isPointer ? (address === 0n ? "0" : undefined) : numberOf(variable, input.type, point);
      if (address > 1n)
        assume({ ...this.places.start, text: `the address of ${input.text} passes the tests on it` });
      const { definition } = variable;
      if (value !== undefined && (definition.kind !== "apply" || variable.scope === undefined))
        values[input.text] = value;
      if (definition.kind !== "apply" || origin.kind !== "content") continue;
      const pointer = definition.operands[0]!.variables()[0];
      const base = pointer === undefined ? undefined : this.#describe(region.terms.get(pointer), point)?.text;
      if (base === undefined) return undefined;
      const content = {
        element: input.text,
        base,
        offset: `${point.of(definition.operands[1]!)}`,
        bytes: Number(origin.value.type.storeSize),
        value,
      };
      for (const other of contents.values()) if (clashes(other, content)) return undefined;
      contents.set(`${base} ${content.offset}`, content);
    }
    const pointers = placePointers(ties, point, (pointer) => this.#describe(pointer, point));
    return (
      pointers && {
        values: { ...values },
        pointers,
        memory: [...contents.values()],
        assumes: [...assumes.values()],
      }
    );
  }

  /** The input's name when the function is called. */
  #describe(variable: Variable, point: Valuation): Root | undefined {
    let known = this.#descriptions.get(variable);
    for (const [index, value] of known?.subscripts ?? []) if (point.of(index) !== value) known = undefined;
    if (known === undefined) {
      const subscripts = new Map<Polynomial, bigint>();
      const root = this.#findRoot(variable, (index) => {
        const value = point.of(index);
        if (index.degree > 0) subscripts.set(index, value);
        return `${value}`;
      });
      known = { root, subscripts };
      this.#descriptions.set(variable, known);
    }
    return known.root;
  }

  #findRoot(variable: Variable, subscript: (index: Polynomial) => string): Root | undefined {
    const { definition } = variable;
    const origin = this.region.domains.symbols.originOf(variable);
    if (origin?.kind === "content" && definition.kind === "apply") {
      const path = this.names.path(
        definition.operands[0]!,
        definition.operands[1]!,
        elementOf(origin.value.type),
        subscript,
      );
      return path && { text: printPath(path, subscript)!, type: path.type, isObject: false };
    }
    if (origin?.kind !== "value") return undefined;
    return (
      this.names.parameter(origin.value) ??
      this.names.rootOf(this.region.terms.get(variable.original ?? variable.name))
    );
  }

  /** @param point Undefined if it doesn't tell which value is needed. */
  #assumption(variable: Variable, source: Variable, point: Valuation | undefined): Assumption {
    const origin = this.region.domains.symbols.originOf(source)!;
    const value = origin.kind === "branch" ? origin.block.instructions.at(-1)! : origin.value;
    const place = value.kind === "instruction" ? this.places.at(value) : this.places.start;
    const isInteger =
      point !== undefined && origin.kind !== "branch" && value.type.kind === "int" && value.type.bits > 1;
    if (!isInteger) return { ...place, text: "the branch on this value can go the way that is needed" };
    const root = origin.kind === "content" ? this.#describe(variable, point) : this.names.rootOf(source);
    const callee = value.kind === "instruction" && value.op === "call" ? calledFunction(value) : undefined;
    const called = callee?.subprogram()?.name ?? callee?.name;
    const subject = root?.text ?? (called === undefined ? "this value" : `the result of ${called}`);
    return { ...place, text: `${subject} can be ${numberOf(variable, root?.type, point)}` };
  }
}

/** Parameters come first, in their order. */
function rankOf({ origin }: Leaf): number {
  return origin.kind === "value" && origin.value.kind === "argument" ? origin.value.id : 1 << 20;
}

/** A variable's value, as its declared type reads it. */
function numberOf({ name, range }: Variable, type: DebugType | undefined, point: Valuation): string {
  const value = point.value(name);
  if (type?.kind !== "integer" || type.boolean || range.max === undefined) return `${value}`;
  return `${(type.signed ? BigInt.asIntN : BigInt.asUintN)((range.max - range.min!).toString(2).length, value)}`;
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
