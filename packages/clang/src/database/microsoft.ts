// The options of cl.exe and clang-cl, in clang's usual spelling.
import { languageOf } from "../flags";

/** Their value is attached or in the next word. */
const WITH_VALUE: Readonly<Record<string, (value: string) => string[]>> = {
  // `/DN#4` is for places where `=` can't be written.
  D: (macro) => [`-D${macro.replace(/^(\w+)#/, "$1=")}`],
  U: (macro) => [`-U${macro}`],
  I: (folder) => [`-I${folder}`],
  FI: (file) => [`-include${file}`],
  "external:I": (folder) => [`-isystem${folder}`],
  imsvc: (folder) => [`-isystem${folder}`],
  "clang:": (flag) => [flag],
  Xclang: (flag) => [flag],
  target: (triple) => [`--target=${triple}`],
  Tc: () => ["-xc"],
  Tp: () => ["-xc++"],
};

const EQUIVALENTS: Readonly<Record<string, readonly string[]>> = {
  J: ["-funsigned-char"],
  TC: ["-xc"],
  TP: ["-xc++"],
  u: ["-undef"],
  X: ["-nostdlibinc"],
  "GR-": ["-fno-rtti"],
  Zp: ["-fpack-struct=1"],
  MT: ["-D_MT"],
  MTd: ["-D_MT", "-D_DEBUG"],
  MD: ["-D_MT", "-D_DLL"],
  MDd: ["-D_MT", "-D_DLL", "-D_DEBUG"],
  "fp:fast": ["-ffast-math"],
  "fp:strict": ["-ffp-model=strict"],
  "std:clatest": ["-std=c23"],
  "std:c++latest": ["-std=c++23"],
  "std:c++23preview": ["-std=c++23"],
  "arch:AVX": ["-mavx"],
  "arch:AVX2": ["-mavx2", "-mfma"],
  "arch:AVX512": ["-march=skylake-avx512"],
  "openmp-": ["-fno-openmp"],
};

/** Output, warnings, optimisation, debugging, precompiled headers, calling conventions and conformance. */
const IRRELEVANT =
  /^(c$|nologo|[OWwYG]|F[ASCadeimoRrp]|Z[7idIoHlm]|Zc:(?!wchar_t-|char8_t)|EH|RTC|MP|LD|sdl|guard|permissive|bigobj|utf-8|showIncludes|external:[Wat]|diagnostics|analyze|errorReport|JMC|Q|fp:|fsanitize|favor|volatile|arch:(SSE|IA32)|sourceDependencies|scanDependencies|experimental|Brepro|options:|validate-charset)/;

/** Flags that neither table knows stay, with a dash: clang-cl takes many of clang's own, and the others get a note. */
export function fromMicrosoft(words: readonly string[]): string[] {
  // MSVC never assumes strict aliasing.
  const flags = ["-fms-extensions", "-fno-strict-aliasing"];
  for (let at = 0; at < words.length && !/^(--|[-/]link)$/.test(words[at]!); at++) {
    const word = words[at]!;
    // An absolute path, such as /Users/a.c, looks like an option.
    const isSource = /^\/(?!FI|T[cp]|Y)\w+\//.test(word) && languageOf(word) !== undefined;
    if (!/^[-/]/.test(word) || isSource) {
      // It may be the value of a flag that clang-cl shares with clang, such as `-o`.
      flags.push(word);
      continue;
    }
    const option = word.slice(1);
    const name = Object.keys(WITH_VALUE).find((each) => option.startsWith(each));
    if (Object.hasOwn(EQUIVALENTS, option)) flags.push(...EQUIVALENTS[option]!);
    else if (name !== undefined)
      flags.push(...WITH_VALUE[name]!(option.slice(name.length) || (words[++at] ?? "")));
    else if (!IRRELEVANT.test(option)) flags.push(withClangSpelling(option));
  }
  return flags;
}

function withClangSpelling(option: string): string {
  return `-${option}`
    .replace(/^-std:/, "-std=")
    .replace(/^-Zp/, "-fpack-struct=")
    .replace(/^-openmp(:\w+)?$/, "-fopenmp")
    .replace(/^-source-charset:/, "-finput-charset=")
    .replace(/^-execution-charset:/, "-fexec-charset=")
    .replace(/(?<=-charset=)\./, "windows-");
}
