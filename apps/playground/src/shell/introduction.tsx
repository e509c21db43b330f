import type { JSX } from "preact";
import { Tag } from "../loops/verdict";
import type { State } from "../state";

/** What a view is for. */
export function Introduction({ view }: Pick<State, "view">): JSX.Element {
  return view === "loops" ? (
    <p class="introduction">
      <strong>See which loops can run in parallel or be reordered, and why.</strong> Paste your own C
      function, or open an example. <Tag answer="carried" /> means that a loop can’t run in parallel: one
      iteration depends on another.
    </p>
  ) : (
    <p class="introduction">
      <strong>See the loops that compute a sparse tensor expression.</strong> Type your own, choose how each
      tensor is stored, and run the kernel on samples or on your files.
    </p>
  );
}
