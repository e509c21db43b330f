import { expect, test } from "vitest";
import { withHints } from "../src/loops/hints";

test.each([
  ["for (;;) {}", "expected identifier or '('", true],
  ["/* sum */ do n--; while (n);", "expected identifier or '('", true],
  ["int format = 1; {", "expected identifier or '('", false],
  ["void f() { for (;;) x; }", "use of undeclared identifier 'x'", false],
])("%s, with the error %s, is a bare loop: %s", (source, message, isBare) => {
  expect(withHints([{ line: 1, message }], source)[0].help !== undefined).toBe(isBare);
});
