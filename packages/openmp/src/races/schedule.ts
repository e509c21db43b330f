import type { Dependence, LoopReport } from "@x/loop-report";
import { clauseOf, type Directive, integerIn } from "../source/directive";
import { isName, outermost, spell, splitAt, wordsOf } from "../source/tokens";

/** Which iterations a directive lets run at the same time. */
export class Schedule {
  private readonly isSimd: boolean;
  readonly isThreaded: boolean;
  /** Unless it is `if (parallel: …)` on a loop that stays vectorised. */
  private readonly condition: readonly string[] | undefined;

  constructor(
    private readonly directive: Directive,
    private readonly body: readonly string[],
  ) {
    this.isSimd = directive.name.endsWith("simd");
    this.isThreaded = directive.name !== "simd" && integerIn(clauseOf(directive, "num_threads")) !== 1;
    const words = clauseOf(directive, "if")?.words;
    const isPartial = words?.[1] === ":" && directive.name === "parallel for simd";
    this.condition = isPartial ? undefined : words?.slice(words[1] === ":" ? 2 : 0);
  }

  isSerial(loop: LoopReport): boolean {
    const isDisabled = /^(0|false)$/.test(this.condition?.join("") ?? "");
    const isShort = /^[01]$/.test(loop.tripCount ?? "") && clauseOf(this.directive, "collapse") === undefined;
    return isDisabled || isShort || !(this.isThreaded || this.isSimd);
  }

  /** Whether the `if` clause spells out a check. */
  guarantees(check: string): boolean {
    const granted = conjuncts(this.condition ?? []);
    return conjuncts(wordsOf(check)).every((part) => granted.includes(part));
  }

  /** Whether `safelen` keeps the two ends of a dependence apart. */
  separates({ vectors }: Dependence, loop: LoopReport): boolean {
    const length = this.safeLength();
    return vectors.length > 0 && vectors.every((vector) => Number(vector[loop.depth - 1]) >= length);
  }

  /** Why the iterations of a witness might never overlap, if there is such a reason. */
  doubt(dependence: Dependence, loop: LoopReport): string | undefined {
    const { witness, source, sink, kind } = dependence;
    const [from, to] = [witness?.source, witness?.sink].map((numbers) =>
      Number(numbers?.[loop.depth - 1]),
    ) as [number, number];
    if (to - from >= this.safeLength()) return "safelen may keep them apart";
    if (
      clauseOf(this.directive, "safelen") !== undefined &&
      !this.isThreaded &&
      this.safeLength() === Infinity
    )
      return "safelen may keep them apart";
    // OpenMP keeps lexically forward dependences within a SIMD chunk, but not every compiler does.
    const isForward = kind === "anti" ? source.line <= sink.line : source.line < sink.line;
    if (!this.isThreaded && kind !== "scalar" && isForward) return "vector code usually keeps this order";
    const condition = this.condition ?? [];
    const isThreshold = /^\(? ?[\w *]+>=? [\d. *e]+\)?$/.test(spell(condition));
    const inputs = Object.keys(witness?.values ?? {}).flatMap(wordsOf);
    if (!isThreshold && condition.some((word) => isName(word) && inputs.includes(word)))
      return "the if clause may rule this out";
    const chunk = this.isSimd ? 1 : (integerIn(clauseOf(this.directive, "schedule")) ?? 1);
    // Where every iteration does the same, the dependence recurs across the end of a chunk.
    const isIrregular =
      this.body.some((word) => /^(if|\?|\/|%|>>|&|\^)$/.test(word)) ||
      Number(loop.tripCount ?? Infinity) <= chunk;
    return isIrregular && Math.floor(from / chunk) === Math.floor(to / chunk)
      ? "the schedule may give both to one thread"
      : undefined;
  }

  private safeLength(): number {
    const isPlainSimd = !this.isThreaded && (integerIn(clauseOf(this.directive, "collapse")) ?? 1) === 1;
    return (isPlainSimd ? integerIn(clauseOf(this.directive, "safelen")) : undefined) ?? Infinity;
  }
}

/** The operands of `&&`, without spaces or outer parentheses. */
function conjuncts(words: readonly string[]): string[] {
  if (words[0] === "(" && outermost(words).length === 0 && isBalanced(words.slice(1, -1))) {
    return conjuncts(words.slice(1, -1));
  }
  const parts = outermost(words).some((word) => word === "||" || word === "?")
    ? [words]
    : splitAt(words, "&&");
  return parts.length === 1 ? [words.join("")] : parts.flatMap(conjuncts);
}

function isBalanced(words: readonly string[]): boolean {
  let depth = 0;
  return words.every((word) => {
    depth += Number(word === "(") - Number(word === ")");
    return depth >= 0;
  });
}
