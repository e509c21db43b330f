import { InputError } from "@x/base";
import { prepareForAnalysis, verifyBody } from "@x/ir";
import { expect, test } from "vitest";
import { readModule } from "../src";
import { readAll, sample } from "./support";
import { chooser, randomProgram } from "./support/programs";

const inFunction = (code) => `define i32 @f(i32 %n) {\n${code}\n}`;

test.each([
  ["", "1:1: the file is empty"],
  ["\ufeff \r\n", "1:1: the file is empty"],
  ["BC\ufffd\ufffd5\x14\0\0", "1:1: this is LLVM bitcode"],
  ["\x7fELF\x02\x01\0\0", "1:1: this is a binary"],
  ["int main() { return 0; }", "1:1: this is not LLVM IR text"],
  ["@g = global i32 0\nhello", "2:1: expected a definition"],
  ["@f = global i8 0\n@g\u00a0= global i32 0", "non-breaking"],
  ["define void @f() {\n  ret void\n", "1:18: this '{' is never closed; is the file cut short?"],
  [sample.slice(0, sample.indexOf("!26 =")), "66:34: !26 is not defined; is the file cut short?"],
  [sample.slice(0, -5), "111:8: this '{' is never closed"],
  [inFunction("ret i32 %m"), "2:9: %m is not defined"],
  [inFunction("br label %nowhere"), "the label %nowhere is not defined"],
  [inFunction("%n = add i32 1, 1\nret i32 %n"), "2:1: %n is defined twice"],
  [inFunction("%a = add i64 %n, 1\nret i32 0"), "2:14: %n has type i32, but is used as i64"],
  [inFunction("%a = add i32 %a, 1\nret i32 %a"), "2:1: %a is not defined on every path"],
  [inFunction("%a = zext i32 %n to i8\nret i32 0"), "zext cannot convert i32 to i8"],
  [inFunction("%a = add i32 %n, 1"), "3:1: the function ends without a terminator"],
  [
    inFunction("br label %b\nb:\n%p = phi i32 [ 0, %b ]\nret i32 %p"),
    "4:1: this phi doesn't list the predecessors",
  ],
  ["%t = type { %t }\n@g = external global %t", "refers to itself"],
  ["@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "refers to itself"],
  [
    `@g = external global ${"[1 x ".repeat(5000)}i8${"]".repeat(5000)}`,
    "nested deeper than the limit of 256",
  ],
  [
    `@g = global i8 ${"add (i8 1, i8 ".repeat(5000)}1${")".repeat(5000)}`,
    "nested deeper than the limit of 256",
  ],
  ["@g = external global i99999999", "from 1 to 65536 bits"],
])("bad input %#", (text, message) => {
  const read = () => readAll(readModule(text, "in.ll"));
  expect(read).toThrow(InputError);
  expect(read).toThrow(/^in\.ll:\d+:\d+: /);
  expect(read).toThrow(message);
});

function mutate(text, { below, pick }) {
  const parts = text.split(pick([/(?=\n)/, /\b/, /(?=[ ,])/]));
  const at = below(parts.length);
  const twin = () =>
    pick(parts.filter((part) => part.slice(0, 2) === parts[at].slice(0, 2) || /^\d/.test(part + parts[at])));
  const replacement = pick([
    () => "",
    () => pick(parts),
    twin,
    twin,
    () => parts[at].repeat(2),
    () => pick([...'{}()[]<>"!%@*,:;-0\\']),
  ]);
  return below(20) === 0 ? parts.slice(0, at).join("") : parts.with(at, replacement()).join("");
}

test("a mutated file ends in a result or a located error", () => {
  const outcomes = { read: 0, refused: 0 };
  for (let seed = 0; seed < Number(process.env.MUTATIONS ?? 1000); seed++) {
    const text = mutate(seed % 2 === 0 ? sample : randomProgram(seed), chooser(seed));
    try {
      const module = readModule(text, "in.ll");
      readAll(module);
      for (const fn of module.functions) {
        const prepared = prepareForAnalysis(fn);
        expect(verifyBody(prepared.body), `seed ${seed}`).toBeUndefined();
        for (const loop of prepared.loops.loops) {
          for (const { local } of prepared.scalarsOf(loop)) expect(local.name).toBeTypeOf("string");
          for (const argument of fn.arguments) prepared.localHolding(argument, loop);
        }
      }
      outcomes.read++;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      expect(error.diagnostic.line, `seed ${seed}`).toBeGreaterThan(0);
      outcomes.refused++;
    }
  }
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(200);
}, 600_000);
