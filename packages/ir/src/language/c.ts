import type { Language } from "./language";

/** clang's names for the objects that it makes for one expression. No variable of the user's can have them. */
const TEMPORARY = /^(agg\.tmp|ref\.tmp|byval-temp|[\w.]+\.coerce)\d*$/;

/** The blocks of loops that clang makes up for initialisers, constructors and destructors. */
const MADE_UP = /^(array(init|ctor|destroy|cpy)|vla-init|new\.loop|omp\.|loop\.header)/;

/** C and C++, as clang compiles them. */
export const C: Language = {
  name: "c",
  rules: {
    isTemporary: (name) => TEMPORARY.test(name),
    isMadeUp: ({ metadata, header }) => metadata?.start === undefined && MADE_UP.test(header.name),
    hasScopeWideNames: false,
    declaresAtBirth: false,
  },
  directives: { sentinel: "#pragma omp", comment: "//" },
};
