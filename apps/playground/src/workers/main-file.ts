/** What the user's C is called. */
export const MAIN = "main.c";

/** Whether a file that clang or the debug information names is that one. */
export function isMain(file: string | undefined): boolean {
  return file?.split("/").at(-1) === MAIN;
}
