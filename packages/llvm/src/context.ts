import { DataLayout, type GlobalAlias, type GlobalVariable, type IrFunction } from "@x/ir";
import { Annotations } from "./annotations";
import { AttributeReader } from "./attributes";
import { DebugInfo } from "./debug-info";
import { FortranProgram } from "./flang/program";
import { IntrinsicChecker } from "./intrinsics";
import { MetadataReader } from "./metadata";
import type { ReadOptions } from "./options";
import type { Outline } from "./outline";
import type { Source } from "./source";
import { TypeReader } from "./types";

/** The readers that all parts of one module share. */
export class Context {
  readonly layout: DataLayout;
  readonly types: TypeReader;
  readonly attributes: AttributeReader;
  readonly metadata: MetadataReader;
  readonly debug: DebugInfo;
  readonly annotations: Annotations;
  /** Only for IR from flang. */
  readonly fortran: FortranProgram | undefined;
  readonly intrinsics = new IntrinsicChecker();

  constructor(
    readonly source: Source,
    outline: Outline,
    readonly symbol: (name: string) => GlobalVariable | GlobalAlias | IrFunction | undefined,
    options: ReadOptions,
  ) {
    this.layout = new DataLayout(outline.dataLayout, outline.triple);
    this.types = new TypeReader(this.layout, outline.types);
    this.attributes = new AttributeReader(this.types, outline.attributeGroups);
    this.metadata = new MetadataReader(source, outline.metadata);
    this.fortran = outline.sourceName === "FIRModule" ? new FortranProgram(source, options) : undefined;
    this.debug = new DebugInfo(this.metadata, this.fortran);
    this.annotations = new Annotations(this.metadata, this.debug);
  }
}
