import { asWritten, type IrFunction, prepareForAnalysis } from "@x/ir";
import { printScops } from "@x/polyhedral-validate/ir";

/** C is prepared as `check` prepares it, so that a schedule can name the statements that this prints. */
export function printFunctionScops(
  fn: IrFunction,
  _textOf: unknown,
  compiled?: IrFunction,
): Iterable<string> {
  return printScops(compiled === undefined ? asWritten(fn) : prepareForAnalysis(compiled));
}
