/** The languages that clang is asked to compile. */
export type Language = "c" | "c++";

/** A user's compiler flags, reduced to those that change what the program means. */
export interface FilteredFlags {
  /** For clang. Each is one word, with its value attached, and none can load, run or write anything. */
  readonly kept: readonly string[];
  /** Flags that are neither known to matter nor known not to. They are not passed on. */
  readonly unrecognized: readonly string[];
  /** From `-x`. */
  readonly language: Language | undefined;
  /** Whether `-fopenmp` or a relative was given. */
  readonly openmp: boolean;
  /** From `-finput-charset`, if the source must be converted to give what the literals hold. */
  readonly charset?: string;
}

const oneOf = (names: string): string => `(?:${names.trim().split(/\s+/).join("|")})`;

/** Their value is a path, attached or in the next word. */
const PATH_FLAG = /^(-I|-isystem|-iquote|-idirafter|-isysroot|-include(?!-pch)|-imacros|-F)(.*)$/s;

const LONG_SPELLINGS: Readonly<Record<string, string>> = {
  "--include-directory": "-I",
  "--include": "-include",
  "--imacros": "-imacros",
  "--define-macro": "-D",
  "--undefine-macro": "-U",
  "--language": "-x",
  "--std": "-std=",
  "--sysroot": "--sysroot=",
  "--target": "--target=",
  "-target": "--target=",
  "-triple": "--target=",
};

const MEANINGFUL_FEATURE = oneOf(`
  wrapv wrapv-pointer trapv strict-[\\w-]+(?:=\\d)? builtin(?:-\\w+)? (?:un)?signed-(?:char|bitfields|zeros)
  short-(?:enums|wchar) pack-struct(?:=\\d+)? freestanding hosted common gnu89-inline gnu-keywords asm
  ms-(?:extensions|compatibility) declspec blocks char8_t coroutines(?:-ts)? (?:cxx-|non-call-)?exceptions rtti
  fast-math math-errno finite-math-only unsafe-math-optimizations associative-math reciprocal-math
  rounding-math trapping-math honor-(?:nans|infinities) fp-(?:contract|model|exception-behavior)=[\\w-]+
  finite-loops delete-null-pointer-checks semantic-interposition pic PIC pie PIE visibility=\\w+
  threadsafe-statics sized-deallocation aligned-(?:new|allocation) operator-names elide-constructors
  access-control assume-sane-operator-new (?:pointer|struct-path)-tbaa lax-vector-conversions(?:=\\w+)?
  dollars-in-identifiers trigraphs digraphs single-precision-constant enable-matrix delayed-template-parsing
  (?:template|constexpr|bracket)-(?:depth|steps)[=-]\\d+ (?:gnuc|msc|ms-compatibility)-version=[\\d.]+`);

/** An allow list, because new clangs keep adding flags that write files or load code. */
const KEPT = new RegExp(
  `^(?:-f(?:no-)?${MEANINGFUL_FEATURE}|-m(?!llvm|mlir|odule|igrate|t-|tune)[\\w.+=,-]+|${oneOf(`
    -std=[\\w+:]+ -stdlib=[\\w+]+ --target=[\\w.-]+ --sysroot=.+ --gcc-toolchain=.+
    -ansi -pthread -trigraphs -undef -nostdinc(?:\\+\\+)? -nostdlibinc`)})$`,
);

/** Dropped together with the next word. */
const DROPPED_WITH_VALUE = new RegExp(
  `^${oneOf(`-o --output -M[FTQJ] -L -l -B -T -u -z -e -Xlinker -Xassembler -Xanalyzer -Xarch_\\w+ -mllvm -mmlir
    -meabi -mthread-model -include-pch --param --config -arch -framework -load -plugin -add-plugin -plugin-arg-.+
    -wrapper -aux-info -dumpdir -dumpbase -ivfsoverlay --serialize-diagnostics -working-directory`)}$`,
);

/** Optimisation, output, warnings, debugging, linking, instrumentation and hardening. */
const IRRELEVANT = new RegExp(
  `^(?:-[cSEPsvw]$|-[OWgMlLo]|-p(?:g|ipe|ie|edantic.*)?$|-(?:shared|static|rdynamic|no-pie|save-temps|mtune|Qunused)|--(?:coverage|param|pedantic|driver-mode)|-f(?:no-)?${oneOf(`
    lto fat-lto sanitize profile coverage test-coverage instrument stack- cf-protection omit-frame (?:function|data)-sections
    diagnostics color message-length (?:debug|file|macro)-prefix debug- (?:asynchronous-)?unwind-tables visibility-inlines
    unroll inline tree- vectorize slp- loop- ipa- align- plt use-ld permissive syntax-only time- opt-info pch- ident
    modules-ts module-mapper deps- error-limit max-errors trivial-auto-var-init discard-value-names`)})`,
);

/** Spellings that every supported clang takes. */
const EQUIVALENTS: Readonly<Record<string, string>> = {
  "-Ofast": "-ffast-math",
  "-std=c23": "-std=c2x",
  "-std=gnu23": "-std=gnu2x",
  "-std=c++23": "-std=c++2b",
  "-std=gnu++23": "-std=gnu++2b",
};

/** Keeps the flags that change a program's meaning, and drops the others. Words that aren't flags are ignored. */
export function filterFlags(flags: readonly string[]): FilteredFlags {
  const words = flags.flatMap(unwrap);
  const kept: string[] = [];
  const unrecognized: string[] = [];
  let language: Language | undefined;
  let openmp = false;
  const charsets = { input: "utf8", exec: "utf8" };
  for (let at = 0; at < words.length; at++) {
    const next = (): string => words[++at] ?? "";
    const flag = canonical(words[at]!, next);
    const [, pathFlag, path] = PATH_FLAG.exec(flag) ?? [];
    if (pathFlag !== undefined) {
      const value = path || next();
      if (value !== "") kept.push(pathFlag + asOperand(value));
    } else if (/^-[DU]/.test(flag)) {
      const macro = flag.slice(2) || next();
      if (macro !== "" && !/^_FORTIFY_SOURCE\b/.test(macro)) kept.push(flag.slice(0, 2) + macro);
    } else if (flag.startsWith("-x")) language = languageNamed(flag.slice(2) || next());
    else if (/^-f(no-)?openmp(-simd|=\w+)?$/.test(flag)) openmp = !flag.startsWith("-fno-");
    else if (flag.startsWith("-finput-charset=")) charsets.input = flag.slice("-finput-charset=".length);
    else if (flag.startsWith("-fexec-charset=")) charsets.exec = flag.slice("-fexec-charset=".length);
    else if (DROPPED_WITH_VALUE.test(flag)) at++;
    else if (KEPT.test(flag)) kept.push(flag);
    else if (/^[-@]/.test(flag) && !IRRELEVANT.test(flag)) unrecognized.push(flag);
  }
  const [input, exec] = [charsets.input, charsets.exec].map((name) => name.toLowerCase().replaceAll("-", ""));
  // From one character set to itself, the bytes stay as they are. clang can convert to no other than UTF-8.
  if (input !== exec && exec !== "utf8") unrecognized.push(`-fexec-charset=${charsets.exec}`);
  const charset = input !== exec && exec === "utf8" ? charsets.input : undefined;
  return { kept, unrecognized, language, openmp, charset };
}

/** The language that a file's extension stands for. `.h` counts as C. */
export function languageOf(file: string): Language | undefined {
  if (/\.[CH]$/.test(file) || /\.(cc|cpp|cxx|c\+\+|cp|ii|hh|hpp|hxx|h\+\+)$/i.test(file)) return "c++";
  return /\.[chi]$/.test(file) ? "c" : undefined;
}

/** A path that clang can't take for a flag or a response file. */
export function asOperand(path: string): string {
  return /^[-@]/.test(path) ? `./${path}` : path;
}

/** Flags that are forwarded to the preprocessor or the front end face the same filter as the others. */
function unwrap(word: string): string[] {
  if (word === "-Xclang" || word === "-Xpreprocessor") return [];
  return word.startsWith("-Wp,") ? word.split(",").slice(1) : [word];
}

function canonical(word: string, next: () => string): string {
  const [, name = "", value] = /^(--?[\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
  const flag = name in LONG_SPELLINGS ? LONG_SPELLINGS[name] + (value ?? next()) : word;
  return Object.hasOwn(EQUIVALENTS, flag) ? EQUIVALENTS[flag]! : flag;
}

function languageNamed(name: string): Language | undefined {
  if (name.startsWith("c++")) return "c++";
  return name === "c" || name === "c-header" ? "c" : undefined;
}
