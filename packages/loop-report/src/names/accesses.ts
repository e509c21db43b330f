import { entryOf, Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { type Block, calledFunction, isCall, type Local, outermostPosition, type Value } from "@x/ir";
import type { AccessPath, Holder } from "@x/loop-analysis";
import { type Element, elementAt, elementOf, holderOfGlobal, holderOfLocal } from "@x/loop-analysis/internal";
import type { Names } from "./names";
import { arrayOf, type Path, printPath } from "./path";

/** A text with a cast to a pointer, a gap or a division, or one that is too long to read. */
const POOR = /\*\)|…| \/ |.{80}/;

/**
 * Names the accesses of a loop for a reader. It starts from their addresses in the model, in which different accesses
 * are easy to compare. Where that reads poorly, it follows the instructions that compute the address.
 */
export class AccessNames {
  readonly #texts = new Map<IrAccess, string | undefined>();
  readonly #arrays = new Map<IrAccess, string>();
  readonly #paths = new Map<IrAccess, Path | undefined>();
  #copies: ReadonlyMap<Value | undefined, Local> | undefined;

  constructor(readonly names: Names) {}

  /** Such as `a[i - 1]`. */
  text(access: IrAccess): string | undefined {
    if (!this.#texts.has(access))
      this.#texts.set(
        access,
        this.#best(access, (path) => path),
      );
    return this.#texts.get(access);
  }

  /** Its text, or else words for it. */
  element(access: IrAccess): string {
    return this.text(access) ?? `an element of ${this.array(access)}`;
  }

  /** Such as `a`. */
  array(access: IrAccess): string {
    return entryOf(this.#arrays, access, () => this.#findArray(access));
  }

  #findArray(access: IrAccess): string {
    const { instruction, origin } = access;
    if (origin === undefined) return `what ${calleeOf(instruction) ?? "the call"} reads`;
    const name = this.#best(access, arrayOf) ?? this.names.region.facts.prepared.localOf(origin)?.name;
    const callee = calleeOf(origin);
    if (name !== undefined || callee !== undefined) return name ?? `the result of ${callee}`;
    return `the memory accessed on line ${(instruction.position && outermostPosition(instruction.position).line) || instruction.irLine}`;
  }

  #best(access: IrAccess, shorten: (path: Path) => Path): string | undefined {
    const { names } = this;
    if (!this.#paths.has(access))
      this.#paths.set(
        access,
        names.path(access.base, names.values.asWritten(access.offset), elementAt(access)),
      );
    const path = this.#paths.get(access);
    const text = path && this.#print(shorten(path));
    const { effect, instruction } = access;
    if (!names.values.hasDebugInfo || effect?.offset !== 0n || (text !== undefined && !POOR.test(text)))
      return text;
    const spelled = this.#follow(effect.pointer, instruction.block, elementAt(access));
    const other = spelled && this.#print(shorten(names.named(spelled, this.#subscript)!));
    return text === undefined || (other !== undefined && !POOR.test(other)) ? other : text;
  }

  readonly #subscript = (index: Polynomial): string => this.names.print(index) ?? "…";

  #print(path: Path): string {
    return printPath(path, this.#subscript)!;
  }

  /** The way to an address from the nearest variable, member or element that it is computed from. */
  #follow(pointer: Value, at: Block, element: Element): AccessPath | undefined {
    const { values } = this.names.region.domains;
    let offset = Polynomial.of(0n);
    let value = pointer;
    while (
      "op" in value &&
      (value.op === "getelementptr" || value.op === "bitcast") &&
      !this.#localOf(value)
    ) {
      const { operands } = value;
      (value.op === "getelementptr" ? value.steps : []).forEach((step, k) => {
        offset = offset.plus(
          step.kind === "field" ? step.offset : values.anyValue(operands[k + 1]!, at).times(step.stride),
        );
      });
      value = operands[0];
    }
    const root = this.#rootOf(value, at);
    return root && this.names.values.pathFrom(root, this.names.values.asWritten(offset), element);
  }

  #rootOf(value: Value, at: Block): Holder | undefined {
    if (value.kind === "global") return holderOfGlobal(value, this.names.region.facts.prepared, undefined);
    const local = this.#localOf(value);
    if (local !== undefined) return holderOfLocal(local);
    const isLoad = value.kind === "instruction" && value.op === "load";
    const path = isLoad ? this.#follow(value.operands[0], at, elementOf(value.type)) : undefined;
    return path && { kind: "element", path, type: path.type, isObject: false };
  }

  #localOf(value: Value): Local | undefined {
    const { facts, irLoop } = this.names.region;
    const isOwn = (local: Local | undefined): boolean => local?.artificial === false && !local.inlined;
    const first = facts.prepared.localOf(value);
    if (first === undefined || isOwn(first)) return first;
    // The variable of a range-based `for` is a copy of an iterator that the compiler has made up.
    this.#copies ??= new Map(
      facts.prepared
        .scalarsOf(irLoop!)
        .filter(({ local, declaredInside }) => declaredInside && isOwn(local))
        .flatMap((use) => use.accesses("write").map((write) => [write.value, use.local] as const)),
    );
    return this.#copies.get(value);
  }
}

/** The name in the source of the function that a value is the result of. */
export function calleeOf(value: Value): string | undefined {
  const callee = isCall(value) ? calledFunction(value) : undefined;
  return callee?.subprogram()?.name ?? callee?.name;
}
