import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Example, exampleOf, FIRST_STATE } from "../gallery";
import { LoopsView } from "../loops/view";
import type { Files } from "../sparse/files";
import { decodeState, encodeState, type State } from "../state";
import { GalleryDialog } from "./gallery-dialog";
import icon from "./icon.svg";
import { Introduction } from "./introduction";
import { LazySparseView } from "./lazy-sparse";
import { Lesson } from "./lesson";
import { CopyButton, Problems, Segments } from "./parts";
import { toggleTheme } from "./theme";

const MANUAL: string = import.meta.env.VITE_MANUAL ?? "manual.html";

interface Page {
  readonly state: State;
  /** Those that were dropped on the sparse statement's operands. They go when an example or a link replaces it. */
  readonly files: Files;
  /** Why the link could not be opened. */
  readonly problem?: string;
  /** Whether the address already says all this. */
  readonly isInAddress?: boolean;
  /** The example whose lesson was closed. */
  readonly hidden?: Example;
}

function readAddress(last?: Page): Page {
  const link = location.hash.length > 1 ? decodeState(location.hash.slice(1)) : {};
  const page = { state: FIRST_STATE, ...link, isInAddress: true };
  const isSameStatement = last?.state.sparse.expression === page.state.sparse.expression;
  return { ...page, files: isSameStatement ? last.files : new Map() };
}

function linkTo(state: State): string {
  return new URL(`#${encodeState(state)}`, location.href).href;
}

/** The page: its header, its link and one of its two views. */
export function App(): JSX.Element {
  const [page, setPage] = useState(() => readAddress());
  const { state, files, problem, hidden } = page;
  useEffect(() => {
    const follow = (): void => setPage(readAddress);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => {
    // Browsers limit how often the address may change.
    const timer = page.isInAddress
      ? undefined
      : setTimeout(() => history.replaceState(null, "", linkTo(page.state)), 300);
    return () => clearTimeout(timer);
  }, [page]);

  const change = (update: (state: State) => Partial<State>): void =>
    setPage((last) => ({
      state: { ...last.state, ...update(last.state) },
      files: last.files,
      hidden: last.hidden,
    }));
  function open(chosen: Example): void {
    const next = { ...state, view: chosen.view, [chosen.view]: chosen.states[0] };
    // Back returns to what the example replaces.
    history.replaceState(null, "", linkTo(state));
    history.pushState(null, "", linkTo(next));
    setPage({ state: next, files: chosen.view === "sparse" ? new Map() : files, isInAddress: true });
  }
  const example = exampleOf(state);
  const lesson = example && example !== hidden && (
    <Lesson example={example} onHide={() => setPage((last) => ({ ...last, hidden: example }))} />
  );

  return (
    <>
      <header class="top">
        <h1>
          <img src={icon} alt="" width="26" height="26" />
          Loopscope
        </h1>
        <Segments
          label="View"
          options={[
            ["loops", "Loops"],
            ["sparse", "Sparse"],
          ]}
          value={state.view}
          onChange={(view) => change(() => ({ view }))}
        />
        <div class="actions">
          <GalleryDialog onChoose={open} />
          <CopyButton
            label="Copy link"
            copied={files.size > 0 ? "Copied, without your files" : undefined}
            text={() => linkTo(state)}
          />
          <a class="button" href={MANUAL} target="_blank" rel="noopener">
            Manual
          </a>
          <button type="button" aria-label="Light / dark" title="Light / dark" onClick={toggleTheme}>
            ◑
          </button>
        </div>
      </header>
      <main>
        <Problems problems={problem === undefined ? [] : [{ message: problem }]} />
        <Introduction view={state.view} />
        {state.view === "loops" ? (
          <LoopsView
            state={state.loops}
            lesson={lesson}
            update={(part) => change(({ loops }) => ({ loops: { ...loops, ...part } }))}
          />
        ) : (
          <LazySparseView
            state={state.sparse}
            files={files}
            lesson={lesson}
            update={(part) => change(({ sparse }) => ({ sparse: { ...sparse, ...part } }))}
            updateFiles={(update) => setPage((last) => ({ ...last, files: update(last.files) }))}
          />
        )}
        <footer class="note">
          <a href="THIRD-PARTY-NOTICES.txt">Third-party licences</a>
        </footer>
      </main>
    </>
  );
}
