import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { ShownLoop } from "../workers/analysis";
import { SIGNS } from "./wording";

class Badge extends WidgetType {
  constructor(
    readonly loop: ShownLoop,
    readonly isSelected: boolean,
    readonly select: (id: string) => void,
  ) {
    super();
  }

  override eq({ loop, isSelected }: Badge): boolean {
    return loop.id === this.loop.id && loop.verdict === this.loop.verdict && isSelected === this.isSelected;
  }

  toDOM(): HTMLElement {
    const { id, verdict } = this.loop;
    const button = document.createElement("button");
    button.type = "button";
    button.className = `badge ${verdict}`;
    button.textContent = `${SIGNS[verdict]} ${verdict}`;
    button.title = `Show the loop ${id}`;
    // The keyboard selects loops in the list beside the picture, which is not rebuilt under its focus.
    button.tabIndex = -1;
    button.dataset.verdict = verdict;
    button.dataset.loop = id;
    button.ariaPressed = `${this.isSelected}`;
    button.addEventListener("click", () => this.select(id));
    return button;
  }
}

const replaceBadges = StateEffect.define<DecorationSet>();

/** The badges move with the text until new verdicts arrive. */
export const badges: StateField<DecorationSet> = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (set, { changes, effects }) =>
    effects.find((effect) => effect.is(replaceBadges))?.value ?? set.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** Puts each loop's verdict at the end of its first line. */
export function showBadges(
  text: Text,
  loops: readonly ShownLoop[],
  selected: string | undefined,
  select: (id: string) => void,
): StateEffect<DecorationSet> {
  const widgets = loops.map((loop) =>
    Decoration.widget({ widget: new Badge(loop, loop.id === selected, select), side: 1 }).range(
      text.line(Math.min(Math.max(loop.editorLine, 1), text.lines)).to,
    ),
  );
  return replaceBadges.of(Decoration.set(widgets, true));
}
