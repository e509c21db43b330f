import { InputError } from "./diagnostic";

/** The part of the Standard Schema interface (standardschema.dev) that a schema without asynchronous steps needs. */
export interface Schema {
  readonly "~standard": { validate(value: unknown): Validation | Promise<Validation> };
}

/** What a {@link Schema} says of a value. A valid one has no issues. */
export interface Validation {
  readonly issues?: readonly {
    readonly message: string;
    readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
  }[];
}

/** An error for an argument, or a field of one, that types would have ruled out. */
export function badField(name: string, expected: string, value: unknown): InputError {
  const isShown = value === null || (typeof value !== "object" && typeof value !== "function");
  const shown =
    typeof value === "string" ? JSON.stringify(value) : isShown ? String(value) : "another object";
  return new InputError({ message: `${name} must be ${expected}, not ${shown}` });
}

/** Throws `InputError` unless the value is one of the choices. */
export function checkChoice(name: string, value: unknown, choices: readonly string[]): void {
  if (!choices.includes(value as string))
    throw badField(name, `one of ${choices.map((choice) => `"${choice}"`).join(", ")}`, value);
}

/** Throws `InputError`, which names the field, unless the record fits the schema. */
export function checkRecord(name: string, schema: Schema, record: unknown): void {
  const issue = (schema["~standard"].validate(record) as Validation).issues?.[0];
  if (issue === undefined) return;
  const keys = (issue.path ?? []).map((part) => (typeof part === "object" ? part.key : part));
  const field = keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("");
  throw new InputError({ message: `${name}${field}: ${issue.message}` });
}
