/** A view of an object with some members replaced. Unlike a copy, it keeps getters, methods and private state. */
export function withMembers<T extends object>(original: T, members: Partial<T>): T {
  return new Proxy(original, {
    get(_, key) {
      const member = (Object.hasOwn(members, key) ? members : original)[key as keyof T];
      return typeof member === "function" ? member.bind(original) : member;
    },
  });
}
