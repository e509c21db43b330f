import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import type { DebugType } from "@x/ir";
import { calleeOf } from "../names/accesses";
import type { Names } from "../names/names";
import { elementOf, printPath, type Root } from "../names/path";
import type { Places } from "../places";
import type { Assumption, Content, Position, Witness } from "../report";
import type { Leaf } from "./leaves";
import { placePointers } from "./placements";
import { joinsObjects } from "./pointers";
import type { Relevance } from "./relevance";

/** The part of a witness that says how to call the function. */
export type Inputs = Pick<Witness, "values" | "pointers" | "memory" | "assumes">;

/** A variable's name in a witness, and the values of the subscripts that it has it for. */
interface Description {
  readonly root: Root | undefined;
  readonly subscripts: readonly (readonly [Polynomial, bigint])[];
}

/** An assumption, and the value that it is about. */
interface Assumed {
  readonly assumption: Assumption;
  readonly value: bigint | undefined;
}

/** Writes down the inputs that the witnesses of one loop depend on. */
export class InputWriter {
  readonly region: IrRegion;
  readonly #descriptions = new Map<Variable, Description>();
  readonly #assumed = new Map<Leaf, Assumed>();

  constructor(
    readonly names: Names,
    readonly places: Places,
  ) {
    this.region = names.region;
  }

  /** Undefined if they contradict each other, as two values for one byte do. */
  write({ inputs, pinned, ties, lookups, values: point }: Relevance): Inputs | undefined {
    if (ties.some((tie) => joinsObjects(this.region, tie))) return undefined;
    const values: [string, string][] = [];
    const memory: Content[] = [];
    const assumes: Assumption[] = [];
    for (const leaf of withParametersFirst(inputs)) {
      const { variable, origin, isPointer } = leaf;
      const input = leaf.isControlled ? this.#describe(variable, point) : undefined;
      const isPinned = isPointer && pinned.includes(variable);
      if (input === undefined) {
        const isSeparate = isPointer && !isPinned && !isTied(variable, ties);
        if (!isSeparate) addOnce(assumes, this.#assumption(leaf, lookups.includes(leaf) ? undefined : point));
        continue;
      }
      const address = isPinned ? point.value(variable.name) : 1n;
      const value = isPointer ? (address === 0n ? "0" : undefined) : numberOf(variable, input.type, point);
      if (address > 1n)
        addOnce(
          assumes,
          assumptionAt(this.places.start, `the address of ${input.text} passes the tests on it`),
        );
      const { definition } = variable;
      if (value !== undefined && (definition.kind !== "apply" || variable.scope === undefined))
        values.push([input.text, value]);
      if (definition.kind !== "apply" || origin.kind !== "content") continue;
      const pointer = definition.operands[0]!.variables()[0];
      const base = pointer && this.#describe(this.region.terms.get(pointer), point)?.text;
      if (base === undefined) return undefined;
      const offset = `${point.of(definition.operands[1]!)}`;
      const content = {
        element: input.text,
        base,
        offset,
        bytes: Number(origin.value.type.storeSize),
        value,
      };
      if (!addContent(memory, content)) return undefined;
    }
    const pointers =
      ties.length === 0 ? [] : placePointers(ties, point, (each) => this.#describe(each, point));
    return pointers && { values: Object.fromEntries(values), pointers, memory, assumes };
  }

  /** The input's name when the function is called. */
  #describe(variable: Variable, point: Valuation): Root | undefined {
    const known = this.#descriptions.get(variable);
    if (known !== undefined && (known.subscripts.length === 0 || hasValues(known.subscripts, point)))
      return known.root;
    const description = this.#findDescription(variable, point);
    this.#descriptions.set(variable, description);
    return description.root;
  }

  #findDescription(variable: Variable, point: Valuation): Description {
    const { names, region } = this;
    const { definition } = variable;
    const origin = region.domains.symbols.originOf(variable);
    const subscripts: [Polynomial, bigint][] = [];
    if (origin?.kind === "value") {
      const original = variable.original === undefined ? variable : region.terms.get(variable.original);
      return { root: names.parameter(origin.value) ?? names.rootOf(original), subscripts };
    }
    if (origin?.kind !== "content" || definition.kind !== "apply") return { root: undefined, subscripts };
    const subscript = (index: Polynomial): string => {
      if (index.degree === 0) return `${index.constantTerm}`;
      const value = point.of(index);
      subscripts.push([index, value]);
      return `${value}`;
    };
    const [base, offset] = definition.operands as [Polynomial, Polynomial];
    const path = names.path(base, offset, elementOf(origin.value.type), subscript);
    return {
      root: path && { text: printPath(path, subscript)!, type: path.type, isObject: false },
      subscripts,
    };
  }

  /** @param point Undefined if it doesn't tell which value is needed. */
  #assumption(leaf: Leaf, point: Valuation | undefined): Assumption {
    const { variable, source, origin } = leaf;
    const isInteger =
      origin.kind !== "branch" && origin.value.type.kind === "int" && origin.value.type.bits > 1;
    const value = isInteger ? point?.value(variable.name) : undefined;
    const known = this.#assumed.get(leaf);
    if (known !== undefined && known.value === value && origin.kind !== "content") return known.assumption;
    const subject = origin.kind === "branch" ? origin.block.instructions.at(-1)! : origin.value;
    let text = "the branch on this value can go the way that is needed";
    if (value !== undefined) {
      const root = origin.kind === "content" ? this.#describe(variable, point!) : this.names.rootOf(source);
      const callee = root === undefined ? calleeOf(subject) : undefined;
      const name = root?.text ?? (callee === undefined ? "this value" : `the result of ${callee}`);
      text = `${name} can be ${numberOf(variable, root?.type, point!)}`;
    }
    const assumption = assumptionAt(
      subject.kind === "instruction" ? this.places.at(subject) : this.places.start,
      text,
    );
    this.#assumed.set(leaf, { assumption, value });
    return assumption;
  }
}

function assumptionAt({ file, line, column }: Position, text: string): Assumption {
  return file === undefined ? { line, column, text } : { file, line, column, text };
}

function withParametersFirst(inputs: readonly Leaf[]): Leaf[] {
  const parameters: Leaf[] = [];
  const others: Leaf[] = [];
  for (const leaf of inputs) (leaf.parameter === undefined ? others : parameters).push(leaf);
  return parameters.sort((a, b) => a.parameter! - b.parameter!).concat(others);
}

function isTied(pointer: Variable, ties: Relevance["ties"]): boolean {
  return ties.some((tie) => tie.includes(pointer));
}

function hasValues(subscripts: Description["subscripts"], point: Valuation): boolean {
  return subscripts.every(([index, value]) => point.of(index) === value);
}

function addOnce(assumes: Assumption[], assumption: Assumption): void {
  for (const { line, text } of assumes) if (line === assumption.line && text === assumption.text) return;
  assumes.push(assumption);
}

/** False if some of its bytes already hold something else. */
function addContent(memory: Content[], content: Content): boolean {
  for (const other of memory) {
    if (other.base !== content.base) continue;
    if (other.offset === content.offset)
      return other.bytes === content.bytes && other.value === content.value;
    const gap = BigInt(other.offset) - BigInt(content.offset);
    if (gap < content.bytes && -gap < other.bytes) return false;
  }
  memory.push(content);
  return true;
}

/** A variable's value, as its declared type reads it. */
function numberOf({ name, range }: Variable, type: DebugType | undefined, point: Valuation): string {
  const value = point.value(name);
  if (type?.kind !== "integer" || type.boolean || range.max === undefined) return `${value}`;
  return `${(type.signed ? BigInt.asIntN : BigInt.asUintN)((range.max - range.min!).toString(2).length, value)}`;
}
