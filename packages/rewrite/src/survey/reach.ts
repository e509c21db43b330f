// Who else can reach a variable: the functions that a loop runs, and the pointers that lead to it. A clause redirects
// only the uses by name in the loop's own text.

import type { IrAccess } from "@x/dependence/ir";
import { type GlobalVariable, type Instruction, type IrFunction, intrinsicName } from "@x/ir";
import type { Holder, LoopContext, MemoryStorage } from "@x/loop-analysis";
import { elementAt } from "@x/loop-analysis/internal";
import type { NameUses } from "./by-name";
import { type CodeWriter, type VariableUse, variableIn } from "./code";
import type { ProgramView } from "./program";

/** Whether it is a load or a store of this file's text, and not one that stands for what an accessor returns. */
export function isInSource(instruction: Instruction, { model }: LoopContext): boolean {
  const { op } = model.region.facts.prepared.original(instruction) ?? {};
  return op === "load" || op === "store";
}

/** The ways to the storage that one loop uses. */
export class Reach {
  /** @param callees The functions of this file that the loop may run. */
  constructor(
    private readonly writer: CodeWriter,
    readonly nameUses: NameUses,
    private readonly program: ProgramView,
    private readonly callees: readonly IrFunction[],
  ) {}

  /** The variable that is or points to some storage, if the loop reaches it only by that name, and uses no other part of it. */
  variableOf(storage: MemoryStorage): VariableUse | undefined {
    if (this.writer.language === "fortran") return this.#fortranVariableOf(storage);
    const { accesses, section } = storage;
    const isAlone = this.#othersBeside(accesses).length === 0;
    return isAlone && this.#isOnlyNamed(section.root, accesses) ? variableIn(section.root) : undefined;
  }

  /** Whether a function that makes some of the accesses may reach the storage as a global, and not only as an argument. */
  isNamedByCallee({ accesses, section: { root } }: MemoryStorage): boolean {
    return (
      root.kind !== "global" ||
      this.#isMentionedByCallee(root.global) ||
      accesses.some(({ instruction }) => this.#mayName(instruction, root.global))
    );
  }

  /** The loop's other accesses to the same base. */
  #othersBeside(accesses: readonly IrAccess[]): IrAccess[] {
    return this.writer.context.model.nest.accesses.filter(
      (other) => other.base.equals(accesses[0]!.base) && !accesses.includes(other),
    );
  }

  /** Whether something else leads to a Fortran variable is for its attributes to say. */
  #fortranVariableOf({ accesses, section }: MemoryStorage): VariableUse | undefined {
    const { writer } = this;
    const { inBody } = writer.context;
    const identifier = writer.leadingName(section.path) ?? variableIn(section.root)?.identifier;
    // The members of a common block have one base.
    const isInOther = (access: IrAccess) => {
      const path = inBody.path(access.base, inBody.asWritten(access.offset), elementAt(access));
      return ![undefined, identifier].includes(writer.leadingName(path));
    };
    return identifier && this.#othersBeside(accesses).every(isInOther) ? { identifier } : undefined;
  }

  #isOnlyNamed(root: Holder, accesses: readonly IrAccess[]): boolean {
    const { nameUses } = this;
    const { loop } = this.writer.context;
    if (root.kind === "local")
      return (
        root.local.whole === undefined &&
        root.local.variable !== undefined &&
        nameUses.isOnlyNamed(root.local.variable, loop, accesses)
      );
    if (root.kind !== "global") return false;
    const { global } = root;
    const isOwn = accesses.every(
      ({ instruction }) => instruction.op === "load" || instruction.op === "store",
    );
    // A function of another file can name any global that isn't `static`.
    return (
      !this.#isMentionedByCallee(global) &&
      (isOwn || global.linkage === "internal") &&
      nameUses.isOnlyNamed(global, loop, accesses)
    );
  }

  /** By a function of this file that the loop may run, or by another global's initialiser. */
  #isMentionedByCallee(global: GlobalVariable): boolean {
    const { module } = this.writer.context.model.region.facts.prepared.body.function;
    return [...module.mayMention(global)].some(
      (other) => other.kind !== "function" || this.callees.includes(other),
    );
  }

  /** Whether an access may be that of another file's function which names a global. */
  #mayName(access: Instruction, { name }: GlobalVariable): boolean {
    if (isInSource(access, this.writer.context) || intrinsicName(access) !== undefined) return false;
    return this.program.callOf(access)?.globals?.includes(name) ?? true;
  }
}
