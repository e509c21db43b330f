import { render } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PageData } from "../data";
import { LoopTable } from "./loop-table";
import { LoopView } from "./loop-view";
import { Overview } from "./overview";
import "./style.css";

/** The index of the loop that the address names, so that links and the Back button work. */
function useChosenLoop({ loops }: PageData): number | undefined {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const index = Number(/^#loop-(\d+)$/.exec(hash)?.[1]);
  return index < loops.length ? index : undefined;
}

function Report({ data }: { data: PageData }) {
  const chosen = useChosenLoop(data);
  const isOverview = chosen === undefined;
  const overviewScroll = useRef(0);
  useLayoutEffect(() => {
    scrollTo(0, isOverview ? overviewScroll.current : 0);
    if (!isOverview) return undefined;
    const remember = () => {
      overviewScroll.current = scrollY;
    };
    addEventListener("scroll", remember);
    return () => removeEventListener("scroll", remember);
  }, [isOverview]);
  return (
    <>
      {/* It stays mounted, to keep the table's filter and order. */}
      <main class="overview" hidden={!isOverview}>
        <Overview data={data} />
        <LoopTable data={data} />
      </main>
      {chosen !== undefined && <LoopView data={data} index={chosen} />}
    </>
  );
}

const data: PageData = JSON.parse(document.getElementById("data")!.textContent!);
document.title = `${data.title} · Loopscope report`;
render(<Report data={data} />, document.getElementById("report")!);
