import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { EXAMPLES, type Example } from "../gallery";

/** The button that opens the gallery, and the gallery. */
export function GalleryDialog({ onChoose }: { onChoose(example: Example): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const group = (view: Example["view"], title: string): JSX.Element => (
    <section>
      <h3>{title}</h3>
      <div class="examples">
        {EXAMPLES.filter((example) => example.view === view).map((example) => (
          <button key={example.title} type="submit" onClick={() => onChoose(example)}>
            <strong>{example.title}</strong>
            <span>{example.lesson.split(/(?<=\.) /)[0]}</span>
          </button>
        ))}
      </div>
    </section>
  );
  return (
    <>
      <button type="button" class="primary" onClick={() => dialog.current!.showModal()}>
        Examples
      </button>
      <dialog ref={dialog} aria-label="Examples">
        <form method="dialog">
          <header>
            <h2>Examples</h2>
            <button type="submit">Close</button>
          </header>
          {group("loops", "Loops")}
          {group("sparse", "Sparse")}
        </form>
      </dialog>
    </>
  );
}
