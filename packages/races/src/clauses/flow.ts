import type { Instruction, Loop, Value } from "@x/ir";
import { type Construct, type Copy, chainOf, isWithin } from "../lower/constructs";
import type { Team } from "../model/team";
import type { Fault, Finding, Fix } from "../result";

/** Where a copy's first value goes: through phis, to the instructions that use it. */
export class CopyFlow {
  readonly marker: Instruction;
  /** The phis that may still hold the first value. */
  readonly phis = new Set<Instruction>();
  readonly #users: readonly Instruction[];

  constructor(
    readonly model: Team,
    readonly copy: Copy,
  ) {
    const { marker, users } = model.source.firstUses.get(copy)!;
    this.marker = marker;
    this.#users = users;
    for (const user of users) if (user.op === "phi") this.phis.add(user);
    for (const phi of this.phis)
      for (const user of this.usersOf(phi)) if (user.op === "phi") this.phis.add(user);
  }

  /** Whether it is in memory, so that no value can be followed. */
  get isInMemory(): boolean {
    const { program, prepared } = this.model.source;
    return this.#users.some(
      (user) =>
        user.op === "store" &&
        program.copies.some(
          ({ slot }) =>
            slot === this.copy.slot &&
            user.operands[0].kind === "instruction" &&
            prepared.original(user.operands[0]) === slot,
        ),
    );
  }

  usersOf(value: Instruction): readonly Instruction[] {
    return value === this.marker ? this.#users : this.model.facts.prepared.users(value);
  }

  /** The uses, other than phis, of a value that may be the first, each with that value. */
  uses(): { user: Instruction; value: Instruction }[] {
    return [this.marker, ...this.phis].flatMap((value) =>
      this.usersOf(value)
        .filter(({ op }) => op !== "phi")
        .map((user) => ({ user, value })),
    );
  }

  /** The outermost iteration in the copy's scope that holds an instruction. */
  iterationAt(instruction: Instruction): Construct | undefined {
    return chainOf(this.model.tree.constructOf(instruction)).findLast(
      ({ kind, parent }) => kind === "iteration" && isWithin(parent, this.copy.directive),
    );
  }

  /** The iteration construct of the loop that a phi heads, if it is shared out. */
  iterationHeadedBy({ block }: Instruction): Construct | undefined {
    const { model } = this;
    return model.constructs.find(
      (each) => each.kind === "iteration" && model.sharedLoops(each).some(({ header }) => header === block),
    );
  }

  loopOf({ block }: Instruction): Loop {
    return this.model.facts.prepared.loops.loopOf(block)!;
  }

  /** A store to shared memory that a value reaches, as its address or as what is stored. */
  storeReached(start: Instruction, passesJoins: boolean): Instruction | undefined {
    const { model } = this;
    const values = new Set<Value>([start]);
    for (const value of values as Set<Instruction>) {
      for (const user of this.usersOf(value)) {
        if (this.iterationAt(user) === undefined) continue;
        if (user.op === "store" && model.birthOf(user.operands[0]) === undefined) return user;
        const isChoice = user.op === "phi" || user.op === "select";
        if (passesJoins || !isChoice) values.add(user);
      }
    }
    return undefined;
  }
}

export function isSure(finding: Finding): boolean {
  return "isSure" in finding && finding.isSure;
}

export function clauseFinding(
  model: Team,
  copy: Copy,
  fault: Fault,
  isSure: boolean,
  at: Instruction | undefined,
  more: { readonly actual?: string; readonly fix?: Fix } = {},
): Finding {
  const own = at && model.tree.constructOf(at);
  const constructs = own !== undefined && isWithin(own, copy.directive) ? [own] : [copy.directive];
  return {
    kind: "clause",
    constructs,
    context: model.context,
    fault,
    isSure,
    copy,
    position: at?.position ?? copy.directive.position,
    ...more,
  };
}

/** A fix that names the copy's variable in a clause of its directive. */
export function withClause(
  { directive, name, isLogical }: Copy,
  clause: (Fix & { kind: "clause" })["clause"],
  more: { modifier?: string; keepsOthers?: boolean } = {},
): Fix {
  return { kind: "clause", directive: directive.directive, clause, variable: name, isLogical, ...more };
}
