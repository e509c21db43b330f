import { InputError } from "@x/base";
import { showShape } from "./shape";

/** The most that one tensor may take, which is all that a WebAssembly kernel can address. */
export const maxBytes = 2 ** 32;

export function showBytes(bytes: number): string {
  return bytes < 2 ** 30
    ? `${Math.ceil(bytes / 2 ** 20)} MiB`
    : `${Number((bytes / 2 ** 30).toPrecision(3))} GiB`;
}

/** Refuses, before it is allocated, an array that dense levels have made too large. */
export function checkRoom(bytes: number, shape: readonly number[], format: string): void {
  if (bytes <= maxBytes) return;
  throw new InputError({
    message: `a ${showShape(shape)} tensor in format '${format}' needs ${showBytes(bytes)}, and the limit is ${showBytes(maxBytes)}`,
    help: "Store it with compressed levels, such as 'csf'.",
  });
}
