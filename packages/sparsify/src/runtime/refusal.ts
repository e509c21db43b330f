import { InputError } from "@x/base";
import type { Purpose } from "../code/ir";

function showBytes(bytes: number): string {
  const units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toPrecision(3))} ${units[power]}`;
}

const wasmAdvice =
  'The C kernel has no such limit: run it with --backend native or @x/sparsify-native, or export it with --emit c or kernel.emit("c").';

/** An array that doesn't fit in kernel memory. */
export class OutOfMemory extends InputError {
  constructor(
    readonly purpose: Purpose,
    bytes: number,
    {
      limit,
      bytesInUse,
      advice = wasmAdvice,
    }: { readonly limit: number; readonly bytesInUse: number; readonly advice?: string },
  ) {
    const { description, cause } = purpose;
    const used = bytes > limit ? "" : `, of which ${showBytes(bytesInUse)} are in use`;
    const reason = cause === undefined ? "" : `: ${cause}`;
    super({
      message: `${description} needs at least ${showBytes(bytes)}, but kernel memory ends at ${showBytes(limit)}${used}${reason}`,
      help: [purpose.advice ?? [], advice].flat().join("\n"),
    });
  }
}
