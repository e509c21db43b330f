// `loopscope analyze` alone, which loads in two thirds of the time.
import { analyzeCommand } from "../analyze/command";
import { runCommand } from "../run-command";

export { work } from "../analyze/worker";

export function main(): Promise<void> {
  return runCommand([analyzeCommand()]);
}
