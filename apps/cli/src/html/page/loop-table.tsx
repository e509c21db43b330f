import { useMemo, useState } from "preact/hooks";
import { percent, plural } from "../../output/numbers";
import { MEANINGS } from "../../output/verdicts";
import type { PageData, PageLoop } from "../data";
import { linkTo, placeOf, VerdictBadge } from "./parts";

/** Rows are added on request, so that a report of any size stays quick. */
const PAGE_ROWS = 100;

const KINDS = ["race", ...Object.keys(MEANINGS)];
const kindOf = (loop: PageLoop) => (loop.hasRace ? "race" : loop.verdict);
const { compare } = new Intl.Collator("en");

const ORDERS = {
  Work: (a, b) => b.inclusive - a.inclusive,
  Loop: (a, b, { files }) => compare(files[a.file]!.name, files[b.file]!.name) || a.line - b.line,
  Function: (a, b) => compare(a.owner, b.owner),
  Verdict: (a, b) => KINDS.indexOf(kindOf(a)) - KINDS.indexOf(kindOf(b)),
  "Next step": (a, b) => compare(a.step, b.step),
} satisfies Record<string, (a: PageLoop, b: PageLoop, data: PageData) => number>;

type Column = keyof typeof ORDERS;

/** Every loop, to sort and filter. */
export function LoopTable({ data }: { data: PageData }) {
  const [query, setQuery] = useState("");
  const [kind, setKind] = useState<string>();
  const [order, setOrder] = useState({ column: "Work" as Column, sign: 1 });
  const [limit, setLimit] = useState(PAGE_ROWS);
  const sorted = useMemo(
    () =>
      data.loops
        .map((loop, index) => ({
          loop,
          index,
          words: `${placeOf(data, loop)} ${loop.owner} ${loop.step}`.toLowerCase(),
        }))
        .sort((a, b) => order.sign * ORDERS[order.column](a.loop, b.loop, data)),
    [data, order],
  );
  const terms = query.toLowerCase().split(/\s+/);
  const found = sorted.filter(({ words }) => terms.every((term) => words.includes(term)));
  const rows = found.filter(({ loop }) => kind === undefined || kindOf(loop) === kind);
  // Work starts with the most, and the other columns with the least.
  const directionOf = (column: Column) =>
    (column === "Work") === order.sign > 0 ? "descending" : "ascending";

  return (
    <section>
      <h2>All loops</h2>
      <div class="filters">
        <input
          type="search"
          aria-label="Filter the loops"
          placeholder="File, function or next step"
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        />
        {KINDS.filter((each) => data.loops.some((loop) => kindOf(loop) === each)).map((each) => (
          <button
            key={each}
            type="button"
            class={each}
            title={MEANINGS[each as keyof typeof MEANINGS]}
            aria-pressed={kind === each}
            onClick={() => setKind(kind === each ? undefined : each)}
          >
            {each} {found.filter(({ loop }) => kindOf(loop) === each).length}
          </button>
        ))}
      </div>
      <table>
        <thead>
          <tr>
            {(Object.keys(ORDERS) as Column[]).map((column) => (
              <th key={column} aria-sort={order.column === column ? directionOf(column) : undefined}>
                <button
                  type="button"
                  onClick={() => setOrder({ column, sign: order.column === column ? -order.sign : 1 })}
                >
                  {column}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit).map(({ loop, index }) => (
            <tr key={index}>
              <td>{percent(loop.inclusive)}</td>
              <td>
                <a href={linkTo(index)}>
                  <code>{placeOf(data, loop)}</code>
                </a>
              </td>
              <td>{loop.owner}</td>
              <td>
                <VerdictBadge loop={loop} />
              </td>
              <td>
                <span class="step">{loop.step}</span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="actions">
        {rows.length > limit && (
          <button type="button" onClick={() => setLimit(limit + 5 * PAGE_ROWS)}>
            Show more
          </button>
        )}
        <span class="muted" role="status">
          {Math.min(limit, rows.length)} of {plural(rows.length, "loop")}. Here a loop's work includes that of
          the loops inside it and of its callees.
        </span>
      </p>
    </section>
  );
}
