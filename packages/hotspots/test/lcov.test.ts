import { parseLcov } from "@x/hotspots";
import { expect, test } from "vitest";

const read = (text) => [...parseLcov(text, "p.info")].map(([file, counts]) => [file, ...counts]);

test.each([
  ["plain", "TN:\nSF:a b.c\nFN:1,f\nDA:3,30\nDA:4,0\nLF:2\nend_of_record\n"],
  [
    "with checksums, comments and Windows line ends",
    "# merged\r\nSF:a b.c\r\n\r\nDA:3,30,x/Y+z\r\nDA:4,0 \r\nend_of_record",
  ],
  ["in several records", "SF:a b.c\nDA:3,10\nend_of_record\nSF:a b.c\nDA:3,20\nDA:4,0\nend_of_record\n"],
  ["with an exponent, and a counter that threads raced on", "SF:a b.c\nDA:3,3e+01\nDA:4,-2\n"],
])("reads a tracefile that is %s", (_how, text) => {
  expect(read(text)).toEqual([["a b.c", [3, 30], [4, 0]]]);
});

test.each([
  ["", /p.info:1: holds no line counts/],
  ["        -:    0:Source:a.c\n", /p.info:1: not a line of an lcov tracefile/],
  ["SF:a.c\nDA:3,many\n", /p.info:2: expected DA:LINE,COUNT/],
  ["SF:a.c\nDA:3,1,234,567\n", /p.info:2: expected DA:LINE,COUNT/],
  ["SF:a.c\nend_of_record\nDA:3,1\n", /p.info:3: a line count before/],
])("refuses %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});
