import { expect, test } from "vitest";
import { packageNamed, withRequirements } from "../src/workspace";
import { textOf } from "./pages";

const rows = new Map(
  [
    ...textOf("docs/packages.md").matchAll(
      /^\| `(@x\/[\w-]+)` +\| `([\w,-]+)`(?:, and those of `(.+)`)? +\|$/gm,
    ),
  ].map(([, library, own, inherited]) => [library, { own: own.split(","), inherited }]),
);

function listedFor(library) {
  const { own, inherited } = rows.get(library);
  return [...own.map((name) => `@x/${name}`), ...(inherited === undefined ? [] : listedFor(inherited))];
}

test("the manual lists exactly the tarballs that a library needs", () => {
  expect([...rows.keys()]).toContain("@x/scev");
  for (const library of rows.keys()) {
    const needed = withRequirements(packageNamed(library)).map(({ name }) => name);
    expect(listedFor(library).sort(), library).toEqual(needed.sort());
  }
});
