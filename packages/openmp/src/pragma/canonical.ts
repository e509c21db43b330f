import type { LoopReport } from "@x/loop-report";
import type { Code } from "../source/code";
import { type CountedHeader, type ForLoop, rangeOf, readHeader } from "../source/header";
import { isAssignment, isName, rootOf, spell } from "../source/tokens";
import { mayAssign } from "../source/variables";

/** A loop that OpenMP accepts and runs as C does. A range-based `for` has no header to speak of. */
export interface Canonical {
  readonly header: CountedHeader | undefined;
}

/** Functions that a first value may call: they have no effects, and read nothing that a parallel loop can write. */
const HARMLESS = /^(sizeof|int|long|unsigned|size_t|min|max|abs|labs|floor|ceil|begin|end|cbegin|data|size)$/;

/** Checks OpenMP's canonical loop form. A string says what to change. */
export function canonicalForm(code: Code, statement: ForLoop, loop: LoopReport): Canonical | string {
  const jump = jumpOutOf(code, statement);
  if (jump !== undefined) return `remove the \`${jump}\` that leaves the loop`;
  if (loop.exits > 1) return "remove what can throw or abort: nothing may leave a parallel loop";
  if (loop.tripCount === null) return "give the loop a count that is known before it starts";
  const range = rangeOf(statement);
  // A call may return a generator, whose iterators can't be subtracted.
  if (range !== undefined) return range.includes("(") ? "loop over an index" : { header: undefined };
  const header = readHeader(statement);
  if (typeof header === "string") return header;
  return (
    problemWithCounter(code, statement, header, loop) ??
    problemWithLimits(code, statement, header, loop) ?? { header }
  );
}

function problemWithCounter(
  code: Code,
  { start, body }: ForLoop,
  header: CountedHeader,
  loop: LoopReport,
): string | undefined {
  const { counter, relation } = header;
  const {
    step = null,
    userType,
    miscount,
  } = loop.inductions.find(({ variable }) => rootOf(variable) === counter) ?? {};
  if (step === null)
    return `count with a local integer or pointer that has a fixed step, in place of ${counter}`;
  // OpenMP computes the count in advance, and in the counter's own type.
  if (userType !== undefined || miscount === "narrow") return `count with an int in place of ${counter}`;
  if (miscount === "converted") return `give ${counter} the type of its bound`;
  if (miscount === "wraps")
    return relation === "!="
      ? `compare ${counter} with < or >: OpenMP reads != as one of them, and ${counter} may wrap around`
      : `declare ${counter} in the header, with 64 bits`;
  const isWide = code
    .words({ start, end: body.start })
    .some((word) => /^(long|\w*size_t|u?int64_t|ptrdiff_t)$/.test(word));
  if (!isWide && Math.abs(Number(loop.tripCount) * Number(step)) >= 2 ** 31)
    return `declare ${counter} in the header, with 64 bits`;
  if (mayAssign(code, body, counter)) return `change ${counter} only in the header`;
  if (relation === "!=")
    return header.step.length === 0 ? undefined : `compare ${counter} with < or >, not with !=`;
  const runsAway = /^-?\d+$/.test(step) && step.startsWith("-") === relation.startsWith("<");
  return runsAway ? `let ${counter} move towards its bound, without wrapping around` : undefined;
}

/** Each thread evaluates the limits for itself, while others may already be running the body. */
function problemWithLimits(
  code: Code,
  { body }: ForLoop,
  header: CountedHeader,
  loop: LoopReport,
): string | undefined {
  const changing = [
    ...loop.private,
    ...loop.inductions.map(({ variable }) => variable),
    ...loop.requires.flatMap((requirement) => (requirement.kind === "check" ? [] : requirement.variable)),
  ].map(rootOf);
  const varies = (words: readonly string[]) =>
    words.some(
      (word) =>
        isAssignment(word) || (isName(word) && (changing.includes(word) || mayAssign(code, body, word))),
    );
  // The analysis covers the bound and the step, which run inside the loop, but not the first value.
  const firstMayVary = header.first.some((word, at, words) => {
    if (word === "(") return isName(words[at - 1]) && !HARMLESS.test(words[at - 1]!);
    const isDereference = word === "*" && !/[\w)\]]$/.test(words[at - 1] ?? "") && words[at + 1] !== ")";
    return isDereference || word === "->" || (word === "[" && words[0] !== "&");
  });
  const culprit = firstMayVary ? header.first : [header.first, header.bound, header.step].find(varies);
  return culprit && `compute \`${spell(culprit)}\` into a new variable before the loop`;
}

function jumpOutOf(code: Code, { body }: ForLoop): string | undefined {
  const words = code.words(body);
  let nestedUntil = body.start;
  for (let at = body.start; at < body.end; at++) {
    const word = code.word(at);
    if (at >= nestedUntil && /^(for|while|do|switch)$/.test(word)) nestedUntil = code.statementEnd(at);
    if (/^(return|throw|co_\w+)$/.test(word) || (word === "break" && at >= nestedUntil)) return word;
    if (word === "goto" && !words.some((label, k) => label === code.word(at + 1) && words[k + 1] === ":"))
      return word;
  }
  return undefined;
}
