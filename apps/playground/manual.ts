import { readFile } from "node:fs/promises";
import { marked } from "marked";
import type { Plugin } from "vite";

const STYLE = `body { max-width: 860px; margin: auto; padding: 8px 16px 40px; font: 16px/1.55 system-ui, sans-serif }
img { max-width: 100% } pre, table { display: block; overflow-x: auto } table { border-collapse: collapse }
th, td { padding: 4px 10px; border: 1px solid #8886; text-align: left }`;

/** Adds `docs/playground.md` to the site as `manual.html`, so that a copy on any host has its manual. */
export function manual(): Plugin {
  const read = (name: string): Promise<Buffer> => readFile(new URL(`../../docs/${name}`, import.meta.url));
  return {
    name: "manual",
    async generateBundle() {
      const source = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,"><title>Loopscope playground: manual</title><style>${STYLE}</style>
<p><a href="./">Back to the playground</a></p>
${await marked(`${await read("playground.md")}`)}</html>\n`;
      this.emitFile({ type: "asset", fileName: "manual.html", source });
      this.emitFile({ type: "asset", fileName: "playground.png", source: await read("playground.png") });
    },
  };
}
