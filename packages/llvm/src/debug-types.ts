import type { DebugMember, DebugType, DebugVariable } from "@x/ir";
import { arrayType, descriptorType } from "./flang/types";
import { limits } from "./limits";
import {
  hasFlag,
  integerItem,
  type MetadataNode,
  type MetadataReader,
  type MetadataValue,
  numberField,
  perNode,
  textField,
} from "./metadata";

const voidType: DebugType = { kind: "other", name: "void", bytes: undefined };
const transparentTag = /^DW_TAG_(typedef|template_alias|(const|volatile|restrict|atomic|immutable)_type)$/;

/** clang leaves out the flag where the access is the default for a `class` or a `struct`. */
function accessOf(member: MetadataNode, owner: MetadataNode): DebugMember["access"] {
  if (hasFlag(member, "DIFlagPublic")) return "public";
  if (hasFlag(member, "DIFlagProtected")) return "protected";
  return hasFlag(member, "DIFlagPrivate") || textField(owner, "tag") === "DW_TAG_class_type"
    ? "private"
    : "public";
}

/** Interprets the debug metadata of source types. Pointees and members are read on demand. */
export class DebugTypes {
  constructor(
    private readonly metadata: MetadataReader,
    private readonly variable: (node: MetadataNode) => DebugVariable,
    private readonly isFortran: boolean,
  ) {}

  read(value: MetadataValue): DebugType {
    const node = this.metadata.node(value);
    return node ? this.metadata.source.nested(node.offset, () => this.ofNode(node)) : voidType;
  }

  private readonly ofNode = perNode((outermost): DebugType => {
    let node: MetadataNode | undefined = outermost;
    let alias: string | undefined;
    for (let depth = 0; node && transparentTag.test(textField(node, "tag") ?? ""); depth++) {
      alias ??= textField(node, "name");
      node = depth < limits.nesting ? this.metadata.child(node, "baseType") : undefined;
    }
    return node ? this.describe(node, alias ?? textField(node, "name") ?? "") : voidType;
  });

  private describe(node: MetadataNode, name: string): DebugType {
    const bits = numberField(node, "size");
    const bytes = bits === undefined ? undefined : Math.ceil(bits / 8);
    const base = () => this.read(node.fields.get("baseType"));
    const tag = textField(node, "tag");
    if (node.tag === "DIBasicType") {
      const encoding = textField(node, "encoding") ?? "";
      if (encoding === "DW_ATE_float") return { kind: "float", name, bytes };
      if (!/signed(_char)?$|boolean|UTF/.test(encoding)) return { kind: "other", name, bytes };
      return {
        kind: "integer",
        name,
        bytes,
        signed: encoding.includes("_signed"),
        boolean: encoding.endsWith("boolean"),
      };
    }
    switch (tag) {
      case "DW_TAG_pointer_type":
      case "DW_TAG_reference_type":
      case "DW_TAG_rvalue_reference_type":
        return {
          kind: "pointer",
          name,
          bytes,
          reference: this.isFortran || tag !== "DW_TAG_pointer_type",
          get pointee() {
            return base();
          },
        };
      case "DW_TAG_enumeration_type": {
        const underlying = base();
        return {
          kind: "integer",
          name,
          bytes,
          signed: underlying.kind !== "integer" || underlying.signed,
          boolean: false,
          enumerated: true,
        };
      }
      case "DW_TAG_array_type":
        return this.isFortran ? this.fortranArray(node, base()) : this.array(node, name, base());
      case "DW_TAG_structure_type":
      case "DW_TAG_class_type":
      case "DW_TAG_union_type": {
        const members = () => this.members(node);
        return {
          kind: "struct",
          name,
          bytes,
          union: tag === "DW_TAG_union_type",
          get members() {
            return members();
          },
        };
      }
      default:
        return { kind: "other", name, bytes };
    }
  }

  private elements(node: MetadataNode): MetadataNode[] {
    return (this.metadata.child(node, "elements")?.items ?? []).flatMap(
      (item) => this.metadata.node(item) ?? [],
    );
  }

  private array(node: MetadataNode, name: string, innermost: DebugType): DebugType {
    return this.elements(node).reduceRight((element, subrange, dimension): DebugType => {
      const holder = this.metadata.child(subrange, "count");
      const length = holder?.tag.endsWith("Variable")
        ? this.variable(holder)
        : numberField(subrange, "count");
      const bytes =
        typeof length === "number" && element.bytes !== undefined ? length * element.bytes : undefined;
      return { kind: "array", name: dimension === 0 ? name : "", bytes, element, length };
    }, innermost);
  }

  private fortranArray(node: MetadataNode, element: DebugType): DebugType {
    const subranges = this.elements(node);
    if (subranges.some(({ tag }) => tag !== "DISubrange"))
      return { kind: "other", name: "", bytes: undefined };
    const array = arrayType(
      element,
      subranges.map((subrange) => ({
        length: numberField(subrange, "count"),
        lower: subrange.fields.has("lowerBound") ? integerItem(subrange.fields.get("lowerBound")) : 1n,
      })),
    );
    if (!node.fields.has("dataLocation")) return array;
    const isDeferred = node.fields.has("allocated") || node.fields.has("associated");
    return descriptorType(array, subranges.length, isDeferred ? "deferred" : "assumed");
  }

  private readonly members = perNode((node): DebugMember[] =>
    this.elements(node).flatMap((member) => {
      const tag = textField(member, "tag");
      const isBase = tag === "DW_TAG_inheritance";
      const isStored = !hasFlag(member, "DIFlagStaticMember") && !hasFlag(member, "DIFlagVirtual");
      if ((!isBase && tag !== "DW_TAG_member") || !isStored) return [];
      const type = this.read(member.fields.get("baseType"));
      return {
        name: textField(member, "name") ?? "",
        isBase,
        access: accessOf(member, node),
        isBitField: hasFlag(member, "DIFlagBitField"),
        offsetBits: numberField(member, "offset") ?? 0,
        sizeBits: numberField(member, "size") ?? (type.bytes ?? 0) * 8,
        type,
      };
    }),
  );
}
