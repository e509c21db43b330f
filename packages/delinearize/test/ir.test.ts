import { instructionText, readModule } from "@x/llvm";
import { expect, test } from "vitest";
import { printDelinearization } from "../src/ir/index";

/** What is printed for a store to `%at`, with 0 ≤ i < n and 0 ≤ j < `columns`, in loops that test first. */
function printed(address, columns) {
  const module = readModule(`define void @f(ptr %a, i64 %n, i64 %m) {
entry:
  br label %rows
rows:
  %i = phi i64 [ 0, %entry ], [ %i1, %next ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %columns, label %exit
columns:
  %j = phi i64 [ 0, %rows ], [ %j1, %body ]
  %inside = icmp slt i64 %j, ${columns}
  br i1 %inside, label %body, label %next
body:
  ${address}
  store float 0.0, ptr %at
  %j1 = add nsw i64 %j, 1
  br label %columns
next:
  %i1 = add nsw i64 %i, 1
  br label %rows
exit:
  ret void
}`);
  return printDelinearization(module.functions[0], (each) => instructionText(module, each)).split("\n");
}

const flat = (flag) => `%r = mul ${flag} i64 %i, %m
  %k = add ${flag} i64 %r, %j
  %at = getelementptr inbounds float, ptr %a, i64 %k`;

test("the printer has LLVM's layout", () => {
  expect(printed(flat("nsw"), "%m")).toEqual([
    "Printing analysis 'Delinearization' for function 'f':",
    "Inst:  store float 0.0, ptr %at",
    "AccessFunction: {{0,+,(4 * %m)}<%rows>,+,4}<%columns>",
    "Base offset: %a",
    "ArrayDecl[UnknownSize][%m] with elements of 4 bytes.",
    "ArrayRef[{0,+,1}<%rows>][{0,+,1}<%columns>]",
    "Delinearization validation: Succeeded",
    "",
  ]);
});

const declared = "%at = getelementptr inbounds [10 x float], ptr %a, i64 %i, i64 %j";
const member = "%at = getelementptr inbounds [10 x { float, float }], ptr %a, i64 %i, i64 %j, i32 1";

test.each([
  ["a product that may wrap", flat(""), "%m", "[%m]", "Failed"],
  ["an unrelated bound", flat("nsw"), "%n", "[%m]", "Failed"],
  ["a declared row", declared, "10", "[10]", "Succeeded"],
  ["a declared row that is overrun", declared, "11", "[10]", "Failed"],
  ["structs", member, "10", "[10][2]", "Succeeded"],
])("%s", (_name, address, columns, sizes, validation) => {
  const lines = printed(address, columns);
  expect([lines[4], lines[6]]).toEqual([
    `ArrayDecl[UnknownSize]${sizes} with elements of 4 bytes.`,
    `Delinearization validation: ${validation}`,
  ]);
});
