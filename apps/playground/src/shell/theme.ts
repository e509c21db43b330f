const KEY = "loopscope-theme";

/** A browser that blocks site data throws on any use of storage. The theme then lasts only for the visit. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

/** Applies the theme that was last chosen. Until one is, the page follows the system. */
export function restoreTheme(): void {
  withStorage((storage) => {
    const theme = storage.getItem(KEY);
    if (theme !== null) document.documentElement.dataset.theme = theme;
  });
}

export function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const theme = current === "dark" ? "light" : "dark";
  dataset.theme = theme;
  withStorage((storage) => storage.setItem(KEY, theme));
}
