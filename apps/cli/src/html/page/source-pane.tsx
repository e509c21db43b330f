import { groupsByKey } from "@x/base";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { PageData } from "../data";
import { linkTo, VerdictBadge } from "./parts";

/** In pixels, as in the style sheet. */
const LINE_HEIGHT = 24;
/** Lines above and below the visible ones that are drawn too. */
const OVERSCAN = 40;

/** A file with a verdict beside each loop. Only the lines in view exist, since a file may have a quarter of a million. */
export function SourcePane({ data, chosen }: { data: PageData; chosen: number }) {
  const { file, line: first, endLine: last } = data.loops[chosen]!;
  const { name, text } = data.files[file]!;
  const lines = useMemo(() => text?.replace(/^\ufeff/, "").split(/\r\n?|\n/) ?? [], [text]);
  const loopsByLine = useMemo(
    () =>
      groupsByKey(
        [...data.loops.keys()].filter((index) => data.loops[index]!.file === file),
        (index) => data.loops[index]!.line,
      ),
    [data, file],
  );
  const pane = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const element = pane.current;
    if (element === null) return;
    const offset = (first - 1) * LINE_HEIGHT - element.scrollTop;
    if (offset < 0 || offset > element.clientHeight / 2) element.scrollTop = (first - 4) * LINE_HEIGHT;
    setTop(element.scrollTop);
  }, [first, file]);

  if (text === undefined) return <p class="muted">The source of {name} was not found.</p>;
  const start = Math.max(Math.floor(top / LINE_HEIGHT) - OVERSCAN, 0);
  const count = Math.ceil(innerHeight / LINE_HEIGHT) + 2 * OVERSCAN;
  return (
    <section
      class="source"
      ref={pane}
      aria-label={name}
      onScroll={({ currentTarget }) => setTop(currentTarget.scrollTop)}
    >
      <div style={{ height: `${lines.length * LINE_HEIGHT}px`, paddingTop: `${start * LINE_HEIGHT}px` }}>
        {lines.slice(start, start + count).map((code, at) => {
          const line = start + at + 1;
          return (
            <div key={line} class={first <= line && line <= last ? "line chosen" : "line"}>
              <span class="number">{line}</span>
              <span class="marks">
                {loopsByLine.get(line)?.map((index) => (
                  <a key={index} href={linkTo(index)}>
                    <VerdictBadge loop={data.loops[index]!} />
                  </a>
                ))}
              </span>
              {code}
            </div>
          );
        })}
      </div>
    </section>
  );
}
