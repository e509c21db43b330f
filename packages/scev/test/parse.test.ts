import { InputError } from "@x/base";
import { expect, test } from "vitest";
import { Context, parse, print } from "../src/index";

const context = new Context();
const options = {
  loops: [context.loop("%loop")],
  names: [context.unknown("%n", 32), context.unknown("%A", 64, { pointer: true })],
};
const read = (text) => parse(context, text, options);

test.each([
  "{%A,+,(8 * %m)}<%loop>",
  "(1 smax %n)",
  "(zext i32 (-1 + %n) to i64)",
  "(true + %flag)",
  '(%"a b" + @g)',
  "(1 + (sext i32 %n to int))",
])("%s round-trips", (text) => {
  expect(print(read(text).expr)).toBe(text);
});

test("spaces and line ends change nothing", () => {
  expect(read(" { %A , + ,\t(8*%m) } <%loop>\r\n").expr).toBe(read("{%A,+,(8 * %m)}<%loop>").expr);
});

test("a flag is a fact beside the node", () => {
  const flagged = read("{%n,+,1}<nsw><%loop>");
  const bare = read("{%n,+,1}<%loop>");
  expect(flagged.expr).toBe(bare.expr);
  expect(flagged.noWrap.map(({ signedness }) => signedness)).toEqual(["signed"]);
  expect(print(flagged.facts.extend(flagged.expr, "signed", 64))).toBe("{(sext i32 %n to i64),+,1}<%loop>");
  expect(print(bare.facts.extend(bare.expr, "signed", 64))).toBe("(sext i32 {%n,+,1}<%loop> to i64)");
  expect([
    flagged.facts.cannotWrap(bare.expr, "signed"),
    flagged.facts.cannotWrap(bare.expr, "unsigned"),
  ]).toEqual([true, false]);
});

test("a flag does not survive a fold", () => {
  expect(read("(1 + (%n + %k))<nsw>").noWrap).toEqual([]);
});

test.each([
  ["", 1, "expected an expression"],
  ["(1 + ", 6, "expected an expression"],
  ["1 + 2", 3, "own parentheses"],
  ["(1 + 2 * 3)", 9, "needs parentheses"],
  ["{0,+,1}", 8, "recurrence's loop"],
  ["{0,+,1}<%other>", 1, "no loop %other"],
  ["(%n + %A)", 7, "64 bits, where 32"],
  ["(zext i32 %n to i8)", 1, "cannot extend"],
  ["(".repeat(5000), 502, "nests more than"],
])("bad text %# is a diagnostic", (text, column, message) => {
  expect(() => read(text)).toThrow(InputError);
  expect(() => read(text)).toThrow(new RegExp(`^1:${column}: .*${message}`));
});
