import type { Tree } from "@yowasp/clang";
import { includedNames } from "../includes";
import { parentOf, resolve } from "../paths";

/** A file's content by its absolute path, or `undefined` if there is none. */
export type FileReader = (path: string) => string | Uint8Array | undefined;

/**
 * The user's files that a compilation may open. WebAssembly can't reach the disk, so they are found beforehand,
 * by following every `#include` whether or not its condition holds.
 */
export class Mounts {
  private readonly contents = new Map<string, string | Uint8Array | undefined>();

  constructor(
    private readonly read: FileReader,
    private readonly searchPath: readonly string[],
  ) {}

  /** Mounts a file and all that it may include. */
  add(path: string, content = this.read(path)): void {
    this.contents.set(path, content);
    if (content === undefined) return;
    for (const name of includedNames(content)) this.include(name, parentOf(path));
  }

  /** The paths of the files that are mounted. */
  paths(): string[] {
    return [...this.contents].flatMap(([path, content]) => (content === undefined ? [] : path));
  }

  /** Mounts each file that an `#include` of `name` in `folder` may mean, and tells whether any is new. */
  include(name: string, folder: string): boolean {
    let found = false;
    for (const start of [folder, ...this.searchPath]) {
      const path = resolve(start, name);
      if (this.contents.has(path)) continue;
      this.add(path);
      found ||= this.contents.get(path) !== undefined;
    }
    return found;
  }

  /**
   * Numbered files, and in `overlay.json` the clang VFS overlay that gives them their paths. The run time's own
   * file system would do for plain paths, but it ignores `..` and reserves `/usr`.
   */
  tree(directory: string): Tree {
    const files = [...this.contents].filter(([, content]) => content !== undefined);
    const roots = [
      { type: "directory", name: directory, contents: [] },
      ...files.map(([name], index) => ({ type: "file", name, "external-contents": `/.mounted/${index}` })),
    ];
    const overlay = JSON.stringify({ version: 0, "use-external-names": false, roots });
    return {
      ".mounted": {
        ...Object.fromEntries(files.map(([, content], index) => [index, content!])),
        "overlay.json": overlay,
      },
    };
  }
}
