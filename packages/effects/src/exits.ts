import {
  type Block,
  type Body,
  type Call,
  calledFunction,
  type InstructionOf,
  intrinsicName,
  isCall,
} from "@x/ir";
import { libraryName } from "./library";

type CallSite = InstructionOf<Call>;

const EXITS =
  /^(_?exit|_Exit|quick_exit|abort|__assert(_fail|_rtn|_func)?|_w?assert|errx?|_ZSt9terminatev|_ZSt21__glibcxx_assert_fail.*)$/;

/** What the C++ library calls when a container cannot get as much memory as it is asked for. */
const ALLOCATION_FAILURES = /^_ZSt\d+__throw_(bad_alloc|bad_array_new_length|length_error)/;

/** The functions that print, and the `<<` of `std::ostream` for text. */
const MESSAGES =
  /^((__)?v?f?printf(_chk)?|f?puts|f?putc|putchar|fwrite|fflush|perror|strerror|__errno_location|_ZStlsISt11char_traitsIcEERSt13basic_ostream.*)$/;

/**
 * Whether a call ends the process because of an error. `exit(0)` is a way to finish, as when a search has its result,
 * and a status that is computed may be 0.
 */
export function endsProcess(call: CallSite): boolean {
  const status = call.operands[1];
  if (status?.type.kind === "int" && (status.kind !== "int" || status.value === 0n)) return false;
  return intrinsicName(call) === "trap" || EXITS.test(libraryName(call) ?? "");
}

/** Whether a call reports that memory has run out. */
export function failsToAllocate(call: CallSite): boolean {
  return ALLOCATION_FAILURES.test(libraryName(call) ?? "");
}

/** Whether a call only serves to print a message. */
export function isMessage(call: CallSite): boolean {
  const callee = calledFunction(call);
  return (
    /^va_(start|end)$/.test(intrinsicName(call) ?? "") ||
    MESSAGES.test(libraryName(call) ?? "") ||
    callee?.module.language.rules.isMessage(callee.name) === true
  );
}

/** The blocks from which every path soon comes to a call that doesn't return, unless a call on the way unwinds. */
export function blocksThatNeverReturn({ blocks }: Body): Set<Block> {
  const neverReturns = (call: CallSite): boolean =>
    call.attributes.flags.has("noreturn") || endsProcess(call);
  const found = new Set(
    blocks.filter(({ instructions }) => instructions.some((each) => isCall(each) && neverReturns(each))),
  );
  for (const { predecessors } of found) {
    for (const block of predecessors) {
      const isInvoke = block.instructions.at(-1)!.op === "invoke";
      if (block.successors.slice(0, isInvoke ? 1 : undefined).every((next) => found.has(next)))
        found.add(block);
    }
  }
  return found;
}
