import { type Call, calledFunction, type InstructionOf, intrinsicName, type MemoryAccess } from "@x/ir";
import { type Access, isFree, plainAccess, UNBOUNDED, unknownEffect } from "./effect";
import { allocates, type CallEffect, libraryEffect } from "./library";
import type { Summaries, Summary } from "./summaries";

type CallSite = InstructionOf<Call>;

/** What a call does, by the first source that knows: its name, its body, its attributes. */
export function callEffect(call: CallSite, summaries: Summaries): CallEffect {
  const known = libraryEffect(call);
  if (known) return known;
  const declared = declaredEffect(call);
  const summary = declared && isFree(declared) ? undefined : summaryAt(call, summaries);
  const effect = summary?.kind === "known" ? fromSummary(call, summary) : declared;
  if (!effect) return unknownEffect("call", explain(call, summary));
  const copies = call.argumentAttributes.flatMap(({ byval }, index) =>
    byval
      ? [plainAccess(call, "read", call.operands[index + 1]!, { kind: "constant", bytes: byval }, true)]
      : [],
  );
  return copies.length === 0 ? effect : { ...effect, accesses: [...copies, ...effect.accesses] };
}

/** Whether the call may store or return its argument of this index. `used` tells if anything takes its result. */
export function keepsArgument(call: CallSite, index: number, used: boolean, summaries: Summaries): boolean {
  const attributes = call.argumentAttributes[index];
  if (attributes?.nocapture || attributes?.byval !== undefined) return false;
  if (libraryEffect(call)) return used && call.type.kind === "pointer";
  const summary = summaryAt(call, summaries);
  return summary?.kind !== "known" || (summary.keeps[index] ?? true);
}

/** The callee's name in the source. */
export function calleeName(call: CallSite): string | undefined {
  const callee = calledFunction(call);
  return callee?.subprogram()?.qualifiedName ?? callee?.module.language.names.ofSymbol(callee.name);
}

function summaryAt(call: CallSite, summaries: Summaries): Summary | undefined {
  const callee = calledFunction(call);
  return callee?.defined && !callee.interposable ? summaries.of(callee) : undefined;
}

function promisesToReturn({ attributes: { flags } }: CallSite): boolean {
  return flags.has("willreturn") && flags.has("nounwind") && !flags.has("noreturn");
}

function fromSummary(call: CallSite, summary: Summary & { kind: "known" }): CallEffect {
  const accesses = summary.touches.map(({ target, kind, range }): Access => {
    const pointer = target.kind === "argument" ? call.operands[target.id + 1]! : target;
    if (!range) return plainAccess(call, kind, pointer, UNBOUNDED, false);
    const size = { kind: "constant", bytes: range.end - range.start } as const;
    return { ...plainAccess(call, kind, pointer, size, false), offset: range.start };
  });
  const { readsAnything, setsErrno } = summary;
  // A callee that reads anything may do so through a pointer that it was given.
  if (readsAnything) accesses.push(...argumentAccesses(call, "read"));
  return {
    accesses,
    readsAnything,
    setsErrno,
    allocates: summary.allocates,
    returns: summary.returns || promisesToReturn(call),
    obstacle: undefined,
  };
}

/** What the attributes of a call promise, if they bound what it writes. */
export function declaredEffect(call: CallSite): CallEffect | undefined {
  const { memory, flags } = call.attributes;
  const hidesPointers = call.operands.some(
    ({ type }) => type.kind === "vector" && type.element.kind === "pointer",
  );
  if (memory.other.includes("write") || memory.inaccessible.includes("write")) return undefined;
  if (flags.has("returns_twice") || (hidesPointers && memory.argument !== "none")) return undefined;
  if (call.operands[0].kind === "unknown" || intrinsicName(call)?.includes("atomic")) return undefined;
  return {
    accesses: argumentAccesses(call, memory.argument),
    readsAnything: [memory.other, memory.inaccessible, memory.errno].some((access) =>
      access.includes("read"),
    ),
    setsErrno: memory.errno.includes("write"),
    returns: promisesToReturn(call),
    obstacle: undefined,
  };
}

function argumentAccesses(call: CallSite, allowed: MemoryAccess): Access[] {
  return call.operands.slice(1).flatMap((pointer, index) => {
    const { access = "readwrite", byval } = call.argumentAttributes[index] ?? {};
    if (pointer.type.kind !== "pointer" || byval !== undefined) return [];
    return (["read", "write"] as const)
      .filter((kind) => allowed.includes(kind) && access.includes(kind))
      .map((kind) => plainAccess(call, kind, pointer, UNBOUNDED, false));
  });
}

function explain(call: CallSite, summary: Summary | undefined): string {
  const callee = calledFunction(call);
  if (!callee) {
    return call.operands[0].kind === "unknown"
      ? "inline assembly may do anything"
      : "a call through a pointer may do anything";
  }
  const statement = callee.module.language.names.describeCall(callee.name);
  if (statement !== undefined) return `this statement ${statement}`;
  const name = calleeName(call);
  if (summary?.kind === "unknown") {
    return summary.culprit === callee
      ? `${name} ${summary.fault}`
      : `${name} leads to ${summary.culprit.subprogram()?.qualifiedName ?? summary.culprit.name}, which ${summary.fault}`;
  }
  if (call.attributes.flags.has("noreturn")) return `${name} does not return`;
  if (allocates(call)) return `${name} allocates memory`;
  if (callee.interposable && callee.defined) return `the linker may replace ${name}`;
  return `${name} is not defined here, so it may write anything`;
}
