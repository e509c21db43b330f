import type { Declared, FortranScope } from "@x/flang";
import type { Body, DebugVariable, Value } from "@x/ir";
import type { FortranProgram } from "./program";

/** One function of flang's, with the variables behind its pointers. */
export class Procedure {
  readonly scope: FortranScope | undefined;
  readonly #variables = new Map<Value, DebugVariable>();

  constructor(
    readonly program: FortranProgram,
    readonly body: Body,
  ) {
    this.scope = program.scopeOf(body.function.name, body.function.subprogram());
    // An `associate` name comes after the variable that it stands for.
    for (const { kind, value, variable } of body.blocks.flatMap(({ bindings }) => bindings))
      if (kind === "address" && !this.#variables.has(value)) this.#variables.set(value, variable);
  }

  /** The variable that debug information puts at an address. */
  variableAt(address: Value): DebugVariable | undefined {
    return address.kind === "global" ? address.variable() : this.#variables.get(address);
  }

  /** The declaration of the variable at an address. Undefined if there is none, or if its name has several. */
  declarationAt(address: Value): Declared | undefined {
    if (address.kind === "global") return this.program.variableOf(address);
    const variable = this.#variables.get(address);
    const meanings = variable ? this.program.meaningsOf(this.scope, variable.name) : [];
    const own =
      variable?.parameter === undefined ? meanings : meanings.filter(({ scope }) => scope === this.scope);
    return own.length === 1 ? own[0] : undefined;
  }

  /** Whether the variable at an address is known to be no target, and to share its storage with no other. */
  isExclusiveAt(address: Value): boolean {
    if (this.program.annex === undefined) return this.program.lacksTargets && address.kind === "argument";
    const variable = address.kind === "global" ? undefined : this.#variables.get(address);
    const meanings = variable
      ? this.program.meaningsOf(this.scope, variable.name)
      : [this.declarationAt(address)];
    return (
      meanings.length > 0 && meanings.every((each) => each !== undefined && this.program.isExclusive(each))
    );
  }
}
