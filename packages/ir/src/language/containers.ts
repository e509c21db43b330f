/** The members by which the C++ containers of libstdc++ and libc++ keep their elements, and what their users write. */
const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/(\.|->)(_M_impl\._M_start|_M_dataplus\._M_p|_M_ptr|_M_str|__begin_|__data_)(?![\w.])/g, "$1data()"],
  [/(\.|->)(_M_extent\._M_extent_value|__size_|_M_len|_M_string_length)(?!\w)/g, "$1size()"],
  [/(\.|->)_M_t\._M_t\._M_head_impl(?!\w)/g, "$1get()"],
  [/\._M_current(?![\w.])/g, ".base()"],
  [/\.(_M_elems|__elems_|data\(\)|base\(\))\[/g, "["],
  [/\.data\(\)->/g, "[0]."],
  [/\.(_M_elems|__elems_)(?!\w)/g, ""],
];

/** Whether a text has a name that is reserved for the standard library. */
export function isLibraryName(text: string): boolean {
  return text.includes("_M_") || text.includes("__");
}

/** Writes a member of a standard container as its user would. */
export function readable(text: string): string {
  if (!isLibraryName(text) && !/(data|base)\(\)(\[|->)/.test(text)) return text;
  return SPELLINGS.reduce((result, [pattern, replacement]) => result.replace(pattern, replacement), text);
}

/** Writes `v.end = v.data() + 3`, in the library's names, as `v.size() = 3`. */
export function readablePlacement(text: string): string {
  return text.replace(/(\.|->)(?:_M_impl\._M_finish|__end_) = .*data\(\) \+ /, "$1size() = ");
}
