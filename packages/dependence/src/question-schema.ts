import { checkRecord } from "@x/base";
import * as v from "valibot";

/** A misspelt field would silently take its default, so none but the known ones may be there. */
function record<const Entries extends v.ObjectEntries>(entries: Entries) {
  return v.strictObject(entries, ({ expected, received }) =>
    expected === "never"
      ? `there is no such field, only ${Object.keys(entries).join(", ")}`
      : expected === "Object"
        ? `expected a record, but received ${received}`
        : "this field is missing",
  );
}

function questionSchema() {
  const name = v.pipe(v.string(), v.nonEmpty());
  const expression = v.union([name, v.pipe(v.number(), v.safeInteger()), v.bigint()]);
  const type = record({
    width: v.pipe(v.number(), v.integer(), v.minValue(1)),
    signed: v.optional(v.boolean()),
  });
  const loop = record({
    name,
    from: v.optional(expression),
    to: expression,
    step: v.optional(expression),
    parent: v.nullish(name),
    type: v.optional(type),
  });
  const access = record({
    kind: v.picklist(["read", "write"]),
    array: name,
    subscripts: v.array(expression),
    length: v.optional(expression),
    loop: v.optional(name),
    guard: v.optional(name),
    type: v.optional(type),
  });
  return record({
    loops: v.array(loop),
    accesses: v.array(access),
    facts: v.optional(v.array(name)),
    parameters: v.optional(v.record(v.string(), type)),
    mayAlias: v.optional(v.function()),
  });
}

/** Throws `InputError`, which names the field, unless the value is a `Question`. */
export function checkQuestion(question: unknown): void {
  checkRecord("question", questionSchema(), question);
}
