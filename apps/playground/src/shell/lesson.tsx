import type { JSX } from "preact";
import type { Example } from "../gallery";

/** What an example teaches. */
export function Lesson({ example, onHide }: { readonly example: Example; onHide(): void }): JSX.Element {
  return (
    <aside class="lesson">
      <p>
        <strong>{example.title}.</strong> {example.lesson}
      </p>
      <button type="button" class="quiet" aria-label="Hide the lesson" onClick={onHide}>
        ×
      </button>
    </aside>
  );
}
