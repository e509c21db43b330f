/** What a map holds for a key. If it holds nothing yet, `create` makes that. */
export function entryOf<Key, Value>(map: Map<Key, Value>, key: Key, create: () => NoInfer<Value>): Value {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) {
    value = create();
    map.set(key, value);
  }
  return value as Value;
}
