import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { SparseProps } from "../sparse/view";
import { Problems } from "./parts";

type View = typeof import("../sparse/view");

let loaded: View | undefined;

/** The sparse view, whose script is fetched when it is first shown. */
export function LazySparseView(props: SparseProps): JSX.Element {
  const [view, setView] = useState<View | "failed" | undefined>(loaded);
  useEffect(() => {
    import("../sparse/view").then(
      (module) => {
        loaded = module;
        setView(module);
      },
      () => setView("failed"),
    );
  }, []);
  if (view === undefined) return <p class="empty">Loading…</p>;
  if (view !== "failed") return <view.SparseView {...props} />;
  // A browser remembers that an import failed, so only a reload tries again. The address holds the state.
  return (
    <Problems problems={[{ message: "This view could not be loaded. Check the connection, then reload." }]}>
      <button type="button" onClick={() => location.reload()}>
        Reload
      </button>
    </Problems>
  );
}
