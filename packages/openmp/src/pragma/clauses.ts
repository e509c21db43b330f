import type { Induction, LoopReport, PrivateCopy, Reduction } from "@x/loop-report";
import type { Advice } from "../advice";
import type { Code } from "../source/code";
import type { CountedHeader, ForLoop } from "../source/header";
import { isAssignment, isName, rootOf, spell, splitAt, wordsOf } from "../source/tokens";
import {
  accessAt,
  isArrayObject,
  isContiguous,
  isReachedOnlyByName,
  mentions,
  startsAsNumber,
} from "../source/variables";

/** Each thread's copy lives on its stack, which some systems limit to 512 KB. */
const MAX_COPY_BYTES = 256 * 1024;

const ORDER = ["private", "firstprivate", "lastprivate", "linear", "reduction"];

/** The data-sharing clauses that a loop needs, and advice where no clause says what it needs. */
export class DataClauses {
  readonly advice: Advice[] = [];
  /** The variables of each clause, by the text that comes before and after them. */
  private readonly lists = new Map<string, Set<string>>();

  constructor(
    private readonly code: Code,
    private readonly statement: ForLoop,
    private readonly loop: LoopReport,
    private readonly header: CountedHeader | undefined,
  ) {
    for (const variable of loop.private) this.addPrivate({ kind: "private", variable, last: false });
    for (const induction of loop.inductions) {
      if (rootOf(induction.variable) === header?.counter) this.addCounter(induction);
      else this.addInduction(induction);
    }
    for (const requirement of loop.requires) {
      if (requirement.kind === "private") this.addPrivate(requirement);
      else if (requirement.kind === "reduction") this.addReduction(requirement);
    }
  }

  clauses(): string[] {
    const rank = (pattern: string) => ORDER.indexOf(pattern.slice(0, pattern.indexOf("(")));
    return [...this.lists]
      .sort(([a], [b]) => rank(a) - rank(b))
      .map(([pattern, variables]) => pattern.replace("@", () => [...variables].sort().join(", ")));
  }

  private add(pattern: string, variable: string): void {
    this.lists.set(pattern, (this.lists.get(pattern) ?? new Set<string>()).add(variable));
  }

  private rewrite(message: string): void {
    this.advice.push({ kind: "rewrite", message });
  }

  /** The counter is private without a clause. */
  private addCounter({ liveAfter }: Induction): void {
    if (!liveAfter || this.header === undefined || this.header.declares) return;
    const { counter, first } = this.header;
    this.add("lastprivate(@)", counter);
    if (this.isSureToRun()) return;
    const statement = `${counter} = ${spell(first)};`;
    const message = `put \`${statement}\` before the pragma: lastprivate leaves ${counter} alone if no iteration runs`;
    const isInBlock = /^[;{}]$/.test(this.code.word(this.statement.start - 1));
    this.advice.push({ kind: "prepare", message, ...(isInBlock && { statement }) });
  }

  private addInduction({ variable, step, accumulates, userType }: Induction): void {
    const isNamed = isName(variable) && userType === undefined && this.isNamed(variable, false);
    if (isNamed && accumulates !== undefined) this.add(`reduction(${accumulates}:@)`, variable);
    else if (isNamed && step === "0") this.add("firstprivate(@)", variable);
    else if (isNamed && step !== null) this.add(step === "1" ? "linear(@)" : `linear(@:${step})`, variable);
    else this.rewrite(`compute ${variable} from the counter in each iteration`);
  }

  private addPrivate(copy: PrivateCopy): void {
    const { variable, last, memory } = copy;
    const root = rootOf(variable);
    if (root === this.header?.counter) return;
    const isMemberOfLocal = root !== variable && memory === undefined && !variable.includes(":");
    if (isMemberOfLocal && !last && this.isNamed(root, true) && !this.isOtherwiseShared(root)) {
      // The other members keep their values.
      this.add("firstprivate(@)", root);
    } else if (root !== variable) {
      const copyBack = last ? ", and copy the last iteration's values back" : "";
      this.rewrite(
        `no clause makes a private copy of ${variable}: declare that storage inside the loop${copyBack}`,
      );
    } else if (!this.isNamed(root, memory !== undefined)) {
      this.rewrite(
        `declare ${root} inside the loop: a clause wouldn't reach the pointers or functions that use it`,
      );
    } else {
      // lastprivate copies back the elements that the loop doesn't write too, and with GCC a copy that no iteration has set.
      if (last && (memory !== undefined || !this.isSureToRun())) this.add("firstprivate(@)", root);
      this.add(last ? "lastprivate(@)" : "private(@)", root);
      this.checkSize(copy);
    }
  }

  private addReduction(reduction: Reduction): void {
    const { variable, operator, memory } = reduction;
    if (reduction.userType !== undefined) {
      this.rewrite(
        `accumulate in plain numbers with reduction(${operator}:…), and set ${variable} after the loop: OpenMP has no reduction of a C++ ${reduction.userType}`,
      );
      return;
    }
    const root = rootOf(variable);
    const item = listItemFor(variable);
    const subscripts = variable.split("[").length - 1;
    const isPartOfLocal = root !== variable && memory === undefined;
    if (
      item === undefined ||
      isPartOfLocal ||
      // A container is no array to OpenMP.
      variable.includes("()") ||
      // GCC and clang both lose the result of a section that is reached through a row pointer.
      !isContiguous(this.code, this.statement.start, root, subscripts) ||
      !this.isNamed(root, root !== variable) ||
      (root !== variable && !this.onlyUpdates(root))
    ) {
      this.rewrite(
        `accumulate in a local variable with reduction(${operator}:…), and update ${variable} after the loop`,
      );
      return;
    }
    // A section bounds what the loop might update, so it can be longer than the array.
    const isSection = variable.includes(":");
    const isWhole = isSection && subscripts === 1 && isArrayObject(this.code, this.statement.start, root);
    this.add(`reduction(${operator}:@)`, isWhole ? root : item);
    const isGuarded =
      !this.isSureToRun() ||
      this.code.words(this.statement.body).some((word) => /^(if|\?|switch|&&|\|\||for|while)$/.test(word));
    if (!isWhole && (isSection || (root !== variable && isGuarded))) {
      this.caution(
        `make sure that all of ${variable} exists and fits on a thread's stack: the reduction copies it, even where the loop doesn't touch it`,
      );
    } else this.checkSize(reduction);
    if (
      reduction.reorders &&
      /^(min|max)$/.test(operator) &&
      !startsAsNumber(this.code, this.statement.start, variable)
    )
      this.caution(
        `make sure that ${variable} doesn't start as an infinity: clang's ${operator} reduction makes that finite`,
      );
  }

  private isSureToRun(): boolean {
    return /^[1-9]\d*$/.test(this.loop.tripCount ?? "");
  }

  private caution(message: string): void {
    this.advice.push({ kind: "caution", message });
  }

  private checkSize({ variable, memory }: PrivateCopy | Reduction): void {
    if (memory === undefined || (memory.bytes !== null && Number(memory.bytes) <= MAX_COPY_BYTES)) return;
    this.caution(`make sure that a copy of ${variable} fits on each thread's stack`);
  }

  private isNamed(name: string, isAggregate: boolean): boolean {
    return isReachedOnlyByName(this.code, this.statement, name, isAggregate);
  }

  /** Whether a part of a variable must leave the loop, or pass through it. */
  private isOtherwiseShared(root: string): boolean {
    const parts = [
      ...this.loop.inductions,
      ...this.loop.requires.filter((requirement) => requirement.kind !== "check"),
    ];
    return parts.some(({ variable }) => rootOf(variable) === root);
  }

  /** With a section in a clause, the array's other elements are out of reach, even for reading. */
  private onlyUpdates(root: string): boolean {
    const { code } = this;
    const accesses = mentions(code, this.statement, root).map((at) => accessAt(code, at));
    const updated = accesses.filter(
      ({ start, end }) => isAssignment(code.word(end)) || /^(\+\+|--)$/.test(code.word(start - 1)),
    );
    const spellings = new Set(updated.map((span) => code.words(span).join()));
    const sameRoot = this.loop.requires.filter(
      (other) => other.kind !== "check" && rootOf(other.variable) === root,
    );
    return (
      sameRoot.length === 1 &&
      spellings.size === 1 &&
      accesses.every((span) => spellings.has(code.words(span).join()))
    );
  }
}

/** A reduction's variable as OpenMP spells it: a name, or a section of a named array. */
export function listItemFor(variable: string): string | undefined {
  const words = wordsOf(variable);
  if (words.length === 1) return variable;
  if (words.length === 2 && words[0] === "*") return `${words[1]}[0:1]`;
  if (!/^[^\s[\].>*(]+(\[[^[\]]+\])+$/.test(variable)) return undefined;
  const lastSubscript = words.slice(words.lastIndexOf("[") + 1, -1);
  return splitAt(lastSubscript, ":").length > 1 ? variable : `${variable.slice(0, -1)}:1]`;
}
