import { printDependences } from "@x/dependence/ir";
import { instructionText, readModule } from "@x/llvm";
import { expect, test } from "vitest";

function print(text) {
  const module = readModule(text);
  return [
    ...printDependences(module.functions[0], (instruction) => instructionText(module, instruction)),
  ].join("");
}

const answers = (text) => [...print(text).matchAll(/da analyze - (.*)!/g)].map((match) => match[1]);

/** For i in 0 … 9: a store to `a[written]`, then a load from `base[read]`. */
const loop = (written, read, base = "%a") => `
define void @f(ptr %a, ptr %b, ptr noalias %c, i64 %n) {
entry:
  br label %body
body:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %w = ${written}
  %p = getelementptr inbounds i32, ptr %a, i64 %w
  store i32 0, ptr %p
  %r = ${read}
  %q = getelementptr inbounds i32, ptr ${base}, i64 %r
  %v = load i32, ptr %q
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, 10
  br i1 %more, label %body, label %done
done:
  ret void
}`;

const I = "add nsw i64 %i, 0";

test("the layout is LLVM's", () => {
  expect(print(loop("add nsw i64 %i, 2", I))).toBe(`Printing analysis 'Dependence Analysis' for function 'f':
Src:  store i32 0, ptr %p --> Dst:  store i32 0, ptr %p
  da analyze - none!
Src:  store i32 0, ptr %p --> Dst:  %v = load i32, ptr %q
  da analyze - consistent flow [2]!
Src:  %v = load i32, ptr %q --> Dst:  %v = load i32, ptr %q
  da analyze - none!
`);
});

test.each([
  ["the last distance in reach", loop(I, "add nsw i64 %i, 9"), ["none", "consistent flow [-9]", "none"]],
  ["one step too far", loop(I, "add nsw i64 %i, 10"), ["none", "none", "none"]],
  ["the same element", loop(I, I), ["none", "consistent flow [0|<]", "none"]],
  ["a reversal", loop(I, "sub nsw i64 9, %i"), ["none", "flow [<>]", "none"]],
  ["the first element", loop("add i64 0, 0", I), ["consistent output [S]", "flow [p=>|<]", "none"]],
  ["the last element", loop("add i64 0, 9", I), ["consistent output [S]", "flow [<=p|<]", "none"]],
  ["a stride that may be zero", loop("mul nsw i64 %i, %n", I, "%c"), ["output [*]", "none", "none"]],
  ["pointers that may alias", loop(I, I, "%b"), ["none", "confused", "none"]],
])("%s", (_name, text, expected) => {
  expect(answers(text)).toEqual(expected);
});

test("an unknown call is confused, and one that touches no memory is not listed", () => {
  const text = `
declare void @unknown()
declare void @free_of_effects() memory(none)
define void @f(ptr %a) {
  store i32 0, ptr %a
  call void @free_of_effects()
  call void @unknown()
  ret void
}`;
  expect(answers(text)).toEqual(["none", "confused", "confused"]);
});

test("restrict does not keep two reads apart", () => {
  const text = `
define void @f(ptr noalias %a, ptr noalias %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  ret void
}`;
  expect(answers(text)).toEqual(["none", "confused", "none"]);
});

test("a store in an irreducible cycle may meet itself", () => {
  const text = `
define void @f(ptr %a, i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 0, ptr %a
  br label %right
right:
  br i1 %d, label %left, label %done
done:
  ret void
}`;
  expect(answers(text)).toEqual(["confused"]);
});
