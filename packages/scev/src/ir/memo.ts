/** Questions that may be open at once, one inside another. Deeper ones get their fallback. */
const MAX_DEPTH = 160;
/** An answer is worked out anew at most this often, which keeps the total work linear. */
const MAX_RETRIES = 3;
/** Stands for the depth of no open question: it is greater than all. */
const NO_QUESTION = MAX_DEPTH + 1;

interface Entry {
  value: unknown;
  state: "open" | "done" | "dropped";
  /** For an open entry its own depth; for a provisional one, that of the outermost open question it leans on. */
  leansOn: number;
  retries: number;
}

/**
 * Caches questions that may depend on each other in a cycle, as a loop's count and its values do. A question
 * that is asked while it is open gets a fallback, which is true but says little. Answers that used a fallback
 * are true as well, and are dropped when the open question has its answer, so that they can improve.
 */
export class Questions {
  /** For each open question, the answers that lean on it. */
  readonly #provisional: (Entry[] | undefined)[] = [];
  #leansOn = NO_QUESTION;

  get depth(): number {
    return this.#provisional.length;
  }

  memo<Key, Answer>(compute: (key: Key) => Answer, fallback: (key: Key) => Answer): Memo<Key, Answer> {
    const entries = new Map<Key, Entry>();
    const get = (key: Key): Answer => {
      let entry = entries.get(key);
      if (entry !== undefined && entry.state !== "dropped") {
        this.#leansOn = Math.min(this.#leansOn, entry.leansOn);
        return entry.state === "open" ? fallback(key) : (entry.value as Answer);
      }
      if (this.depth >= MAX_DEPTH) return fallback(key);
      entry ??= { value: undefined, state: "open", leansOn: 0, retries: 0 };
      entries.set(key, entry);
      const outer = this.#open(entry);
      try {
        entry.value = compute(key);
        entry.state = "done";
      } finally {
        this.#close(entry, outer);
      }
      return entry.value as Answer;
    };
    return { get, has: (key) => (entries.get(key)?.state ?? "dropped") !== "dropped" };
  }

  #open(entry: Entry): number {
    const outer = this.#leansOn;
    entry.state = "open";
    entry.leansOn = this.depth;
    this.#provisional.push(undefined);
    this.#leansOn = NO_QUESTION;
    return outer;
  }

  #close(entry: Entry, outer: number): void {
    this.#provisional.pop()?.forEach(release);
    // Still open only if its computation threw.
    if (entry.state === "open") entry.state = "dropped";
    const isProvisional = this.#leansOn < this.depth;
    entry.leansOn = isProvisional ? this.#leansOn : NO_QUESTION;
    if (isProvisional && !this.#provisional[this.#leansOn]?.push(entry))
      this.#provisional[this.#leansOn] = [entry];
    this.#leansOn = Math.min(outer, entry.leansOn);
  }
}

/** The question that the entry leaned on has its answer. */
function release(entry: Entry): void {
  entry.leansOn = NO_QUESTION;
  if (entry.retries++ < MAX_RETRIES) entry.state = "dropped";
}

export interface Memo<Key, Answer> {
  get(key: Key): Answer;
  /** Whether `get` would return at once. */
  has(key: Key): boolean;
}
