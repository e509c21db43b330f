import { once } from "@x/base";
import type { AliasTag, AliasType, LoopMetadata, Type, WrappedRange } from "@x/ir";
import type { DebugInfo } from "./debug-info";
import { integerItem, type MetadataNode, type MetadataReader, type MetadataValue, perNode } from "./metadata";

/** Interprets the metadata that says how an instruction behaves. Forms that we don't know say nothing. */
export class Annotations {
  constructor(
    private readonly metadata: MetadataReader,
    private readonly debug: DebugInfo,
  ) {}

  /** `!{base, access, i64 offset, i64 immutable}`, or the older form that is just a scalar type. */
  readonly aliasTag = perNode((node): AliasTag | undefined => {
    const [first, second, offsetItem, immutable] = node.items;
    if (typeof first === "string") {
      const scalar = this.aliasType(node);
      return scalar && { base: scalar, access: scalar, offset: 0n, immutable: false };
    }
    const [base, access] = [first, second].map((item) => {
      const type = this.metadata.node(item);
      return type && this.aliasType(type);
    });
    const offset = integerItem(offsetItem);
    if (!base || !access || offset === undefined) return undefined;
    return { base, access, offset, immutable: integerItem(immutable) === 1n };
  });

  /** `!{!"name", member, i64 offset, …}`. */
  private readonly aliasType = perNode((node): AliasType | undefined => {
    const [name] = node.items;
    if (typeof name !== "string") return undefined;
    const members: { type: AliasType; offset: bigint }[] = [];
    for (let k = 1; k < node.items.length; k += 2) {
      const member = this.metadata.node(node.items[k]);
      const type = member && this.metadata.source.nested(node.offset, () => this.aliasType(member));
      if (!type) return undefined;
      members.push({ type, offset: integerItem(node.items[k + 1]) ?? 0n });
    }
    return { name, members };
  });

  /** The alias type with this name, if there is exactly one. */
  aliasTypeNamed(name: string): AliasType | undefined {
    const node = this.namedTuples().get(name);
    return node ? this.aliasType(node) : undefined;
  }

  /** The tuples that start with a string, by that string. Null where several share it. */
  private readonly namedTuples = once(() => {
    const { offsets, source } = this.metadata;
    const named = new Map<MetadataValue, MetadataNode | null>();
    offsets.forEach((offset, id) => {
      const node = source.text.startsWith(' !{!"', offset) ? this.metadata.node(id) : undefined;
      if (node) named.set(node.items[0], named.has(node.items[0]) ? null : node);
    });
    return named;
  });

  /** `distinct !{self, start, end, !{!"llvm.loop.mustprogress"}, …}`. */
  readonly loop = perNode((node): LoopMetadata => {
    const parts = node.items.slice(1).map((item) => this.metadata.node(item));
    const [start, end] = parts
      .filter((part) => part?.tag === "DILocation")
      .map((part) => this.debug.position(part));
    return { start, end, mustProgress: parts.some((part) => part?.items[0] === "llvm.loop.mustprogress") };
  });

  /** `!{i8 low, i8 high, …}`. */
  ranges(node: MetadataNode, type: Type): WrappedRange[] | undefined {
    if (type.kind !== "int" || node.items.length === 0) return undefined;
    const ranges: WrappedRange[] = [];
    for (let k = 0; k < node.items.length; k += 2) {
      const low = integerItem(node.items[k]);
      const high = integerItem(node.items[k + 1]);
      if (low === undefined || high === undefined) return undefined;
      ranges.push({ low: BigInt.asIntN(type.bits, low), high: BigInt.asIntN(type.bits, high) });
    }
    return ranges;
  }
}
