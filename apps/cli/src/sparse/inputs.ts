import { InputError } from "@x/base";
import { parseFrostt, type ReadOptions, type Tensor } from "@x/tensor";
import { maxSize } from "@x/tensor/internal";
import { isTensorPath, readTensor } from "@x/tensor/node";

/** Smaller files are read before a progress line could be noticed. */
const longFileBytes = 16 << 20;

export function parseShape(name: string, text: string): number[] {
  const sizes = text.split(/[x×,]/i).map((size) => (/^\s*\d+\s*$/.test(size) ? Number(size) : Infinity));
  if (sizes.every((size) => size <= maxSize)) return sizes;
  throw new InputError({
    message: `--shape ${name}=${text} is not a shape`,
    help: `Join sizes from 0 to ${maxSize} with 'x', as in ${name}=40x30.`,
  });
}

/** Whether an input is a number, and not the name of a file. */
export function isNumeral(source: string): boolean {
  return !Number.isNaN(Number(source));
}

/** Reads the file or the number that `--input name=source` gives. */
export function readInput(name: string, source: string, options: ReadOptions): Tensor {
  const isNumber = options.order === 0 ? !isTensorPath(source) : isNumeral(source);
  try {
    return isNumber ? readNumber(name, source, options) : readFile(source, options);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { diagnostic } = error;
    if (!isNumber && diagnostic.line !== undefined) throw error;
    throw new InputError({
      message: `--input ${name}=${source}: ${diagnostic.message}`,
      help: diagnostic.help,
    });
  }
}

function readNumber(name: string, text: string, { order, type }: ReadOptions): Tensor {
  if (order !== 0) throw new InputError({ message: `${name} has subscripts, so it needs a tensor file` });
  if (/^\s*[\w.+-]+\s*$/.test(text)) return parseFrostt(text, { type });
  throw new InputError({
    message: `${name} is a scalar, so it needs a number such as 0.85, or a tensor file`,
  });
}

function readFile(path: string, options: ReadOptions): Tensor {
  let shown: number | undefined;
  const onProgress = (done: number, total: number) => {
    const percent = Math.floor((100 * done) / total);
    if (!process.stderr.isTTY || total < longFileBytes || percent === shown) return;
    shown = percent;
    process.stderr.write(`\rreading ${path}: ${percent}%`);
  };
  try {
    return readTensor(path, { ...options, onProgress });
  } finally {
    if (shown !== undefined) process.stderr.write("\r\x1b[K");
  }
}

/** Whether a source may have no header, so that its shape is a guess unless it is given. */
export function lacksHeader(source: string): boolean {
  return /\.tns(\.gz)?$/i.test(source);
}
