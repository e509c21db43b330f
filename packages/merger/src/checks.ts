/** Checks of what JavaScript callers hand in. They look at one node, as its operands were checked when it was built. */
import { InputError } from "@x/base";
import { valueTypes } from "./operators";

const nodeKinds = [
  "tensor",
  "absent",
  "constant",
  "invariant",
  "index",
  "unary",
  "binary",
  "customUnary",
  "customBinary",
  "reduce",
  "select",
];

function describe(value: unknown): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return typeof value === "function"
    ? "a function"
    : typeof value === "string"
      ? `"${value}"`
      : String(value);
}

export function checkField(holds: boolean, field: string, wanted: string, value: unknown): void {
  if (!holds) throw new InputError({ message: `'${field}' must be ${wanted}, but is ${describe(value)}` });
}

export function checkChoice(field: string, value: unknown, choices: readonly unknown[]): void {
  if (!choices.includes(value)) checkField(false, field, `one of ${choices.join(", ")}`, value);
}

export function checkName(field: string, value: unknown): void {
  checkField(typeof value === "string", field, "a name", value);
}

export function checkExpression(field: string, value: unknown): void {
  const { kind, type } = (value ?? {}) as { kind?: string; type?: "f64" };
  checkField(
    nodeKinds.includes(kind!) && valueTypes.includes(type!),
    field,
    "an expression, such as tensor() or constant() gives",
    value,
  );
}

/** Refuses a field of a record that would be ignored. */
export function checkKeys(field: string, record: object, known: readonly string[]): void {
  checkField(typeof record === "object" && record !== null, field, "an object", record);
  const stray = Object.keys(record).find((key) => !known.includes(key));
  if (stray !== undefined)
    throw new InputError({
      message: `'${field}' has no field '${stray}'`,
      help: `Its fields are ${known.join(", ")}.`,
    });
}
