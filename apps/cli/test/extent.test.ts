import { expect, test } from "vitest";
import { extentAt } from "../src/output/extent";

test.each([
  ["a[i][j] ^= x;", "a[i][j]"],
  ["x = ^a[b[i] + 1] * 2;", "a[b[i] + 1]"],
  ["if (c) s->v[i].x ^+= 1;", "s->v[i].x"],
  ["x = s->v[i].^y + 1;", "s->v[i].y"],
  ["*(p + 1) ^= 0;", "*(p + 1)"],
  ["x = 2 * ^*p;", "*p"],
  ["h[k]^++;", "h[k]"],
  ["^++h[k];", "++h[k]"],
  ["y = ^f(x, g(1)) + 1;", "f(x, g(1))"],
])("in %s, the access at ^ is %s", (marked, expected) => {
  const text = marked.replace("^", "");
  const { start, end } = extentAt({ text, index: marked.indexOf("^") });
  expect(text.slice(start, end)).toBe(expected);
});
