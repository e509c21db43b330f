const CONTROLS = "button, select, input, summary, a[href], [contenteditable=true], [tabindex='0']";

/**
 * When the control that has the focus is removed, as Undo is by its last use, a browser gives the focus to the page,
 * and the keyboard loses its place. This gives it to the first control in the nearest part that remains.
 */
export function keepFocus(root: HTMLElement): void {
  let path: Element[] = [];
  root.addEventListener("focusin", (event) => {
    path = event.composedPath().filter((target) => target instanceof Element);
  });
  // A click on plain text means to leave the control.
  document.addEventListener("pointerdown", ({ target }) => {
    if (!(target instanceof Node && path[0]?.contains(target))) path = [];
  });
  new MutationObserver(() => {
    if (path[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const remaining = path.filter(({ isConnected }) => isConnected);
    path = [];
    remaining
      .flatMap((part) => [...part.querySelectorAll<HTMLElement>(CONTROLS)])
      .find((control) => control.checkVisibility())
      ?.focus({ preventScroll: true });
  }).observe(root, { childList: true, subtree: true });
}
