import { expect, test } from "vitest";
import { loopscope } from "./harness";
import { shiftIr } from "./reports";

const input = shiftIr("same", 0) + shiftIr("shift", 1);

test.each([
  ["scev", /%i = phi i64 .*\n\s+--> {2}\{0,\+,1\}/],
  ["da", /da analyze - .*anti \[-1\]/],
  ["delinearize", /AccessFunction: \{4,\+,4\}/],
])("print %s shows the function that is asked for", (stage, expected) => {
  const { status, stdout } = loopscope(["print", stage, "-", "--function", "shift"], { input });
  expect([status, stdout]).toEqual([0, expect.stringMatching(expected)]);
  expect(stdout).not.toContain("same");
});

test("C has its locals promoted first", () => {
  const { stdout } = loopscope(["print", "scev", "-"], {
    input: "void f(int *a) { for (int i = 0; i < 7; i++) a[i] = 0; }",
  });
  expect(stdout).toContain("backedge-taken count is i32 7");
});

test("a function that isn't there is an error", () => {
  expect(loopscope(["print", "scev", "-", "--function", "g"], { input })).toMatchObject({
    status: 2,
    stderr: "error: <stdin>: no function named g\n",
  });
});
