import { C_SYNTAX } from "@x/base";
import { readable } from "./containers";
import type { Language } from "./language";

/** clang's names for the objects that it makes for one expression. No variable of the user's can have them. */
const TEMPORARY = /^(agg\.tmp|ref\.tmp|byval-temp|[\w.]+\.coerce)\d*$/;

/** The blocks of loops that clang makes up for initialisers, constructors and destructors. */
const MADE_UP = /^(array(init|ctor|destroy|cpy)|vla-init|new\.loop|omp\.|loop\.header)/;

/** The members of `std::ostream`, and what is left of its `<<` and `endl` once they are inlined. */
const STREAM_PARTS = /^(_ZSt16__ostream_insert|_ZSt4endl|_ZNSt9basic_iosIc|_ZNSo|_ZNKSt5ctypeIcE)/;

/** C and C++, as clang compiles them. */
export const C: Language = {
  name: "c",
  rules: {
    isTemporary: (name) => TEMPORARY.test(name),
    isMadeUp: ({ metadata, header }) => metadata?.start === undefined && MADE_UP.test(header.name),
    isMessage: (symbol) => STREAM_PARTS.test(symbol),
    hasScopeWideNames: false,
    declaresAtBirth: false,
    hasDescriptors: false,
  },
  names: {
    designator(root, steps, isPointer) {
      const parts = steps.map((step, position) =>
        "member" in step ? (isPointer && position === 0 ? "->" : ".") + step.member : `[${step.subscript}]`,
      );
      return readable(root + parts.join("")).replace(/^\./, "");
    },
    anySubscript: "",
    sectionsEndWith: "length",
    ofSymbol: (symbol) => symbol,
    describeCall: () => undefined,
  },
  checks: {
    syntax: C_SYNTAX,
    wideTypes({ pointerBits, triple }) {
      const long = { name: pointerBits === 64 && !/windows/.test(triple) ? "long" : "long long", bits: 64 };
      return pointerBits === 64 ? [long, { name: "__int128", bits: 128 }] : [long];
    },
    hasAddresses: true,
    shortCircuits: true,
    operand: (text) => text,
  },
  directives: {
    sentinel: "#pragma omp",
    comment: "//",
    canonical: (line) => line,
    mayOpenFunction: (line) => !/[;{}#]/.test(line),
  },
};
