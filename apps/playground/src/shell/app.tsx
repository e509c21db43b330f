import type { JSX } from "preact";
import { lazy, Suspense } from "preact/compat";
import { useEffect, useState } from "preact/hooks";
import { type Example, exampleOf, FIRST_STATE } from "../gallery";
import { LoopsView } from "../loops/view";
import { decodeState, encodeState, type State } from "../state";
import { GalleryDialog } from "./gallery-dialog";
import icon from "./icon.svg";
import { CopyButton, Problems, Segments } from "./parts";

const SparseView = lazy(async () => (await import("../sparse/view")).SparseView);

interface Page {
  readonly state: State;
  /** Why the link could not be opened. */
  readonly problem?: string;
  /** Whether the address already says all this. */
  readonly isInAddress?: boolean;
  /** Its lesson stays up while the reader tries what it suggests. */
  readonly example?: Example;
}

function readAddress(): Page {
  const link = location.hash.length > 1 ? decodeState(location.hash.slice(1)) : {};
  const page = { state: FIRST_STATE, ...link, isInAddress: true };
  return { ...page, example: exampleOf(page.state) };
}

/** The name of the function or the result: an edit that keeps it is still about the same example. */
function subjectOf({ view, loops, sparse }: State): string | undefined {
  return (view === "loops" ? loops.source : sparse.expression).split("(", 1)[0];
}

function linkTo(state: State): string {
  return new URL(`#${encodeState(state)}`, location.href).href;
}

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = current === "dark" ? "light" : "dark";
}

/** The page: its header, its link and one of its two views. */
export function App(): JSX.Element {
  const [page, setPage] = useState(readAddress);
  const { state, problem, example } = page;
  useEffect(() => {
    const follow = (): void => setPage(readAddress());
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
    setPage((last) => {
      const next = { ...last.state, ...update(last.state) };
      const isSameSubject = subjectOf(next) === subjectOf(last.state);
      return { state: next, example: isSameSubject ? last.example : exampleOf(next) };
    });
  function open(chosen: Example): void {
    const { title: _title, lesson: _lesson, ...part } = chosen;
    // Back returns to what the example replaces.
    history.replaceState(null, "", linkTo(state));
    history.pushState(null, "", linkTo({ ...state, ...part }));
    setPage({ state: { ...state, ...part }, example: chosen, isInAddress: true });
  }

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
          <CopyButton label="Copy link" text={() => linkTo(state)} />
          <button type="button" onClick={toggleTheme}>
            Light / dark
          </button>
        </div>
      </header>
      <main>
        <Problems problems={problem === undefined ? [] : [{ message: problem }]} />
        {example && (
          <aside class="lesson">
            <p>
              <strong>{example.title}.</strong> {example.lesson}
            </p>
            <button
              type="button"
              class="quiet"
              aria-label="Hide the lesson"
              onClick={() => setPage({ ...page, example: undefined })}
            >
              ×
            </button>
          </aside>
        )}
        {state.view === "loops" ? (
          <LoopsView
            state={state.loops}
            update={(part) => change(({ loops }) => ({ loops: { ...loops, ...part } }))}
          />
        ) : (
          <Suspense fallback={<p class="empty">Loading…</p>}>
            <SparseView
              state={state.sparse}
              update={(part) => change(({ sparse }) => ({ sparse: { ...sparse, ...part } }))}
            />
          </Suspense>
        )}
        <footer class="note">
          <a href="THIRD-PARTY-NOTICES.txt">Third-party licences</a>
        </footer>
      </main>
    </>
  );
}
