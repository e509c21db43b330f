import { deserialize, serialize } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";

/** Any value that `structuredClone` takes, compressed. */
export function pack(value: unknown): Uint8Array {
  return gzipSync(serialize(value), { level: 1 });
}

/** Throws if the bytes are damaged. */
export function unpack<Value>(bytes: Uint8Array): Value {
  return deserialize(gunzipSync(bytes));
}
