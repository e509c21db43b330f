import { Interpreter } from "@x/ir";
import { compileC, Random, realize } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

// Each function searches a[lo..hi), and keeps its variables in `state`. So a test can do what threads do: run the
// parts of the range from the same first state, and combine their results as the report says.

function generate(name, random) {
  const type = random.pick(["int", "double"]);
  const isKeyed = random.chance(0.35);
  const running = isKeyed ? random.pick(["a[at]", "a[at]", "a[at]", "a[at] + 1", "a[at] * a[i]"]) : "best";
  const order = random.pick(["<", "<=", ">", ">="]);
  const compare = random.pick([`a[i] ${order} ${running}`, `${running} ${order} a[i]`]);
  const guard = random.pick(["", "", "a[i] != 2 && "]);
  const assignments = isKeyed
    ? [random.pick(["at = i;", "at = i;", "at = i;", "at = i; other = i;", "at = i / 2;"])]
    : [
        "best = a[i];",
        "at = i;",
        random.pick(["", "", "other = 2 * i;", "other = at;", "other++;", "other = best;"]),
      ];
  const body = assignments.sort(() => random.fraction() - 0.5).join(" ");
  const choice = random.chance(0.8)
    ? `if (${guard}${compare}) { ${body} }`
    : `if (${compare}) {} else { ${body} }`;
  const after = random.pick(["", "", "", "", "if (a[i] == 1) at = 0;", "other += at;"]);
  return `void ${name}(int lo, int hi, int *restrict data, int *restrict state) {
    ${type} a[12];
    for (int k = 0; k < 12; k++) a[k] = data[k];
    ${type} best = state[0];
    int at = state[1], other = state[2];
    for (int i = lo; i < hi; i++) { ${choice} ${after} }
    state[0] = ${isKeyed ? "a[at]" : "best"}; state[1] = at; state[2] = other;
  }`;
}

const sources = Array.from({ length: 200 }, (_, seed) => generate(`f${seed}`, new Random(seed)));
const module = await compileC(sources.join("\n"), { flags: ["--target=x86_64-linux-gnu", "-w"] });

/** The final state, and whether the part has changed it. `at` starts at 11, which no part holds. */
function run(fn, data, lo, hi) {
  const values = { lo, hi, "state[0]": data[11], "state[1]": 11, "state[2]": -1 };
  for (const [at, value] of data.entries()) values[`data[${at}]`] = value;
  const { memory, args } = realize(fn, {
    values: Object.fromEntries(Object.entries(values).map(([name, value]) => [name, BigInt(value)])),
    seed: 0,
  });
  new Interpreter().run(fn, args, { memory });
  const int = fn.arguments[0].type;
  return [0n, 4n, 8n].map((offset) => Number(memory.load({ ...args[3], offset }, int)));
}

test("the parts of a search combine, as its report says, into what the whole finds", () => {
  const counts = { min: 0, max: 0, argmin: 0, argmax: 0, first: 0, last: 0, refused: 0 };
  for (const [seed, { name, loops }] of analyzeModule(module).entries()) {
    const { verdict, requires } = loops[1];
    if (verdict !== "conditional") {
      counts.refused++;
      continue;
    }
    expect(requires, sources[seed]).toHaveLength(1);
    const [{ operator, keeps }] = requires;
    counts[operator]++;
    counts[keeps]++;
    const sign = operator.endsWith("max") ? 1 : -1;
    const wins = ([later], [earlier]) =>
      sign * (later - earlier) > 0 || (later === earlier && keeps === "last");
    const random = new Random(seed);
    for (let trial = 0; trial < 6; trial++) {
      const data = Array.from({ length: 12 }, () => random.between(0, 4));
      const fn = module.symbol(name);
      const parts = [0, 3, 6].map((lo) => run(fn, data, lo, lo + 3)).filter(([, at]) => at !== 11);
      const combined = parts.reduce(
        (best, part) => (wins(part, best) ? part : best),
        parts[0] ?? run(fn, data, 0, 0),
      );
      expect(combined, `${sources[seed]} on ${data}`).toEqual(run(fn, data, 0, 9));
    }
  }
  for (const [what, count] of Object.entries(counts)) expect(count, what).toBeGreaterThan(3);
});
