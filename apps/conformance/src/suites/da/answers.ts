/** What a printer allows in one loop. */
interface Level {
  /** Some of `<`, `=` and `>`. */
  readonly directions: string;
  readonly distance: bigint | undefined;
}

/** One pair in the output of `print<da>`. */
export interface Answer {
  readonly function: string;
  readonly pair: string;
  readonly text: string;
  /** The source is the sink, so the same iteration is no dependence. */
  readonly isSelf: boolean;
  /** LLVM's answer holds only if run-time checks pass. */
  readonly assumes: readonly string[];
  readonly claim: "none" | "confused" | readonly Level[];
}

const directionOf = (distance: bigint): string => (distance > 0n ? "<" : distance < 0n ? ">" : "=");

function readLevel(entry: string): Level {
  const text = entry.replace(/^p|p$/g, "");
  if (/^-?\d+$/.test(text)) return { directions: directionOf(BigInt(text)), distance: BigInt(text) };
  return { directions: /^[<=>]+$/.test(text) ? text : "<=>", distance: text === "=" ? 0n : undefined };
}

function readClaim(text: string): Answer["claim"] {
  if (text === "none" || text === "confused") return text;
  // A symbolic distance is in parentheses, and may hold spaces.
  let vector = /\[(.*?)(\|<)?\]/.exec(text)![1]!;
  while (vector.includes("(")) vector = vector.replace(/\([^()]*\)/g, "*");
  return vector.split(" ").filter(Boolean).map(readLevel);
}

export function readAnswers(output: string): Answer[] {
  return output
    .split(/^Printing analysis 'Dependence Analysis' for function /m)
    .slice(1)
    .flatMap((section) => {
      const [title, ...pairs] = section.split(/^Src: */m);
      const entries = pairs.map((entry) =>
        entry
          .trimEnd()
          .split("\n")
          .map((line) => line.trim()),
      );
      // Each of n instructions is paired with itself, and then with those after it.
      let row = (Math.sqrt(8 * entries.length + 1) - 1) / 2;
      let nextSelf = 0;
      return entries.map(([pair, verdict, , ...assumes], index): Answer => {
        const isSelf = index === nextSelf;
        if (isSelf) nextSelf += row--;
        const text = /da analyze - (.*)!/.exec(verdict!)![1]!;
        return {
          function: title!.trim().slice(1, -2),
          pair: pair!,
          text,
          isSelf,
          assumes,
          claim: readClaim(text),
        };
      });
    });
}

/** Whether the answer allows two iterations that are this far apart in the common loops. */
export function allows({ claim }: Answer, distances: readonly bigint[]): boolean {
  if (typeof claim === "string") return claim === "confused";
  return claim.every(
    ({ directions, distance }, k) =>
      directions.includes(directionOf(distances[k]!)) && (distance ?? distances[k]) === distances[k],
  );
}

/** Whether `a` allows no direction or distance that `b` rules out. `confused` is less than any vector. */
export function isAsPrecise(a: Answer, b: Answer): boolean {
  const claimOf = ({ claim, isSelf }: Answer): Answer["claim"] =>
    isSelf && typeof claim !== "string" && claim.every(({ directions }) => directions === "=")
      ? "none"
      : claim;
  const [ours, theirs] = [claimOf(a), claimOf(b)];
  if (ours === "none" || theirs === "confused") return true;
  if (ours === "confused" || theirs === "none") return false;
  return ours.every(({ directions, distance }, k) => {
    const other = theirs[k];
    return (
      other !== undefined &&
      [...directions].every((d) => other.directions.includes(d)) &&
      (other.distance ?? distance) === distance
    );
  });
}
