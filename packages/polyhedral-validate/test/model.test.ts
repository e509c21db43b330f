import { Relation } from "@x/presburger";
import { Random } from "@x/testing";
import { expect, test } from "vitest";
import { dependencesOf, modelNest, printModel } from "../src";
import { instancesOf } from "./enumeration";
import { randomTrial, recordsOf } from "./trials";

function statementsOf(nest) {
  return nest.flatMap((item) => (item.body === undefined ? [item] : statementsOf(item.body)));
}

/** The six relations, from a list of the accesses in the order in which they run. */
function enumerate(nest, n) {
  const statements = statementsOf(nest);
  const label = ({ statement, values }) =>
    `S${statements.indexOf(statement)}[${Object.values(values)
      .slice(1)
      .map((value) => value + 0)}]`;
  const found = { memory: { flow: [], anti: [], output: [] }, value: { flow: [], anti: [], output: [] } };
  const instances = instancesOf(nest, { n });
  for (const one of instances) {
    const writes = instances.filter(
      (other) => other.cell === one.cell && other.access.kind === "write" && label(other) !== label(one),
    );
    const earlier = writes
      .filter(({ index }) => index < one.index)
      .map((write) => `${label(write)} ${label(one)}`);
    const later = writes
      .filter(({ index }) => index > one.index)
      .map((write) => `${label(one)} ${label(write)}`);
    const kind = one.access.kind === "read" ? "flow" : "output";
    found.memory[kind].push(...earlier);
    found.value[kind].push(...earlier.slice(-1));
    if (kind === "output") continue;
    found.memory.anti.push(...later);
    found.value.anti.push(...later.slice(0, 1));
  }
  return found;
}

test("the dependence relations of random nests are those that enumeration finds", {
  timeout: 120_000,
}, () => {
  let differences = 0;
  for (let seed = 0; seed < 40; seed++) {
    const { nest } = randomTrial(new Random(seed));
    const dependences = dependencesOf(modelNest(recordsOf(nest)));
    const expected = enumerate(nest, 4);
    for (const basis of ["memory", "value"]) {
      for (const [kind, relation] of Object.entries(dependences[basis])) {
        const pairs = relation
          .pairs({ n: 4n })
          .map((pair) => pair.map(({ name, coordinates }) => `${name}[${coordinates}]`).join(" "));
        expect(new Set(pairs), `seed ${seed}: ${basis} ${kind}`).toEqual(new Set(expected[basis][kind]));
      }
    }
    differences += Number(expected.memory.output.length > expected.value.output.length);
  }
  expect(differences).toBeGreaterThan(3);
});

test("a flat subscript gets a shape, and the condition for it", () => {
  const model = modelNest({
    loops: [
      { name: "i", to: "n" },
      { name: "j", to: "m" },
    ],
    accesses: [{ kind: "write", array: "a", subscripts: ["i * ld + j"] }],
  });
  const [{ accesses }] = model.statements;
  expect(
    accesses[0].relation.equals(
      Relation.parse("[n, m] -> { S0[i, j] -> a[i, j] : 0 <= i < n and 0 <= j < m }"),
    ),
  ).toBe(true);
  const holds = (m) => !model.assumptions[0].holds.fixParameters({ n: 2n, m, ld: 5n }).isEmpty();
  expect([holds(5n), holds(6n)]).toEqual([true, false]);
});

test("a write under a guard that is not affine hides no earlier one", () => {
  const model = modelNest({
    loops: [{ name: "i", to: 3 }],
    accesses: [
      { kind: "write", array: "x", subscripts: [] },
      { kind: "write", array: "x", subscripts: [], guard: "i * i < n" },
      { kind: "read", array: "x", subscripts: [] },
    ],
  });
  expect(model.statements.map(({ isExact }) => isExact)).toEqual([true, false, true]);
  const expected = Relation.parse("{ S0[i] -> S2[i] : 0 <= i < 3; S1[i] -> S2[i] : 0 <= i < 3 }");
  expect(dependencesOf(model).value.flow.equals(expected)).toBe(true);
});

test("names that isl would misread are changed", () => {
  const model = modelNest({
    loops: [{ name: "i", to: "floor" }],
    accesses: [{ kind: "write", array: "S0", subscripts: ["i"] }],
  });
  expect(printModel(model)).toContain("Write := [_floor] -> { S0[i] -> S0_2[i] }");
});
