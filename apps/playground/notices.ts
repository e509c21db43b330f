import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Plugin } from "vite";

const PACKAGE_FOLDER = /^[^\0].*\/node_modules\/(@[^/]+\/)?[^/]+/;

/** The WebAssembly clang comes with no licence file. TypeScript's is the plain text of the Apache License. */
function clangLicence(): string {
  const apache = readFileSync(createRequire(import.meta.url).resolve("typescript/LICENSE.txt"), "utf8");
  return `A build of clang and libc++ from the LLVM Project (https://llvm.org/LICENSE.txt), with the headers and libraries of
wasi-libc and musl (https://github.com/WebAssembly/wasi-libc), by https://github.com/YoWASP/clang. Its README puts
it under the Apache License 2.0, which follows.\n\n${apache}`;
}

function noticeOf(folder: string): string {
  const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  if (file === undefined && name !== "@yowasp/clang")
    throw new Error(`${name} is bundled, but has no licence file`);
  const text = file === undefined ? clangLicence() : readFileSync(join(folder, file), "utf8");
  return `${name} ${version}\n\n${text.trim()}\n`;
}

/** Writes the licences of all bundled packages. Vite's own `build.license` leaves out those of workers. */
export function thirdPartyNotices(): { readonly inWorker: () => Plugin; readonly inPage: Plugin } {
  const folders = new Set<string>();
  const collect = (): Plugin => ({
    name: "collect-packages",
    renderChunk(_code, { moduleIds }) {
      for (const folder of moduleIds.flatMap((id) => PACKAGE_FOLDER.exec(id)?.[0] ?? [])) folders.add(folder);
    },
  });
  const inPage: Plugin = {
    ...collect(),
    generateBundle() {
      const notices = [
        "The playground includes code from these packages.\n",
        ...[...folders].map(noticeOf).sort(),
      ];
      const source = notices.join(`\n${"-".repeat(80)}\n\n`);
      this.emitFile({ type: "asset", fileName: "THIRD-PARTY-NOTICES.txt", source });
    },
  };
  return { inWorker: collect, inPage };
}
