import { InputError } from "@x/base";
import { type Call, callsIn, type InstructionOf, type IrFunction, isCall } from "@x/ir";
import { BodyReader } from "./body";
import type { Context } from "./context";
import type { SymbolExtent } from "./outline";

const result = String.raw`%(?:[-\w$.]+|"[^"\n]*")[ \t]*=[ \t]*`;
const opcode = String.raw`(?:\w*tail[ \t]+)?(?:call|invoke)[ \t](?!void @llvm\.(?:dbg|lifetime)\.)`;
/** Ends where a call starts, and captures the name of a direct callee. */
const callLine = new RegExp(String.raw`\n[ \t]*(?=(?:${result})?${opcode}(?:[^@\n]*@([-\w$.]+)\()?)`, "g");
const castOfSymbol = /= *bitcast [^@\n]*@/;

/** {@link IrFunction.calls}, from their own lines alone. The whole body is read if those don't tell enough. */
export function* readCalls(
  context: Context,
  fn: IrFunction,
  extent: SymbolExtent,
  skips: (callee: IrFunction) => boolean,
): Generator<InstructionOf<Call>> {
  const text = context.source.text.slice(extent.bodyStart, extent.bodyEnd);
  let reader: BodyReader | undefined;
  for (let at = 0; ; ) {
    callLine.lastIndex = at;
    const match = callLine.exec(text);
    if (!match) return;
    at = callLine.lastIndex;
    try {
      const callee = match[1] === undefined ? undefined : context.symbol(match[1]);
      if (callee?.kind === "function" && skips(callee)) continue;
      reader ??= new BodyReader(context, fn, extent);
      const call = reader.readCallAt(extent.bodyStart + at);
      if (!call || !isCall(call)) continue;
      if (call.operands[0].kind === "undef" && castOfSymbol.test(text)) break;
      yield call;
    } catch (error) {
      // The whole body tells what is wrong first, if anything is.
      if (error instanceof InputError) break;
      throw error;
    }
  }
  yield* callsIn(fn.body()!, skips);
}
