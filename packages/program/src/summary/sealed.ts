// The C++ library's strings, node containers and streams point into themselves, and hand such pointers to code that
// isn't in the run. None of it leads to the members beside them, which would otherwise be lost with them.
import type { Type } from "@x/ir";

const classesOf = (names: string): RegExp =>
  new RegExp(`^(class|struct)\\.std::(__\\w+::)?(${names.trim().split(/\s+/).join("|")})(\\.\\d+)?$`);

/** By their names in libstdc++ and libc++. */
const IMPLEMENTATIONS = classesOf(
  "basic_string _Hashtable _Rb_tree _List_base __hash_table __tree __list_imp",
);

/** A stream's code reaches its virtual bases, so only a member, whose whole type is known, is sealed. */
const MEMBERS = classesOf(`
  basic_string (unordered_)?(multi)?(map|set) list basic_[io]?(f|string)stream (recursive_)?mutex condition_variable`);

/** Whether pointers to the fields of a struct stay within it. */
export function isSealed(type: Type): boolean {
  return type.kind === "struct" && IMPLEMENTATIONS.test(type.name ?? "");
}

/** Whether pointers to a member of this type stay within it. */
export function isSealedMember(type: Type): boolean {
  return type.kind === "struct" && MEMBERS.test(type.name ?? "");
}
