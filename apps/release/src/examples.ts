import { transformSync } from "esbuild";

/** A block of TypeScript from a page, with the lines that its `// →` comments say it prints. */
export interface Example {
  readonly typescript: string;
  readonly javascript: string;
  readonly output: string;
}

/** A Markdown page's fenced blocks, in order. */
export function fencedBlocks(markdown: string): { language: string; code: string }[] {
  return [...markdown.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, code]) => ({
    language: language!,
    code: code!,
  }));
}

/** The contents of those in one language. */
export function codeBlocks(markdown: string, language: string): string[] {
  return fencedBlocks(markdown).flatMap((block) => (block.language === language ? block.code : []));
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
