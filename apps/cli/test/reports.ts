import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020";
import { expect } from "vitest";
import { loopscope, root } from "./harness";

/** The published schema allows further fields. Here they are refused, so that none goes undocumented. */
const schema = JSON.parse(readFileSync(join(root, "docs/report.schema.json"), "utf8"), (_, value) =>
  value?.required ? { additionalProperties: false, ...value } : value,
);
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);

export function expectValid(report) {
  expect(validate(report), JSON.stringify(validate.errors)).toBe(true);
}

/** Runs `analyze`, and holds its JSON to the schema. */
export function analyzeToJson(args, options = {}) {
  const run = loopscope(["analyze", "--output-format", "json", ...args], options);
  expect(run.stdout, run.stderr).not.toBe("");
  const report = JSON.parse(run.stdout);
  expectValid(report);
  return { ...run, report, loops: report.functions.flatMap(({ loops }) => loops) };
}

/** IR for `for (i = 0; i < n; i++) a[i + distance] = a[i];`, whose loop is on line 4. */
export function shiftIr(name, distance) {
  return `define void @${name}(ptr %a, i64 %n) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %from = getelementptr inbounds i32, ptr %a, i64 %i
  %value = load i32, ptr %from
  %to = getelementptr inbounds i32, ptr %from, i64 ${distance}
  store i32 %value, ptr %to
  %next = add nsw i64 %i, 1
  br label %head
done:
  ret void
}
`;
}
