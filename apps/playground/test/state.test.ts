import { deflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { decodeState, encodeState } from "../src/state";

const STATE = {
  view: "sparse",
  loops: {
    language: "llvm",
    source: "; é\n",
    loop: "f#2",
    dependence: 1,
    pair: 2,
    values: { n: "-3" },
    overlaps: false,
    axes: [1, 0],
    transformations: ["reverse(f#1)"],
    redrawn: true,
  },
  sparse: {
    expression: "y(i) = A(i,j) * x(j)",
    formats: { A: "csc" },
    semiring: "min-plus",
    size: 48,
    code: "wat",
  },
};

/** People keep links, so this one must open in every later version. */
const VERSION_1_LINK =
  "LY9BboMwEEWvgiYbqByppF1UVF3kHG0XIxiQI2NbMxhoIw6Uc-RiGSdZ_pmv_98_w0wsNnhoagOzpQUakIgsBAZcCFGgOYNDPyQcSJ_OzaO-JCRus_4srpcf_zSr7ncHFR1F8h35bNHgiJahOWgDukT3SG2E_RtsBoIiOMxFPTohA7hmy3dtXn8NTIxe-sAjToqZ78CUoansd3UFamHqGBcNnDiRBj75tYTWyCSPffBX2qr4Ko6lNaeqeCnW8lQp6iP7znRUVytthhIaLVs_6GW0fh9dkrza_mvu-4eBNnR5_YITbNsN";

const linkOf = (stored) => deflateRawSync(JSON.stringify(stored)).toString("base64url");

test("a link of version 1 opens whole", () => {
  expect(decodeState(VERSION_1_LINK)).toMatchObject({ state: STATE });
});

test("a state survives the trip through its link", () => {
  expect(decodeState(encodeState(STATE))).toMatchObject({ state: STATE });
});

test("a link that another program writes needs only the source and the expression", () => {
  const link = linkOf({
    version: 1,
    view: "loops",
    loops: { source: "int x;" },
    sparse: { expression: "s = 1" },
  });
  expect(decodeState(link).state.loops).toMatchObject({
    source: "int x;",
    language: "c",
    transformations: [],
  });
});

test.each([
  ["cut short", VERSION_1_LINK.slice(0, -9), "damaged"],
  ["not base64", "%%%", "damaged"],
  ["without a version", linkOf(STATE), "damaged"],
  ["with a field of the wrong type", linkOf({ version: 1, ...STATE, loops: { source: 3 } }), "damaged"],
  [
    "with a slider that is no integer",
    linkOf({ version: 1, ...STATE, loops: { source: "", values: { n: "1e9" } } }),
    "damaged",
  ],
  ["from a later version", linkOf({ version: 2 }), "newer version"],
  [
    "that inflates to megabytes",
    linkOf({ version: 1, ...STATE, loops: { source: " ".repeat(5e6) } }),
    "holds more",
  ],
])("a link %s is refused", (_name, link, problem) => {
  expect(decodeState(link)).toEqual({ problem: expect.stringContaining(problem) });
});
