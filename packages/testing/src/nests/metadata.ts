import type { ArithmeticType } from "../c-types";
import type { Position } from "./print-c";
import type { Variable } from "./syntax";

/** The numbered metadata of one module: debug information and type tags, as clang lays them out. */
export class Metadata {
  readonly #ids = new Map<string, string>();
  readonly #nodes: string[] = [];
  readonly file: string;
  readonly unit: string;

  constructor(fileName: string) {
    this.file = this.node(`!DIFile(filename: "${fileName}", directory: "")`);
    this.unit = this.distinct(
      () => `!DICompileUnit(language: DW_LANG_C11, file: ${this.file}, emissionKind: FullDebug)`,
    );
  }

  node(text: string): string {
    let id = this.#ids.get(text);
    if (!id) {
      id = `!${this.#nodes.push(text) - 1}`;
      this.#ids.set(text, id);
    }
    return id;
  }

  distinct(text: (self: string) => string): string {
    const index = this.#nodes.push("") - 1;
    this.#nodes[index] = `distinct ${text(`!${index}`)}`;
    return `!${index}`;
  }

  location({ line, column }: Position, scope: string): string {
    return this.node(`!DILocation(line: ${line}, column: ${column}, scope: ${scope})`);
  }

  /** Signed and unsigned types share a tag, and every character type has the one that aliases all. */
  tag(type: ArithmeticType | "pointer" | "any"): string {
    const character = this.node(`!{!"omnipotent char", ${this.node('!{!"Simple C/C++ TBAA"}')}, i64 0}`);
    const isCharacter = type === "any" || (type !== "pointer" && type.bits === 8);
    const name = typeof type === "string" ? "any pointer" : type.name.replace("unsigned ", "");
    const node = isCharacter ? character : this.node(`!{!"${name}", ${character}, i64 0}`);
    return this.node(`!{${node}, ${node}, i64 0}`);
  }

  type(variable: Variable): string {
    const { name, bits, kind, signed } = variable.type;
    const encoding = kind === "float" ? "float" : `${signed ? "" : "un"}signed${bits === 8 ? "_char" : ""}`;
    let type = this.node(`!DIBasicType(name: "${name}", size: ${bits}, encoding: DW_ATE_${encoding})`);
    if (variable.kind === "scalar") return type;
    if (variable.extents.length > 0) {
      const size = variable.extents.reduce((product, extent) => product * extent, bits);
      const ranges = variable.extents.map((extent) => this.node(`!DISubrange(count: ${extent})`));
      const elements = this.node(`!{${ranges.join(", ")}}`);
      type = this.node(
        `!DICompositeType(tag: DW_TAG_array_type, baseType: ${type}, size: ${size}, elements: ${elements})`,
      );
    }
    if (variable.storage === "global" || variable.storage === "local") return type;
    type = this.node(`!DIDerivedType(tag: DW_TAG_pointer_type, baseType: ${type}, size: 64)`);
    return variable.storage === "pointer"
      ? type
      : this.node(`!DIDerivedType(tag: DW_TAG_restrict_type, baseType: ${type})`);
  }

  print(): string {
    const version = this.node('!{i32 2, !"Debug Info Version", i32 3}');
    const nodes = this.#nodes.map((text, index) => `!${index} = ${text}\n`);
    return `!llvm.dbg.cu = !{${this.unit}}\n!llvm.module.flags = !{${version}}\n${nodes.join("")}`;
  }
}
