/** A path with `/` as its separator, and no `.` or `..` that can be removed by looking at the text. */
export function normalize(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return (/^[\\/]/.test(path) ? "/" : "") + parts.join("/");
}

/** `path` as seen from `directory`. */
export function resolve(directory: string, path: string): string {
  return normalize(/^([A-Za-z]:)?[\\/]/.test(path) ? path : `${directory}/${path}`);
}

export function parentOf(path: string): string {
  return resolve(path, "..");
}
