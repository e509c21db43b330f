// What the headers of functions and of variables share.
import type { Context } from "./context";
import type { MetadataNode } from "./metadata";
import { BANG, Scanner } from "./scanner";

export const interposableLinkages = new Set(["weak", "linkonce", "common", "extern_weak"]);
const linkages = new Set([
  ...interposableLinkages,
  ...["private", "internal", "available_externally", "appending", "linkonce_odr", "weak_odr", "external"],
]);

export function readLinkage(scanner: Scanner): string | undefined {
  return linkages.has(scanner.peekWord()) ? scanner.word() : undefined;
}

export interface Trailer {
  debug?: MetadataNode;
  align?: number;
}

/** Scans the rest of a header or a line for `!dbg` and `align`. */
export function readTrailer(context: Context, start: number, end = Infinity): Trailer {
  const scanner = new Scanner(context.source, start);
  const trailer: Trailer = {};
  while (!scanner.atLineEnd() && scanner.at < end) {
    if (scanner.acceptWord("align")) trailer.align = scanner.natural();
    else if (!scanner.accept(BANG)) scanner.skipToken();
    else if (scanner.acceptWord("dbg"))
      trailer.debug ??= context.metadata.node(context.metadata.readValue(scanner));
  }
  return trailer;
}
