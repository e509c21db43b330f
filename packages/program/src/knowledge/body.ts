import { entryOf } from "@x/base";
import type { BodyKnowledge, KnownCall, TableFactKind, ValueRange } from "@x/effects";
import type { Instruction, Value } from "@x/ir";
import type { BodyFacts } from "../facts";
import { argumentKey, globalKey } from "../keys";

const NO_FACTS: BodyFacts = {
  size: 0,
  known: [],
  overlaps: [],
  twins: [],
  harmless: [],
  owners: [],
  ranges: [],
  tables: [],
  indirectCalls: [],
};

/** Looks up the facts about the values of one prepared body. */
export class KnownBody implements BodyKnowledge {
  readonly calls: Map<Instruction, KnownCall> = new Map();
  /** The loads that stand for a callee's. */
  readonly speculative: Set<Instruction> = new Set();
  readonly #keys = new Map<Value, string>();
  readonly #instructions = new Map<string, Instruction>();
  /** For each pointer whose objects are known, the groups that it is in. */
  readonly #overlaps = new Map<string | undefined, Set<readonly string[]>>();
  readonly #owners: ReadonlyMap<string | undefined, readonly string[]>;
  readonly #ranges: ReadonlyMap<string | undefined, ValueRange>;
  readonly #tables: ReadonlyMap<string, "proved" | "contradicted">;

  constructor(readonly facts: BodyFacts = NO_FACTS) {
    for (const key of facts.known) this.#overlaps.set(key, new Set());
    for (const group of facts.overlaps)
      for (const key of group) entryOf(this.#overlaps, key, () => new Set()).add(group);
    this.#owners = new Map(facts.owners);
    this.#ranges = new Map(
      facts.ranges.map(([key, min, max]) => [key, { min: BigInt(min), max: BigInt(max) }]),
    );
    this.#tables = new Map(facts.tables.map(([key, kind, status]) => [`${key} ${kind}`, status]));
  }

  name(instruction: Instruction, key: string): void {
    this.#keys.set(instruction, key);
    this.#instructions.set(key, instruction);
  }

  hasOwners(key: string): boolean {
    return this.#owners.has(key);
  }

  callOf(call: Instruction): KnownCall | undefined {
    return this.calls.get(call);
  }

  areApart(a: Value, b: Value): boolean {
    const [first, second] = [this.#keyOf(a), this.#keyOf(b)];
    const [these, those] = [this.#overlaps.get(first), this.#overlaps.get(second)];
    if (these === undefined || those === undefined || first === second) return false;
    for (const group of these) if (those.has(group)) return false;
    return true;
  }

  areSame(a: Value, b: Value): boolean {
    const keys = [this.#keyOf(a), this.#keyOf(b)];
    return this.facts.twins.some((group) => keys.every((key) => group.includes(key!)));
  }

  isSpeculative(instruction: Instruction): boolean {
    return this.speculative.has(instruction);
  }

  ownersOf(pointer: Instruction): readonly Instruction[] | undefined {
    const owners = this.#owners.get(this.#keyOf(pointer))?.map((key) => this.#instructions.get(key));
    // What only followed an unwinding that can't happen is gone from the body.
    return owners?.includes(undefined)
      ? undefined
      : (owners as Instruction[] | undefined)?.filter(({ block }) => block.id >= 0);
  }

  rangeOf(value: Value): ValueRange | undefined {
    return this.#ranges.get(this.#keyOf(value));
  }

  tableFact(kind: TableFactKind, load: Instruction): "proved" | "contradicted" | undefined {
    return this.#tables.get(`${this.#keyOf(load)} ${kind}`);
  }

  #keyOf(value: Value): string | undefined {
    if (value.kind === "argument") return argumentKey(value.id);
    return value.kind === "global" ? globalKey(value.name) : this.#keys.get(value);
  }
}
