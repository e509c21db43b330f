import { entryOf, type Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import type { DebugType } from "@x/ir";
import type { Places } from "../places";
import { elementOf } from "../variables/access-path";
import { type Holder, holderAt, identityOf } from "../variables/holder";
import type { SourceValues } from "../variables/source-values";
import type { Leaf } from "./leaves";
import { placePointers } from "./placements";
import { joinsObjects } from "./pointers";
import type { Relevance } from "./relevance";
import type { Assumption, Content, Witness } from "./types";

/** The part of a witness that says how to call the function. */
export type Inputs = Pick<Witness, "values" | "pointers" | "memory" | "assumes">;

/** Collects the inputs that the witnesses of one loop depend on. */
export class InputCollector {
  readonly region: IrRegion;
  readonly #holders = new Map<Variable, Holder | undefined>();

  constructor(
    readonly values: SourceValues,
    readonly places: Places,
  ) {
    this.region = values.region;
  }

  /** Undefined if they contradict each other, as two values for one byte do. */
  collect({ inputs, pinned, ties, lookups, values: point }: Relevance): Inputs | undefined {
    if (ties.some((tie) => joinsObjects(this.region, tie))) return undefined;
    const values: Inputs["values"][number][] = [];
    const memory: Content[] = [];
    const assumes: Assumption[] = [];
    for (const leaf of withParametersFirst(inputs)) {
      const { variable, origin, isPointer } = leaf;
      const holder = leaf.isControlled ? this.#holderAt(variable, point) : undefined;
      const isPinned = isPointer && pinned.includes(variable);
      if (holder === undefined) {
        const isSeparate = isPointer && !isPinned && !ties.some((tie) => tie.includes(variable));
        if (!isSeparate) assumes.push(this.#assumption(leaf, lookups.includes(leaf) ? undefined : point));
        continue;
      }
      const address = isPinned ? point.value(variable.name) : 1n;
      const value = isPointer ? (address === 0n ? 0n : undefined) : numberOf(variable, holder.type, point);
      if (address > 1n) assumes.push({ kind: "address", holder, position: this.places.start });
      const { definition } = variable;
      if (value !== undefined && (definition.kind !== "apply" || variable.scope === undefined))
        values.push({ holder, value });
      if (definition.kind !== "apply" || origin.kind !== "content") continue;
      const pointer = definition.operands[0]!.variables()[0];
      const base = pointer === undefined ? undefined : this.#holderAt(this.region.terms.get(pointer), point);
      if (base === undefined) return undefined;
      const [offset, bytes] = [point.of(definition.operands[1]!), Number(origin.value.type.storeSize)];
      if (!addContent(memory, { element: holder, base, offset, bytes, value })) return undefined;
    }
    const pointers =
      ties.length === 0 ? [] : placePointers(ties, point, (each) => this.#holderAt(each, point));
    return pointers && { values, pointers, memory, assumes };
  }

  /** What holds the input when the function is called. */
  #holderAt(variable: Variable, point: Valuation): Holder | undefined {
    const holder = entryOf(this.#holders, variable, () => this.#findHolder(variable));
    return holder && holderAt(holder, point);
  }

  #findHolder(variable: Variable): Holder | undefined {
    const { values, region } = this;
    const { definition } = variable;
    const origin = region.domains.symbols.originOf(variable);
    if (origin?.kind === "value") {
      const original = variable.original === undefined ? variable : region.terms.get(variable.original);
      return values.parameter(origin.value) ?? values.holderOf(original);
    }
    if (origin?.kind !== "content" || definition.kind !== "apply") return undefined;
    const [base, offset] = definition.operands as [Polynomial, Polynomial];
    const path = values.path(base, offset, elementOf(origin.value.type), () => true);
    return path && { kind: "element", path, type: path.type, isObject: false };
  }

  /** @param point Undefined if it doesn't tell which value is needed. */
  #assumption({ variable, source, origin }: Leaf, point: Valuation | undefined): Assumption {
    const subject = origin.kind === "branch" ? origin.block.instructions.at(-1)! : origin.value;
    const position = subject.kind === "instruction" ? this.places.at(subject) : this.places.start;
    const isInteger = origin.kind !== "branch" && subject.type.kind === "int" && subject.type.bits > 1;
    if (!isInteger || point === undefined) return { kind: "branch", position };
    const holder = origin.kind === "content" ? this.#holderAt(variable, point) : this.values.holderOf(source);
    return { kind: "value", subject, holder, value: numberOf(variable, holder?.type, point), position };
  }
}

function withParametersFirst(inputs: readonly Leaf[]): Leaf[] {
  const parameters: Leaf[] = [];
  const others: Leaf[] = [];
  for (const leaf of inputs) (leaf.parameter === undefined ? others : parameters).push(leaf);
  return parameters.sort((a, b) => a.parameter! - b.parameter!).concat(others);
}

/** False if some of its bytes already hold something else. */
function addContent(memory: Content[], content: Content): boolean {
  for (const other of memory) {
    if (identityOf(other.base) !== identityOf(content.base)) continue;
    if (other.offset === content.offset)
      return other.bytes === content.bytes && other.value === content.value;
    const gap = other.offset - content.offset;
    if (gap < content.bytes && -gap < other.bytes) return false;
  }
  memory.push(content);
  return true;
}

/** A variable's value, as its declared type reads it. */
function numberOf({ name, range }: Variable, type: DebugType | undefined, point: Valuation): bigint {
  const value = point.value(name);
  if (type?.kind !== "integer" || type.boolean || range.max === undefined) return value;
  return (type.signed ? BigInt.asIntN : BigInt.asUintN)((range.max - range.min!).toString(2).length, value);
}
