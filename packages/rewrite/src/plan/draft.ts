import type { Edit } from "../text/edits";
import { Clauses } from "./clauses";

/** A copy on the heap that each thread makes for itself. */
export interface HeapCopy {
  /** Declares the pointer `name`, and allocates. */
  readonly allocation: string;
  readonly name: string;
  readonly release: string;
}

/**
 * The parallel version of a loop, as its planners fill it in. It is laid out in this order:
 *
 *     before;  omp parallel { inRegion;  heap copies;  omp for clauses  head { prologue; body }  omp critical merges }  after
 */
export class Draft {
  /** What must hold for this version to be right, besides the loop's own checks. */
  readonly conditions: string[] = [];
  readonly before: string[] = [];
  /** Whether running `before` and then the serial loop would do something twice. */
  beforeHasEffects = false;
  readonly regionClauses: string[] = [];
  readonly inRegion: string[] = [];
  readonly heapCopies: HeapCopy[] = [];
  /** Replaces the loop's own header. */
  head: string | undefined;
  readonly prologue: string[] = [];
  /** Within the loop's text. */
  readonly edits: Edit[] = [];
  readonly merges: string[] = [];
  readonly after: string[] = [];
  /** Whether a clause makes a copy of something in memory, which it does on one thread too. */
  copiesMemory = false;
  /** The elements that each thread copies or merges: a number, and lengths that are known only at run time. */
  copiedElements = 0;
  readonly copiedLengths: string[] = [];
  readonly clauses: Clauses = new Clauses();

  /** Whether each thread does more than its share of the loop. */
  get needsRegion(): boolean {
    return this.inRegion.length + this.heapCopies.length + this.merges.length > 0;
  }

  /** Whether a directive above the loop is all that it takes. */
  get isDirectiveOnly(): boolean {
    const additions = this.before.length + this.prologue.length + this.edits.length + this.after.length;
    return additions === 0 && this.head === undefined && !this.needsRegion;
  }
}
