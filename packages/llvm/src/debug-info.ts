import { entryOf } from "@x/base";
import { originOf } from "@x/flang";
import type { DebugVariable, Scope, SourceFile, SourcePosition, Subprogram } from "@x/ir";
import { FORTRAN } from "@x/ir";
import { DebugTypes } from "./debug-types";
import type { FortranProgram } from "./flang/program";
import { limits } from "./limits";
import {
  hasFlag,
  type MetadataNode,
  type MetadataReader,
  type MetadataValue,
  numberField,
  perNode,
  textField,
} from "./metadata";

const unknownFile: SourceFile = { name: "", directory: "" };
const plainLocation = / !DILocation\(line: (\d+), column: (\d+), scope: !(\d+)\)/y;

/** Interprets debug metadata: files, scopes, positions and variables. */
export class DebugInfo {
  private readonly types: DebugTypes;
  private readonly scopes = new Map<MetadataNode, Scope>();
  private readonly positions = new Map<MetadataValue, SourcePosition>();

  private readonly originFiles = new Map<string, SourceFile>();

  constructor(
    private readonly metadata: MetadataReader,
    private readonly fortran: FortranProgram | undefined,
  ) {
    this.types = new DebugTypes(metadata, (node) => this.variable(node), fortran !== undefined);
  }

  private readonly file = perNode(
    (node): SourceFile => ({
      name: textField(node, "filename") ?? "",
      directory: textField(node, "directory") ?? "",
    }),
  );

  private fileOf(node: MetadataNode): SourceFile {
    const file = this.metadata.child(node, "file");
    return file ? this.file(file) : unknownFile;
  }

  /** flang reads one text with the included files in it. The annex says where each line came from. */
  private place(file: SourceFile, line: number): { file: SourceFile; line: number } {
    const origins = this.fortran?.annex?.origins;
    if (origins === undefined) return { file, line };
    const { file: name, line: own } = originOf(origins, line);
    return { file: entryOf(this.originFiles, name, () => ({ name, directory: "" })), line: own };
  }

  readonly subprogram = perNode((node): Subprogram => {
    const written = textField(node, "name") ?? "";
    // flang calls a main program that has no name `_QQmain`.
    const name = this.fortran ? written.replace(/^_QQ/, "").toLowerCase() : written;
    const qualify = () => this.qualify(node, name);
    return {
      name,
      get qualifiedName() {
        return qualify();
      },
      linkageName: textField(node, "linkageName"),
      ...(this.fortran && { language: FORTRAN }),
      ...this.place(this.fileOf(node), numberField(node, "line") ?? 0),
      artificial: hasFlag(node, "DIFlagArtificial"),
    };
  });

  private qualify(node: MetadataNode, name: string): string {
    const names = [name];
    let outer = this.metadata.child(node, "scope");
    for (let depth = 0; outer && depth < limits.nesting; depth++) {
      const outerName = this.fortran ? textField(outer, "name")?.toLowerCase() : textField(outer, "name");
      if (outerName) names.unshift(outerName);
      outer = this.metadata.child(outer, "scope");
    }
    return names.join("::");
  }

  /** Chains of scopes are as long as a chain of `else if`, so they are followed without recursion. */
  private scope(innermost: MetadataNode | undefined): Scope | undefined {
    const known = innermost && this.scopes.get(innermost);
    if (known) return known;
    const chain = new Set<MetadataNode>();
    let node = innermost;
    while (node?.tag.startsWith("DILexicalBlock") && !this.scopes.has(node) && !chain.has(node)) {
      chain.add(node);
      node = this.metadata.child(node, "scope");
    }
    let scope = node && this.scopes.get(node);
    if (!scope) {
      if (node?.tag !== "DISubprogram") return undefined;
      const subprogram = this.subprogram(node);
      scope = { parent: undefined, subprogram, file: subprogram.file, line: subprogram.line, column: 0 };
      this.scopes.set(node, scope);
    }
    for (const block of [...chain].reverse()) {
      const parent: Scope = scope;
      const line = numberField(block, "line") ?? parent.line;
      const column = numberField(block, "column") ?? 0;
      scope = { parent, subprogram: parent.subprogram, file: this.fileOf(block), line, column };
      this.scopes.set(block, scope);
    }
    return scope;
  }

  position(value: MetadataValue): SourcePosition | undefined {
    let position = this.positions.get(value);
    if (position) return position;
    const isPlain = typeof value === "number" && !this.fortran;
    position = (isPlain ? this.plainPosition(value) : undefined) ?? this.generalPosition(value);
    if (position) this.positions.set(value, position);
    return position;
  }

  /** Most metadata is locations of one form, which are read without making a node. */
  private plainPosition(id: number): SourcePosition | undefined {
    const { offsets, source } = this.metadata;
    plainLocation.lastIndex = offsets[id]!;
    const match = plainLocation.exec(source.text);
    if (!match || offsets[Number(match[3])] === undefined) return undefined;
    const scope = this.scope(this.metadata.node(Number(match[3])));
    return (
      scope && {
        file: scope.file,
        line: Number(match[1]),
        column: Number(match[2]),
        scope,
        inlinedAt: undefined,
      }
    );
  }

  private generalPosition(value: MetadataValue): SourcePosition | undefined {
    const node = this.metadata.node(value);
    const scope = node && this.scope(this.metadata.child(node, "scope"));
    if (!scope) return undefined;
    return {
      ...this.place(scope.file, numberField(node, "line") ?? 0),
      column: numberField(node, "column") ?? 0,
      scope,
      inlinedAt: this.metadata.source.nested(node.offset, () => this.position(node.fields.get("inlinedAt"))),
    };
  }

  readonly variable = perNode((node): DebugVariable => {
    const readType = () => this.types.read(node.fields.get("type"));
    return {
      name: textField(node, "name") ?? "",
      scope: this.scope(this.metadata.child(node, "scope")),
      line: this.place(unknownFile, numberField(node, "line") ?? 0).line,
      parameter: numberField(node, "arg"),
      artificial: hasFlag(node, "DIFlagArtificial"),
      get type() {
        return readType();
      },
    };
  });
}
