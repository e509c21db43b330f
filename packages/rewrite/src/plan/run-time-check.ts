// Writes a loop's checks as a few named lines. Their size grows linearly with the arrays.

import type { RunTimeChecks } from "../survey/checks";
import { conjunction } from "../survey/code";
import type { Scan } from "../survey/facts";
import { block, roomAt, wrapped } from "../text/lines";
import type { Site } from "./site";

/** With more pairs than this, the ranges go into a table. */
const MAX_PAIRS = 6;

/** Checks as C. */
export interface WrittenCheck {
  /** To be tested first, in order. */
  readonly conditions: readonly string[];
  /** What the ranges and scans test, for a comment. */
  readonly claims: readonly string[];
  /** Statements that may run once the conditions hold, and that leave the answer in the flag. Empty if there is no more to test. */
  statements(flag: string): string[];
}

/** Refuses checks whose names would mean something else at the site. */
export function writeCheck(site: Site, checks: RunTimeChecks, scans: readonly Scan[] = []): WrittenCheck {
  const conditions = checks.conditions.map((code) => site.accept(code));
  for (const code of [
    ...checks.ranges.map(({ code }) => code),
    ...scans.flatMap(({ start, length, bounds }) => [start, length, ...bounds]),
  ])
    site.accept(code);
  const overlap = (flag: string) =>
    checks.pairs.length === 0
      ? []
      : checks.pairs.length <= MAX_PAIRS
        ? pairwise(site, checks, flag)
        : tabled(site, checks, flag);
  return {
    conditions,
    claims: [...describeOverlaps(checks), ...scans.map(({ text }) => `${text} holds`)],
    statements: (flag) => [...overlap(flag), ...scans.flatMap((scan) => scanLines(site, scan, flag))],
  };
}

function listed(names: readonly string[], word: string): string {
  return names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} ${word} ${names.at(-1)}`;
}

function describeOverlaps({ ranges, pairs }: RunTimeChecks): string[] {
  const written = ranges.filter(({ isWritten }) => isWritten);
  if (pairs.length === 0) return [];
  if (written.length > 2) return ["no array that the loop writes overlaps another"];
  return written.flatMap((range) => {
    const at = ranges.indexOf(range);
    const others = pairs.flatMap(({ ranges: both }) =>
      both.includes(at)
        ? both.filter((other) => other !== at && (other > at || !ranges[other]!.isWritten))
        : [],
    );
    const names = [...new Set(others)].map((other) => ranges[other]!.name);
    return names.length === 0
      ? []
      : [`${range.name} doesn't overlap ${names.length > 5 ? "the other arrays" : listed(names, "or")}`];
  });
}

function pairwise(site: Site, { ranges, pairs }: RunTimeChecks, flag: string): string[] {
  const room = roomAt(site.style, 2);
  const names = ranges.map(({ name }) => site.fresh.take(`${name.replace(/^.*(\.|->)(?=\w)/, "")}_range`));
  const tests = pairs.map(({ ranges: [a, b], mayCoincide }) => {
    const apart = `loopscope_apart(${names[a]}, ${names[b]})`;
    return mayCoincide ? `${names[a]}[0] == ${names[b]}[0] || ${apart}` : apart;
  });
  return [
    ...ranges.flatMap(({ code }, at) =>
      wrapped(`const unsigned long long ${names[at]}[] = loopscope_range(${code.text});`, room),
    ),
    ...wrapped(`${flag} = ${conjunction(tests)};`, room),
  ];
}

/** Each range that is written is compared with all the later ones. */
function tabled(site: Site, { ranges, pairs }: RunTimeChecks, flag: string): string[] {
  const { style } = site;
  const room = roomAt(style, 3);
  const mustDiffer = new Set(
    pairs.flatMap(({ ranges: both, mayCoincide }) =>
      mayCoincide
        ? []
        : both.filter((at) => !ranges[at]!.isWritten || both.every((each) => ranges[each]!.isWritten)),
    ),
  );
  const order = [...ranges.keys()].sort(
    (a, b) => Number(ranges[b]!.isWritten) - Number(ranges[a]!.isWritten),
  );
  const written = ranges.filter(({ isWritten }) => isWritten).length;
  const [table, inPlace, w, r] = ["ranges", "in_place", "w", "r"].map((wish) => site.fresh.take(wish));
  const isMixed =
    mustDiffer.size > 0 &&
    order.some((at) => ranges[at]!.isWritten && !mustDiffer.has(at)) &&
    pairs.some(({ mayCoincide }) => mayCoincide);
  const isSame = `${table}[${w}][0] == ${table}[${r}][0]`;
  const excuse =
    mustDiffer.size === 0
      ? `${isSame} || `
      : isMixed
        ? `(${inPlace}[${w}] && ${inPlace}[${r}] && ${isSame}) || `
        : "";
  const rows = order.flatMap((at) => wrapped(`loopscope_range(${ranges[at]!.code.text}),`, room));
  return [
    `/* The first ${written === 1 ? "is" : `${written} are`} written. */`,
    ...block(`const unsigned long long ${table}[][3] =`, rows, style).with(-1, "};"),
    ...(isMixed
      ? wrapped(
          `const char ${inPlace}[] = { ${order.map((at) => Number(!mustDiffer.has(at))).join(", ")} };`,
          room,
        )
      : []),
    `int ${w}, ${r};`,
    `for (${w} = 0; ${w} < ${written}; ${w}++)`,
    `${style.step}for (${r} = ${w} + 1; ${r} < ${ranges.length}; ${r}++)`,
    ...wrapped(`${flag} &= ${excuse}loopscope_apart(${table}[${w}], ${table}[${r}]);`, roomAt(style, 4)).map(
      (line) => style.step.repeat(2) + line,
    ),
  ];
}

function scanLines(site: Site, { fact, start, length, bounds }: Scan, flag: string): string[] {
  const { style } = site;
  const room = roomAt(style, 4);
  const [k, count] = [site.fresh.take("k"), site.fresh.take("length")];
  const element = `${start.text}[${k}]`;
  const each = (from: number, statement: string) => [
    `for (${k} = ${from}; ${k} < ${count}; ${k}++)`,
    ...wrapped(statement, room).map((line) => style.step + line),
  ];
  const opening = [`const long long ${count} = ${length.text};`, `long long ${k};`];
  switch (fact) {
    case "increasing":
      return block(
        `if (${flag})`,
        [...opening, ...each(1, `${flag} &= ${start.text}[${k} - 1] <= ${element};`)],
        style,
      );
    case "range":
      return block(
        `if (${flag})`,
        [
          ...opening,
          ...each(
            0,
            `${flag} &= (long long)${element} >= (${bounds[0]!.text}) && (long long)${element} <= (${bounds[1]!.text});`,
          ),
        ],
        style,
      );
    case "unique": {
      // Each value marks a byte of its own. Values that are negative or spread too widely fail the test.
      const [limit, seen] = [site.fresh.take("limit"), site.fresh.take("seen")];
      const library = site.allocatorPrefix();
      return block(
        `if (${flag})`,
        [
          ...opening,
          `const unsigned long long ${limit} = 16 * ${count};`,
          `char *const ${seen} = (char *)${library}calloc(${limit}, 1);`,
          `${flag} = ${seen} != 0;`,
          ...each(
            0,
            `${flag} = ${flag} && (unsigned long long)${element} < ${limit} && !${seen}[${element}]++;`,
          ),
          `${library}free(${seen});`,
        ],
        style,
      );
    }
  }
}
