import { Command, InvalidArgumentError, Option } from "commander";
import type { SparseOptions } from "./run";

type Bindings = ReadonlyMap<string, string>;

function binding(text: string, earlier: Bindings | undefined): Bindings {
  const [, name, value] = /^\s*([^=]+?)\s*=(.+)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw new InvalidArgumentError("Write the tensor's name, '=', then the value.");
  if (earlier?.has(name)) throw new InvalidArgumentError(`It was already given for ${name}.`);
  return new Map(earlier).set(name, value);
}

function countUpTo(limit: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= limit) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${limit}.`);
  };
}

const examples = `
Examples:
  loopscope sparse 'y(i) = A(i,j) * x(j)' --input A=a.mtx --input x=x.mtx
  loopscope sparse 'C(i,j) = A(i,k) * B(k,j)' --input A=a.mtx --input B=b.tns --shape B=40x30 --output c.mtx
  loopscope sparse 'C(i,j) = A(i,j) + B(i,j)' --format A=csr --format B=csr --emit c`;

/** `loopscope sparse`. The compiler is loaded only when the command runs. */
export function sparseCommand(): Command {
  return new Command("sparse")
    .description("compile a sparse tensor expression, and run it or print its kernel")
    .argument("<expression>", "one or more assignments in index notation, such as 'y(i) = A(i,j) * x(j)'")
    .option(
      "--input <name=file>",
      "a .mtx, .tns, .npz or .npy file, also as .gz; - for standard input; or a number for a scalar",
      binding,
    )
    .option("--format <name=format>", "dense, csr, csc, dcsr, coo, csf, or levels such as ds:1,0", binding)
    .option("--shape <name=sizes>", "the sizes of a .tns input or of the output, such as 40x30", binding)
    .option(
      "--output <file>",
      "write the result to a file instead of printing it; NAME=FILE for that of an earlier statement",
      (file: string, earlier: readonly string[] = []) => [...earlier, file],
    )
    .addOption(
      new Option("--type <type>", "the value type (default: f64, or complex for a complex file)").choices([
        "f64",
        "f32",
        "i32",
        "i64",
        "complex",
      ]),
    )
    .addOption(
      new Option("--semiring <name>", "other meanings for + and *").choices([
        "min-plus",
        "max-plus",
        "max-times",
        "max-min",
        "or-and",
        "min-first",
        "min-second",
      ]),
    )
    .addOption(
      new Option("--emit <kind>", "print the lattices or the kernel").choices(["lattice", "c", "js", "wat"]),
    )
    .addOption(
      new Option(
        "--backend <name>",
        "the code to run; auto is native if there is a C compiler and the work repays it",
      )
        .choices(["auto", "wasm", "native"])
        .default("auto"),
    )
    .option("--regroup", "let factors move into and out of brackets, where that saves work")
    .option("--threads <count>", "the most threads to use (default: one for each core)", countUpTo(256))
    .option("--time <runs>", "run the kernel this many times and report the median", countUpTo(1_000_000))
    .addHelpText("after", examples)
    .action(async (expression: string, options: SparseOptions) => {
      const { runSparse } = await import("./run");
      await runSparse(expression, options);
    });
}
