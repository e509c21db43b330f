// flang's IR hides what Fortran guarantees behind descriptors, counted-down loops and library calls. These passes bring it to
// the form in which the analyses get C, so that they need know nothing of flang.
import { type Body, Flag, type Instruction, intConstant, numberBody, type Value } from "@x/ir";
import { describeCalls, describeDummies, describeHostVariables } from "./arguments";
import { DATA_TAG, DESCRIPTOR_TAG, Descriptors } from "./descriptors";
import { amend, Editor } from "./editor";
import { rewriteLoops } from "./loops";
import { locationOf, rankOf, rootOf } from "./pointers";
import { Procedure } from "./procedure";
import type { FortranProgram } from "./program";
import { expandRuntimeCalls, keepInMemory } from "./runtime";
import { Subscripts } from "./subscripts";

/** Rewrites a body that has just been read. It then stands for what the source means, and is no longer fit to be run. */
export function raise(body: Body, program: FortranProgram): Body {
  const editor = new Editor(body);
  const procedure = new Procedure(program, body);
  const descriptors = new Descriptors(editor, procedure);
  describeDummies(descriptors);
  foldUnitDivisors(editor);
  expandRuntimeCalls(descriptors);
  descriptors.forward();
  describeHostVariables(descriptors);
  new Subscripts(descriptors).rewrite();
  describeCalls(editor, procedure);
  rewriteLoops(editor, procedure);
  describeStorage(descriptors);
  editor.commit();
  numberBody(body);
  return body;
}

/** flang divides the count of each loop and each section by its step, even if that is 1 or −1. */
function foldUnitDivisors(editor: Editor): void {
  for (const each of editor.instructions()) {
    const [dividend, divisor] = each.op === "sdiv" ? each.operands : [];
    if (divisor?.kind !== "int" || divisor.value * divisor.value !== 1n) continue;
    const zero = intConstant(divisor.type, 0);
    editor.replace(
      each,
      divisor.value === 1n ? dividend! : editor.before(each).exact("sub", zero, dividend!),
    );
  }
  editor.commit();
}

/** Names the compiler's slots, says which variables no pointer can reach, and replaces flang's type tags. */
function describeStorage(descriptors: Descriptors): void {
  const { editor, procedure } = descriptors;
  const bound = editor.body.blocks.flatMap(({ bindings }) => bindings.map(({ value }) => value));
  const described = new Set(bound.map(rootOf));
  const isInDescriptor = (pointer: Value): boolean =>
    descriptors.rankAt(locationOf(pointer).root) !== undefined ||
    ("op" in pointer &&
      pointer.op === "getelementptr" &&
      (pointer.steps.some((step) => step.kind === "field" && rankOf(step.struct) !== undefined) ||
        (descriptors.rankAt(pointer.operands[0]) !== undefined && locationOf(pointer).root !== pointer)));
  for (const each of editor.instructions()) {
    if (each.op === "alloca") {
      if (!described.has(each)) amend(each, { name: `temporary.${each.name}` });
      else if (procedure.variableAt(each))
        amend(each, { association: procedure.isExclusiveAt(each) ? "exclusive" : "target" });
      // Equivalent variables share one slot. Promoted, it would pass for a temporary that needs no clause.
      else if (!bound.includes(each)) keepInMemory(each, editor);
    } else if (each.op === "load" || each.op === "store") {
      const { kind } = each.op === "load" ? each.type : each.operands[1].type;
      const isData = (kind === "int" || kind === "float") && !isInDescriptor(each.operands[0]);
      if (each.op === "load" && each.pointee?.kind === "owned" && isKept(each, editor))
        amend(each, { pointee: { ...each.pointee, isKept: true } });
      if (each.tag !== DESCRIPTOR_TAG) amend(each, { tag: isData ? DATA_TAG : undefined });
    } else if (each.op === "trunc" && isBound(each.operands[0], descriptors)) {
      // `size` and its relatives may only be asked for in a kind that holds the result (16.9.1).
      amend(each, { flags: Flag.nsw });
    }
  }
}

/** Whether an address, or one that is computed from it, has any use but to be accessed or tested. */
function isKept(address: Value, editor: Editor): boolean {
  return editor.users(address).some((user) => {
    if (user.op === "getelementptr") return isKept(user, editor);
    return user.op === "store" ? user.operands[1] === address : !/^(load|icmp|ptrtoint)$/.test(user.op);
  });
}

/** Whether a value is computed from the bounds in descriptors. */
function isBound(value: Value, descriptors: Descriptors, depth = 0): boolean {
  if (descriptors.bounds.has(value)) return true;
  const operands =
    value.kind === "instruction" && /^(add|sub|mul|select)$/.test(value.op) && depth < 6
      ? value.operands
      : [];
  if (!operands.some((each) => isBound(each, descriptors, depth + 1))) return false;
  if ((value as Instruction).op !== "select") amend(value as Instruction, { flags: Flag.nsw });
  return true;
}
