// What lowered code calls, with `$` before each name. All of it shares these, so V8 optimises them early.

const { isArray } = Array;
const { assign, hasOwn } = Object;

/** Undefined for an array, which is read by index. */
export function iteratorOf(items) {
  return isArray(items) ? undefined : items[Symbol.iterator]();
}

/** An array that starts with the first `count` items. No later one is computed. */
export function leading(items, count) {
  if (isArray(items)) return items;
  const taken = [];
  if (count > 0) for (const item of items) if (taken.push(item) === count) break;
  return taken;
}

/** `[...list, item]`, in place. */
export function append(list, item) {
  list.push(item);
  return list;
}

/** `[...list, ...items]`, in place. */
export function appendAll(list, items) {
  if (isArray(items)) for (let k = 0; k < items.length; k++) list.push(items[k]);
  else for (const item of items) list.push(item);
  return list;
}

/** `{ ...target, ...source }`, in place unless that would set a prototype. */
export function merge(target, source) {
  return source && hasOwn(source, "__proto__") ? { ...target, ...source } : assign(target, source);
}

/** `items.flatMap(map)`, for which V8 has no fast path. */
export function flatMap(items, map) {
  if (!isArray(items)) return items.flatMap(map);
  const flat = [];
  for (let k = 0, { length } = items; k < length; k++) {
    if (items[k] === undefined && !(k in items)) continue;
    const part = map(items[k], k, items);
    if (!isArray(part)) flat.push(part);
    else for (let j = 0; j < part.length; j++) if (part[j] !== undefined || j in part) flat.push(part[j]);
  }
  return flat;
}
