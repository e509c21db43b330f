import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { bundle } from "../src/bundle";
import { entriesOf, libraries, needsNode } from "../src/workspace";

/** One value from each module that an entry point exports from, and the path of that module's source. */
function samplesOf(index) {
  const { statements } = ts.createSourceFile(index, readFileSync(index, "utf8"), ts.ScriptTarget.Latest);
  return statements
    .filter(ts.isExportDeclaration)
    .flatMap(({ isTypeOnly, exportClause, moduleSpecifier }) => {
      const value = isTypeOnly ? undefined : exportClause?.elements.find((each) => !each.isTypeOnly);
      return value?.propertyName === undefined && value && moduleSpecifier.text.startsWith(".")
        ? [[value.name.text, join(dirname(index), moduleSpecifier.text)]]
        : [];
    });
}

const portableEntries = libraries
  .flatMap((library) =>
    entriesOf(library).map((entry) => ({
      entry,
      index: join(library.folder, library.exports[entry.replace(library.name, ".")]["@x/source"]),
    })),
  )
  .filter(({ entry }) => !needsNode(entry));

describe.each(portableEntries)("$entry", ({ entry, index }) => {
  test("bundles for a browser, and to nothing when it is unused", () => {
    expect(bundle(`export * from "${entry}";`).length).toBeGreaterThan(0);
    expect(bundle(`import * as unused from "${entry}";`).length).toBe(0);
  });

  // A bundle of one source file can hold nothing from the modules that the file doesn't import.
  test("costs an importer no more than the module of what it imports", () => {
    const samples = samplesOf(index);
    expect(samples).not.toEqual([]);
    for (const [name, source] of samples) {
      const size = (from) => bundle(`export { ${name} } from ${JSON.stringify(from)};`).length;
      expect(size(entry), name).toBeLessThanOrEqual(1.02 * size(source) + 16);
    }
  });
});
