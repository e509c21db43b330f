import type { Language } from "./language";

/** Fortran, as `@x/llvm` reads it from flang's IR. There, only the user's loops have metadata. */
export const FORTRAN: Language = {
  name: "fortran",
  rules: {
    isTemporary: (name) => name.startsWith("temporary."),
    isMadeUp: ({ metadata }) => metadata === undefined,
    hasScopeWideNames: true,
    declaresAtBirth: true,
  },
  directives: { sentinel: "!$omp", comment: "!" },
};
