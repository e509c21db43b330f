import type { DebugVariable, Scope, SourcePosition } from "../model/debug";
import type { Body } from "../model/values";
import { encloses } from "./scopes";

/** Knows which variables a function's source can name at a position. */
export class Visibility {
  private readonly byName = new Map<string, Set<DebugVariable>>();
  private readonly columns = new Map<DebugVariable, number>();

  private readonly isScopeWide: boolean;

  constructor(written: Body) {
    this.isScopeWide = written.function.module.language.rules.hasScopeWideNames;
    for (const block of written.blocks) {
      for (const { kind, variable, position } of block.bindings) {
        this.add(variable);
        if (kind === "address" && position?.line === variable.line)
          this.columns.set(variable, position.column);
      }
      for (const { operands } of block.instructions) {
        for (const operand of operands) {
          // Static locals hide outer variables too.
          const base = operand.kind === "expression" ? operand.operands[0] : operand;
          const variable =
            base?.kind === "global" && base.linkage !== "private" ? base.variable() : undefined;
          if (variable?.scope) this.add(variable);
        }
      }
    }
  }

  private add(variable: DebugVariable): void {
    this.byName.set(variable.name, (this.byName.get(variable.name) ?? new Set()).add(variable));
  }

  /** Whether the name means this variable just before `position`. Doubtful cases, as within a macro, say no. */
  isVisible(variable: DebugVariable, position: SourcePosition): boolean {
    const { scope } = variable;
    if (scope && !(encloses(scope, position.scope) && this.isDeclaredBefore(variable, position)))
      return false;
    const isNearer = (other: Scope) => encloses(other, position.scope) && (!scope || encloses(scope, other));
    for (const other of this.byName.get(variable.name) ?? []) {
      if (
        other !== variable &&
        other.scope &&
        isNearer(other.scope) &&
        (this.isScopeWide || other.line <= position.line)
      )
        return false;
    }
    return true;
  }

  private isDeclaredBefore(variable: DebugVariable, { line, column }: SourcePosition): boolean {
    if (this.isScopeWide || variable.parameter !== undefined || variable.line < line) return true;
    return variable.line === line && (this.columns.get(variable) ?? column) < column;
  }
}
