import { expect, test } from "vitest";
import { auditIndirectLoops } from "./indirect-loops";

test("no run on which a loop's facts are true has a conflict", async () => {
  const { faults, held, failed } = await auditIndirectLoops(1, 100);
  expect(faults).toEqual([]);
  for (const kind of ["distinct", "rows", "unique", "increasing", "range", "atomic"])
    expect(held[kind], kind).toBeGreaterThan(5);
  expect(failed).toBeGreaterThan(50);
}, 120_000);
