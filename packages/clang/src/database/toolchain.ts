// What the name of a compiler says about its target and dialect. The target decides the widths of the integer types,
// and so where subscripts wrap around: taking the host's for another gives wrong verdicts.

/** A compiler, as far as its name and arguments tell. */
export interface Toolchain {
  /** Whether it spells its options as cl.exe does. */
  readonly isMicrosoft: boolean;
  /** Whether it takes a `.c` file for C++. */
  readonly isCxx: boolean;
  /** A triple, `host`, or `undefined` for a compiler that we don't know. */
  readonly target: string | undefined;
  /** Where its defaults differ from clang's for that target. */
  readonly flags: readonly string[];
  /** What had to be assumed. */
  readonly note?: string;
}

const MICROSOFT = /^(cl|clang-cl|icl|icx-cl|dpcpp-cl)$/i;

/** Those that compile for the machine that they run on, and wrappers of these. */
const NATIVE =
  /^(g?cc|[gc]\+\+|CC|c[89]9|tcc|(amd|arm|ibm-|analyze-)?clang(\+\+)?(_r)?|ic[cx]|icp[cx]|dpcpp|nvc(\+\+)?|pgc(c|\+\+)|(nv|hip|cray|osh|h5p?|opal)(cc|CC|c\+\+|cxx)|nvcc_wrapper|mpi\w*(cc|CC|c\+\+|cxx|icp?x|icpc)(\.\w+)?|xl(c|C|c\+\+)(_r)?|(musl|afl|color|llvm|ccache|hfuzz|scorep)-?(gcc|g\+\+|cc|c\+\+|clang(\+\+)?)(-fast|-lto)?(\+\+)?)$/;

const CROSS = /^(.+)-(gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?)$/;

/** As in `gcc-12`, `clang17`, `g++-mp-13` and `x86_64-w64-mingw32-gcc-12-posix`. */
const VERSION_SUFFIX = /((-|(?<=gcc|clang|\+\+))\d[\d.]*|-(mp|posix|win32|devel)|\.(real|bin|br_real))+$/;

/** The prefixes of GCC that aren't triples to clang. */
const TRIPLES: Readonly<Record<string, string>> = {
  mingw32: "i686-w64-mingw32",
  mingw64: "x86_64-w64-mingw32",
};

/** The folder in which Visual Studio keeps the cl.exe for each target, as in `bin/Hostx64/x86`. */
const MSVC_ARCHITECTURES: Readonly<Record<string, string>> = {
  x64: "x86_64",
  amd64: "x86_64",
  x86: "i686",
  arm64: "aarch64",
  arm: "thumbv7",
};

export function toolchainOf(program: string, args: readonly string[], isWindows: boolean): Toolchain {
  const path = program.replaceAll("\\", "/");
  const name = path.replace(/^.*\/|\.(exe|bat|cmd)$/gi, "").replace(VERSION_SUFFIX, "");
  const mode = args.findLast((arg) => arg.startsWith("--driver-mode="))?.slice("--driver-mode=".length);
  if (mode === undefined ? MICROSOFT.test(name) : mode === "cl") return microsoftToolchain(path, name);
  const isCxx = mode === undefined ? /\+\+|cxx$|CC$|icp[cx]$/.test(name) : mode === "g++";
  const toolchain = { isMicrosoft: false, isCxx, flags: [] };
  if (NATIVE.test(name)) return { ...toolchain, target: isWindows ? windowsTarget(path, name) : "host" };
  if (/^em(cc|\+\+)$/.test(name)) return { ...toolchain, target: "wasm32-unknown-emscripten" };
  const [, prefix, driver = ""] = CROSS.exec(name) ?? [];
  const target = prefix !== undefined && Object.hasOwn(TRIPLES, prefix) ? TRIPLES[prefix] : prefix;
  // On bare-metal Arm, GCC makes each enumeration as small as it can be, and clang doesn't.
  const hasShortEnums = /^arm.*-(none-)?eabi$/.test(target ?? "") && !driver.startsWith("clang");
  return { ...toolchain, target, flags: hasShortEnums ? ["-fshort-enums"] : [] };
}

function microsoftToolchain(path: string, name: string): Toolchain {
  const folder = /(?:\/|_)(x64|amd64|x86|arm64|arm)\/[^/]*$/i.exec(path)?.[1]?.toLowerCase();
  // Before Visual Studio 2017, the compiler for x86 had no folder of its own.
  const architecture = MSVC_ARCHITECTURES[folder ?? (/\/VC\/bin\/[^/]*$/i.test(path) ? "x86" : "")];
  const isAssumed = architecture === undefined && name.toLowerCase() === "cl";
  return {
    isMicrosoft: true,
    isCxx: false,
    target: `${architecture ?? "x86_64"}-pc-windows-msvc`,
    flags: [],
    note: isAssumed
      ? `${path} is taken for the x64 compiler: for another, pass one such as -- --target=i686-pc-windows-msvc`
      : undefined,
  };
}

function windowsTarget(path: string, name: string): string {
  if (/\/cygwin|\/msys\d*\/usr\//i.test(path)) return "x86_64-pc-cygwin";
  if (/i686|\/(mingw32|clang32|MinGW)\/bin\//i.test(path)) return "i686-w64-mingw32";
  const isMinGw = /^(g?cc|[gc]\+\+)$/.test(name) || /mingw|msys/i.test(path);
  return isMinGw ? "x86_64-w64-mingw32" : "x86_64-pc-windows-msvc";
}
