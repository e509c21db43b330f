import { auditFunction, compileC, Random } from "@x/testing";
import { analyzeModule } from "../src";

const ELEMENTS = 10;

/** A function whose outer loop goes through index arrays, segments, buckets and tables of rows. */
function generate(name, random) {
  const index = random.pick(["int", "int", "int", "unsigned", "long", "unsigned long", "short"]);
  const counter = random.pick(["int", "int", index === "short" ? "int" : index]);
  const value = random.pick(["double", "int"]);
  const [inner, ...ofInner] = random.pick([
    ["{ int j = 1;"],
    [`for (${counter} j = 0; j < m; j++) {`, "i * m + j", "4 * ids[i] + j", "start[i] + j"],
    [
      `for (${counter} j = 0; j < fill[i]; j++) {`,
      "4 * i + j",
      "i * m + j",
      "4 * ids[i] + j",
      "4 * i + j + 1",
    ],
    [`for (${counter} j = 0; j <= fill[i]; j++) {`, "4 * i + j", "4 * i - j"],
    [`for (${counter} j = start[i]; j < start[i + 1]; j++) {`, "j", "j", "ids[j]", "j + 1"],
    [`for (${counter} j = start[i]; j <= start[i + 1]; j++) {`, "j", "j + i"],
    [`for (${counter} j = start[i + 1]; j < start[i]; j++) {`, "j"],
    ["for (int j = 0, c = 0; j < m; j++) {", "i * m + c", "i * m + c++", "i * m + c++", "i * m + c--"],
    [
      "for (int j = 0, c = 0; j < m && c < 4; j++) { if (ids[j] & 1) c += 2;",
      "4 * i + c",
      "6 * i + c",
      "4 * i + c++",
    ],
    ["for (int j = 0, c = start[i]; j < m && c < start[i + 1]; j++) {", "c++", "c++", "++c", "c--"],
  ]);
  const ofOuter = [
    "i",
    "i",
    "i + 1",
    "ids[i]",
    "ids[i]",
    "ids[i + 1]",
    "ids[2 * i]",
    "items[i].key",
    "4 * i + ids[i]",
    "ids[ids[i]]",
    "ids[i] / 2",
    "ids[i] + i",
    "m",
    "(m > 2 ? ids[i] : i)",
  ];
  const subscript = () => random.pick(ofInner.length > 0 && random.chance(0.7) ? ofInner : ofOuter);
  const row = () => random.pick(["i", "i", "i", "i + 1", "ids[i]", "m", "0", "2 * i", "j"]);
  const column = () => random.pick(["j", "j", "i", "0", "j + 1", "ids[j]"]);
  const element = () =>
    random.pick([
      ...Array(4).fill(() => `${random.pick(["a", "a", "b"])}[${subscript()}]`),
      () => `${random.pick(["g", "g", "r"])}[${row()}][${column()}]`,
      () => `${random.pick(["g", "r"])}[${row()}][${column()}]`,
      () => `h[${row()}][${row()}][${column()}]`,
      () => `items[${row()}].data[${column()}]`,
    ])();
  const targets = [element(), element()];
  const statement = () => {
    const guard = random.pick(["", "", "", "", "if (ids[i] > 1) ", "if (i != m) "]);
    if (random.chance(0.04))
      return `${guard}${random.pick(["g[i] = r[i + 1]", "ids[i] = j", "h[i][j] = g[j]"])};`;
    const source = random.pick(["1", element(), random.pick(targets)]);
    return `${guard}${random.pick(targets)} ${random.pick(["=", "=", "+="])} ${source};`;
  };
  const pointer = (type, variable) => `${type} *${random.chance(0.5) ? "restrict " : ""}${variable}`;
  const parameters = [
    ...["a", "b"].map((each) => pointer(value, each)),
    ...["ids", "start", "fill"].map((each) => pointer(index, each)),
    `${value} **g, ${value} **r, ${value} ***h, struct ${name}_item *items`,
  ];
  return `struct ${name}_item { ${value} *data; int other, key; };
void ${name}(${counter} n, ${counter} m, ${parameters.join(", ")}) {
  for (${counter} i = 0; i < n; i++)
    ${inner}
      ${Array.from({ length: random.between(1, 2) }, statement).join("\n      ")}
    }
}`;
}

/** Tables that mostly have the properties that facts name, and pointers that sometimes overlap. */
function inputFor(source, random, seed) {
  const list = (make) => Array.from({ length: ELEMENTS }, (_, at) => make(at));
  const shuffled = () =>
    list((at) => [random.fraction(), at])
      .sort(([a], [b]) => a - b)
      .map(([, at]) => at);
  const any = (limit) => list(() => random.between(0, limit));
  const table = () => random.pick([shuffled, shuffled, () => any(3), () => any(6), () => any(7).sort()])();
  const tables = {
    "ids[#]": table(),
    "items[#].key": table(),
    "start[#]": random.chance(0.7) ? any(ELEMENTS - 1).sort() : table(),
    "fill[#]": any(random.pick([2, 3, 4, 6])),
  };
  const values = { n: BigInt(random.between(2, 4)), m: BigInt(random.between(0, 4)) };
  for (const [pattern, entries] of Object.entries(tables))
    for (const [at, entry] of entries.entries()) values[pattern.replace("#", at)] = BigInt(entry);
  const overlaps = [
    ["g[1]", "g[0]"],
    ["g[2]", "r[1]"],
    ["r", "g"],
    ["h[1]", "h[0]"],
    ["h[1][1]", "h[0][0]"],
    ["items[1].data", "items[0].data"],
    ["b", "a"],
    ["g[0]", "a"],
  ];
  const pointers = overlaps
    .filter((pair) => !pair.some((each) => source.includes(`restrict ${each},`)) && random.chance(0.08))
    .map(([pointer, base]) => ({ pointer, base, bytes: random.pick([0n, 0n, 8n]) }));
  return { values, pointers, seed };
}

/** Analyses and runs generated loops. `held` counts, for each kind of fact, the runs of a loop on which it was true. */
export async function auditIndirectLoops(firstSeed, count, inputs = 10) {
  const sources = Array.from({ length: count }, (_, at) =>
    generate(`f${firstSeed + at}`, new Random(firstSeed + at)),
  );
  const module = await compileC(sources.join("\n"), { flags: ["--target=x86_64-linux-gnu", "-w"] });
  const tally = { faults: [], held: {}, failed: 0, verdicts: {} };
  for (const [at, { name, loops }] of analyzeModule(module).entries()) {
    const random = new Random(firstSeed + at);
    const samples = Array.from({ length: inputs }, (_, seed) => inputFor(sources[at], random, seed));
    for (const { claim, faults, checks } of auditFunction(module.symbol(name), loops, { inputs: samples })
      .loops) {
      tally.faults.push(
        ...faults.map(
          ({ kind, message }) =>
            `${kind}: ${message}\n${sources[at]}\n${claim.line} ${claim.requires.map((need) => need.fact ?? need.expression ?? need.variable).join("; ")}`,
        ),
      );
      tally.verdicts[claim.verdict] = (tally.verdicts[claim.verdict] ?? 0) + 1;
      const kinds = claim.requires.flatMap(
        (need) => need.fact?.split("(")[0] ?? (need.atomic ? "atomic" : []),
      );
      for (const kind of kinds) tally.held[kind] = (tally.held[kind] ?? 0) + checks.held;
      if (kinds.length > 0) tally.failed += checks.failed;
    }
  }
  return tally;
}
