import { expect, test } from "vitest";
import { auditWholePrograms } from "../src/whole-programs";

test.each([
  {
    wholeProgram: true,
    first: 1,
    count: 130,
    least: { parallel: 15, held: 8, failed: 8, ranges: 50, unique: 3, increasing: 3 },
  },
  { wholeProgram: false, first: 101, count: 30, least: { parallel: 1, held: 3, failed: 3 } },
])(
  "no run contradicts what is said of a generated program (whole: $wholeProgram)",
  async (row) => {
    const { faults, counts } = await auditWholePrograms(row.first, row.count, {
      wholeProgram: row.wholeProgram,
    });
    expect(faults).toEqual([]);
    expect(counts.defined).toBeGreaterThan(0.8 * row.count);
    expect(counts.conflicts).toBeGreaterThan(0.3 * row.count);
    for (const [kind, least] of Object.entries(row.least))
      expect(counts[kind], kind).toBeGreaterThanOrEqual(least);
  },
  120_000,
);
