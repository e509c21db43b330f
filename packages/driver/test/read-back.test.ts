import { Driver, makePatch } from "@x/driver/node";
import { expect, onTestFinished, test } from "vitest";

const TEXT = `void f(int n, int *a, int *b) {
  for (int i = 0; i < n; i++) a[i] = b[i];
  for (int i = 1; i < n; i++) a[i] += a[i - 1];
}
`;

test("a hunk that brings a race is dropped, and one that is only unproved is kept", async () => {
  const driver = new Driver({ jobs: 1 });
  onTestFinished(() => driver.close());
  const project = await driver.open(["f.c"], { buffers: { "f.c": TEXT } });
  const pragmaAt = (line, start) => {
    const edit = { start, end: start, text: "#pragma omp parallel for\n  " };
    return { file: "f.c", line, loops: 1, edit, pointerBits: 64 };
  };
  const patch = await makePatch(project, [
    pragmaAt(2, TEXT.indexOf("for")),
    pragmaAt(3, TEXT.lastIndexOf("for")),
  ]);
  expect(patch.hunks.map(({ line }) => line)).toEqual([2]);
  expect(patch.notes).toMatchObject([{ line: 3, message: expect.stringContaining("the race check finds") }]);
});
