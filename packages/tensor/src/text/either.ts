import type { Tensor } from "../tensor";
import { parseFrostt } from "./frostt";
import { lookAhead, type Source } from "./lines";
import { parseMatrixMarket } from "./matrix-market";
import { inFile, type ReadOptions } from "./reading";
import { Scanner } from "./scanner";

function hasBanner(source: Source): boolean {
  const scanner = new Scanner(source);
  for (; scanner.nextText() && scanner.atLineEnd(); scanner.skipLine())
    if (/^%+\s*matrixmarket\s/i.test(scanner.peekLine())) return true;
  return false;
}

/** Reads Matrix Market if the text has its banner, and otherwise FROSTT, which would take the banner for a comment. */
export function parseTensorText(source: Source, options: ReadOptions = {}): Tensor {
  const [isMarket, text] = inFile(options.file, () => lookAhead(source, hasBanner));
  return (isMarket ? parseMatrixMarket : parseFrostt)(text, options);
}
