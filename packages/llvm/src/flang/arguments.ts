// What the standard says of argument association (Fortran 2018, 15.5.2), host association and pure procedures (15.7).
import type { FortranSymbol } from "@x/flang";
import { type Call, calledFunction, type InstructionOf, isCall, type Type, type Value } from "@x/ir";
import type { Descriptors } from "./descriptors";
import { amend, type Editor } from "./editor";
import { locationOf } from "./pointers";
import type { Procedure } from "./procedure";
import { has } from "./program";
import { attributesFor } from "./runtime";

/** Says which dummy arguments can't change during the call, and withdraws `noalias` from those that may be shared. */
export function describeDummies(descriptors: Descriptors): void {
  const { procedure } = descriptors;
  for (const argument of procedure.body.function.arguments) {
    const symbol = procedure.declarationAt(argument)?.symbol;
    const isExclusive = procedure.isExclusiveAt(argument) && !has(symbol, "pointer");
    const isIndirect = descriptors.isAssumedShape(argument) || isHostLink(argument, procedure);
    const mayBeAbsent = has(symbol, "optional");
    const attributes =
      isIndirect || (isExclusive && has(symbol, "intent(in)") && argument.attributes.noalias)
        ? { isConstant: true, describes: isIndirect }
        : symbol !== undefined && !isExclusive && { noalias: false };
    Object.assign(argument, { attributes: { ...argument.attributes, ...attributes, mayBeAbsent } });
  }
}

/** An internal procedure's last argument holds the addresses of the variables of its host that it uses. */
function isHostLink(argument: Value, { body, program }: Procedure): boolean {
  return (
    argument.kind === "argument" &&
    argument.attributes.nest === true &&
    program.annex !== undefined &&
    body.function.linkage === "internal"
  );
}

/** Says that different variables of the host are as separate as they are there. */
export function describeHostVariables({ editor, procedure }: Descriptors): void {
  const { program, scope } = procedure;
  for (const { kind, value, variable } of editor.body.blocks[0]!.bindings) {
    if (kind !== "address" || value.kind !== "instruction" || value.op !== "load") continue;
    const declared =
      isHostLink(locationOf(value.operands[0]).root, procedure) && program.names.lookUp(scope, variable.name);
    if (declared && program.isExclusive(declared))
      amend(value, { pointee: { kind: "view", name: variable.name } });
  }
}

/** The type of a dummy argument that is one number, passed by its address, and that may be replaced by a copy. */
function numberTypeOf(dummy: FortranSymbol | undefined, { layout }: Editor): Type | undefined {
  const isPlain =
    dummy?.shape?.length === 0 && dummy.attributes.every((each) => /^(dummy|intent.*|implicit)$/.test(each));
  const [, kind, bytes] = (isPlain && /^(integer|logical|real)\((\d+)\)$/.exec(dummy.type ?? "")) || [];
  if (kind !== "real") return kind === undefined ? undefined : layout.int(8 * Number(bytes));
  return bytes === "4" || bytes === "8" ? layout.float(bytes === "4" ? "float" : "double") : undefined;
}

/** Whether all that a dummy argument lets its procedure write lies in the object at the address that is passed. */
function isWrittenDirectly(dummy: FortranSymbol | undefined): boolean {
  const isDescribed = dummy?.shape?.some((bounds) => /:$|\.\./.test(bounds)) !== false;
  return (
    !isDescribed &&
    /^(integer|logical|real|complex)/.test(dummy.type ?? "") &&
    !has(dummy, "pointer") &&
    !has(dummy, "allocatable")
  );
}

function describeCall(call: InstructionOf<Call>, editor: Editor, procedure: Procedure): void {
  const callee = calledFunction(call);
  if (callee === undefined || callee.name.startsWith("llvm.")) return;
  const args = call.operands.slice(1);
  const known = callee.defined ? undefined : procedure.program.interfaceOf(callee.name, procedure.scope);
  // A result that is no number, or a string, adds hidden arguments.
  const dummies = known?.dummies.length === args.length ? known.dummies : [];
  const isRead = (dummy: FortranSymbol | undefined) =>
    has(dummy, "value") || (has(dummy, "intent(in)") && !has(dummy, "pointer"));
  const isPure =
    known?.dummies === dummies &&
    (has(known.procedure, "pure") ||
      (has(known.procedure, "elemental") && !has(known.procedure, "impure"))) &&
    call.type.kind !== "pointer" &&
    call.type.kind !== "struct" &&
    dummies.every((dummy) => isRead(dummy) || isWrittenDirectly(dummy));
  const argumentAttributes = args.map((actual, k) => {
    const type = numberTypeOf(dummies[k], editor);
    // A pointer to a variable that is no target is undefined once the call returns.
    const variable = actual.kind === "global" ? undefined : procedure.variableAt(actual)?.type.kind;
    const isScalar = (variable === "integer" || variable === "float") && procedure.isExclusiveAt(actual);
    if (type !== undefined && has(dummies[k], "intent(in)") && (isPure || isScalar)) {
      const emitter = editor.before(call);
      call.operands[k + 1] = editor.temporary(type, call);
      emitter.store(call.operands[k + 1]!, emitter.load(type, actual));
      return { nocapture: true, access: "read" as const };
    }
    if (type !== undefined && isPure && !isRead(dummies[k])) {
      const [copy, { instructions }] = [editor.temporary(type, call), call.block];
      const [before, after] = [
        editor.before(call),
        editor.before(instructions[instructions.indexOf(call) + 1]!, call),
      ];
      if (!has(dummies[k], "intent(out)")) before.store(copy, before.load(type, actual));
      after.store(actual, after.load(type, copy));
      call.operands[k + 1] = copy;
    }
    const own = { ...call.argumentAttributes[k], ...((isScalar || isPure) && { nocapture: true }) };
    return isPure && isRead(dummies[k]) ? { ...own, access: "read" as const } : own;
  });
  amend(call, { argumentAttributes, ...(isPure && { attributes: attributesFor("readwrite", "read") }) });
}

/** Says what a call can do with its arguments, as far as the callee's interface tells. */
export function describeCalls(editor: Editor, procedure: Procedure): void {
  for (const call of editor.instructions().filter(isCall)) describeCall(call, editor, procedure);
  editor.commit();
}
