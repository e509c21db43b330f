import { transformSync } from "esbuild";

/** A block of TypeScript from a page, with the lines that its `// →` comments say it prints. */
export interface Example {
  readonly typescript: string;
  readonly javascript: string;
  readonly output: string;
}

/** The contents of a Markdown page's fenced blocks in one language. */
export function codeBlocks(markdown: string, language: string): string[] {
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```$/gms)]
    .filter(([, fence]) => fence === language)
    .map(([, , code]) => code!);
}

/** The blocks of TypeScript in the doc comments of a source file. */
export function commentExamples(source: string): string[] {
  const comments = source.match(/^ *\/\*\*$.*?\*\//gms) ?? [];
  return comments.flatMap((comment) => codeBlocks(comment.replace(/^ *\* ?/gm, ""), "ts"));
}

export function exampleOf(typescript: string): Example {
  return {
    typescript,
    javascript: transformSync(typescript, { loader: "ts", target: "node20" }).code,
    output: [...typescript.matchAll(/\/\/ → ?(.*)$/gm)].map(([, line]) => `${line}\n`).join(""),
  };
}
