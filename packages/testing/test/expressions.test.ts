import { expect, test } from "vitest";
import { INT, LONG, UCHAR, UINT } from "../src/c-types";
import { evaluate, UndefinedEvaluation } from "../src/checks/evaluate";
import { InvalidExpression, parseExpression } from "../src/checks/parse";

const pointerTo = (type) => ({ kind: "pointer", target: () => type });
const record = {
  kind: "record",
  bytes: 16n,
  member: (name) => (name === "n" ? { offset: 8n, type: INT } : undefined),
};
const variables = {
  big: [INT, 2n ** 31n - 1n],
  minus: [INT, -1n],
  one: [UINT, 1n],
  byte: [UCHAR, 255n],
  huge: [LONG, 2n ** 62n],
  p: [pointerTo(record), 1000n],
  v: [pointerTo(INT), 1000n],
};
const names = Object.keys(variables);
const scope = {
  variable: (name) => variables[name] && { type: variables[name][0], address: BigInt(names.indexOf(name)) },
  read: ({ address }) => (address < 1000n ? variables[names[address]][1] : address),
};
const run = (text) => evaluate(parseExpression(text), scope).value;

test.each([
  ["1 + 2 * 3 - 4", 3n],
  ["-7 / 2", -3n],
  ["-7 % 2", -1n],
  ["minus < one", 0n],
  ["(long)minus < one", 1n],
  ["byte + 1", 256n],
  ["one - 2", 2n ** 32n - 1n],
  ["(long)big + 1", 2n ** 31n],
  ["big + 2147483648", 2n ** 32n - 1n],
  ["(__int128)huge * 4", 2n ** 64n],
  ["(signed char)byte", -1n],
  ["1 ? minus : one", 2n ** 32n - 1n],
  ["0 && big + 1", 0n],
  ["max(minus, 0, -5)", 0n],
  ["p->n", 1008n],
  ["v[3]", 1012n],
  ["(uintptr_t)(p + 1) - (uintptr_t)v", 16n],
  ["(char *)&v[2] - (const char *)v", 8n],
  ["sizeof *p + sizeof(int)", 20n],
])("%s is %s", (text, expected) => {
  expect(run(text)).toBe(expected);
});

test.each(["big + 1", "huge * 2", "1 / (one - 1)", "(-big - 1) / minus", "1 << 31", "one << 32"])(
  "%s is undefined",
  (text) => expect(() => run(text)).toThrow(UndefinedEvaluation),
);

test.each(["missing", "p->m", "big +", "(big", "*big", "v * 2", "%x"])("%s is invalid", (text) => {
  expect(() => run(text)).toThrow(InvalidExpression);
});
