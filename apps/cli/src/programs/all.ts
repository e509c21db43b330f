import { analyzeCommand } from "../analyze/command";
import { checkCommand } from "../check/command";
import { printCommand } from "../print/command";
import { runCommand } from "../run-command";
import { sparseCommand } from "../sparse/command";

export function main(): Promise<void> {
  return runCommand([analyzeCommand(), printCommand(), checkCommand(), sparseCommand()]);
}
