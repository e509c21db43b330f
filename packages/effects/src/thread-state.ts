import { type Instruction, intrinsicName, isCall, type Value } from "@x/ir";
import { isErrno } from "./errno";
import { libraryEffect, libraryName } from "./library";

/**
 * What each thread has for itself, so that code which uses it behaves differently when it moves to another thread:
 * thread-local variables, `errno`, the floating-point environment, its identity, a stack that grows at run time, and
 * being the only thread that `fork` copies.
 */
export type ThreadState = "thread-local" | "errno" | "fenv" | "identity" | "alloca" | "fork";

const BY_NAME: readonly (readonly [ThreadState, RegExp])[] = [
  ["errno", /^(perror|v?err|v?warn)$/],
  [
    "fenv",
    /^(fe(clear|test|raise|hold|enable|disable|get)except|fe[gs]et(round|env|exceptflag|mode)|feupdateenv|_control(87|fp(_s)?)|x86\.sse\.(ld|st)mxcsr|([gs]et|flt)\.rounds?(ing)?|(re)?[gs]et\.fp(env|mode)|aarch64\.[gs]et\.fpcr)$/,
  ],
  [
    "identity",
    /^(pthread_(self|[gs]etspecific)|gettid|thrd_current|tss_[gs]et|sched_getcpu|GetCurrentThread(Id)?|thread\.pointer|omp_(get_(thread_num|num_threads|level|active_level)|in_parallel))$/,
  ],
  ["fork", /^(v?fork|daemon|forkpty)$/],
];

/** The thread's own state that an instruction uses or changes by itself, leaving aside what a defined callee does. */
export function threadStateOf(instruction: Instruction): ThreadState[] {
  const found: ThreadState[] = [];
  if (instruction.operands.some(mentionsThreadLocal)) found.push("thread-local");
  if (instruction.op === "alloca" && (instruction.operands[0].kind !== "int" || instruction.block.id !== 0))
    found.push("alloca");
  if (instruction.operands.some(isErrno) || (isCall(instruction) && libraryEffect(instruction)?.setsErrno))
    found.push("errno");
  const name = isCall(instruction) ? (intrinsicName(instruction) ?? libraryName(instruction)) : undefined;
  return name === undefined ? found : [...found, ...threadStateOfName(name)];
}

/** The state that the library function, or the intrinsic without its `llvm.`, of this name reads or changes. */
export function threadStateOfName(name: string): ThreadState[] {
  return BY_NAME.flatMap(([state, pattern]) => (pattern.test(name) ? [state] : []));
}

function mentionsThreadLocal(value: Value): boolean {
  if (value.kind === "expression") return value.operands.some(mentionsThreadLocal);
  // `_ZTW…` is the wrapper through which C++ reaches a `thread_local`.
  return value.kind === "global"
    ? value.threadLocal
    : value.kind === "function" && value.name.startsWith("_ZTW");
}
