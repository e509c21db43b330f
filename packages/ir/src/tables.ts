/** A table by id. Most are small and short-lived, and a typed array would cost each of them a `malloc`. */
export function filled<T>(length: number, value: T): T[] {
  return new Array<T>(length).fill(value);
}
