import { formOf, isPreprocessed, type SourceForm } from "./source/form";

/** The flags of gfortran, ifx or flang, reduced to those that change what the program means. */
export interface FortranFlags {
  /** For flang's front end. None can load, run or write anything. */
  readonly kept: readonly string[];
  /** The folders of `-I`, and those in which the build keeps its modules. */
  readonly folders: readonly string[];
  readonly form: SourceForm;
  /** Whether `-fopenmp` or a relative was given, or `-fno-openmp`. */
  readonly openmp: boolean | undefined;
  /** Flags that are neither known to matter nor known not to. They are not passed on. */
  readonly unrecognized: readonly string[];
  /** Flags that change the program's meaning in a way that flang lacks. */
  readonly unsupported: readonly string[];
}

const oneOf = (names: string): string => `(?:${names.trim().split(/\s+/).join("|")})`;

/** Their value is attached, or is the next word. */
const WITH_VALUE =
  /^-(module-dir|isystem|fintrinsic-modules-path|module|real[-_]size|integer[-_]size|[IJDUx])=?(.*)$/s;

const KEPT = new RegExp(
  `^-f${oneOf(`default-(?:real|integer)-[48] default-double-8 backslash implicit-none no-automatic wrapv unsigned
    logical-abbreviations xor-operator alternative-parameter-statement save-main-program (?:no-)?realloc-lhs
    large-sizes coarray`)}$`,
);

/** What other compilers call flang's flags. */
const EQUIVALENTS: ReadonlyMap<string, string> = new Map([
  ...["-r8", "-autodouble", "-real-size64"].map((flag) => [flag, "-fdefault-real-8"] as const),
  ...["-i8", "-integer-size64"].map((flag) => [flag, "-fdefault-integer-8"] as const),
  ...["-save", "-noauto", "-fmax-stack-var-size=0"].map((flag) => [flag, "-fno-automatic"] as const),
  ...["-fpp", "-Mpreprocess"].map((flag) => [flag, "-cpp"] as const),
  ...["-free", "-FR", "-nofixed", "-Mfree"].map((flag) => [flag, "-ffree-form"] as const),
  ...["-fixed", "-FI", "-nofree", "-Mfixed"].map((flag) => [flag, "-ffixed-form"] as const),
  ["-nofpp", "-nocpp"],
  ["-d-lines", "-fd-lines-as-code"],
]);

/** They change the widths of types, or let dummy arguments alias. */
const UNSUPPORTED =
  /^-(f(real|integer)-\d+-(real|integer)-\d+|fdefault-real-1[06]|r16|i2|real-size128|integer-size16|fargument-alias|assume(.*,)?dummy_aliases.*)$/;

const DROPPED_WITH_VALUE =
  /^-(o|M[FTQ]|L|l|B|Xlinker|mllvm|mmlir|load|plugin|diag-disable|fp-model|convert)$/;
/** ifx's. A word that follows one of these and is no flag is its value. */
const WITH_KEYWORDS = /^-(assume|check|warn|align|debug|stand|extend[-_]source)$/;

/** Optimisation, output, warnings, debugging, checks and linking, and extensions that flang always has. */
const IRRELEVANT = new RegExp(
  `^-(?:[cSEPsvw]$|[OWgMlLom]|${oneOf(`
    p(?:g|ipe|ie|edantic|thread) std shared static save-temps -coverage -param Xflang assume check warn align debug stand
    traceback real-size32 integer-size32 r4 i4 ipo qopt ax diag- auto recursive heap-arrays no-prec no-wrap`)}|f(?:no-)?${oneOf(`
    lto sanitize profile stack- omit-frame (?:function|data)-sections diagnostics color max- unroll inline tree-
    vectorize loop- ipa- align- pic PIC pie PIE fast-math fp- math-errno backtrace check bounds-check fpe pe[0-3] init-
    free-line-length allow- cray-pointer dollar-ok range-check recursive automatic convert protect-parens
    frontend- preprocessed syntax-only external-blas (?:second-)?underscor d-lines-as-comments unsafe-math`)})`,
);

/** Sorts the flags with which a file is built. Words that aren't flags are ignored. */
export function readFlags(file: string, flags: readonly string[]): FortranFlags {
  const kept: string[] = [];
  const folders: string[] = [];
  const unrecognized: string[] = [];
  const unsupported: string[] = [];
  let form = formOf(file);
  let preprocesses = isPreprocessed(file);
  let openmp: boolean | undefined;
  for (let at = 0; at < flags.length; at++) {
    let flag = flags[at]!;
    const [, name, attached] = WITH_VALUE.exec(flag) ?? [];
    if (name !== undefined) flag = `-${name.replace("_", "-")}${attached || flags[++at] || ""}`;
    else if (flag === "-target") flag = `--target=${flags[++at]}`;
    else if (WITH_KEYWORDS.test(flag) && /^[\w,]+$/.test(flags[at + 1] ?? "")) flag += flags[++at];
    flag = EQUIVALENTS.get(flag) ?? flag;
    const value = flag.slice(1 + (name?.length ?? 0));
    const width = /^-(?:ffixed-line-length[-=]|extend[-_]source|(?=(?:72|80|132)$))(\d*|none)$/.exec(
      flag,
    )?.[1];
    if (name === "D" || name === "U") kept.push(...(value === "" ? [] : [flag]));
    else if (name === "x") {
      preprocesses ||= value.endsWith("cpp-input");
      if (value.startsWith("f77")) form = { ...form, isFixed: true };
    } else if (name !== undefined && !name.endsWith("size")) folders.push(value);
    else if (width !== undefined) form = { ...form, lastColumn: Number(width || 132) || Infinity };
    else if (/^-f(free|fixed)-form$/.test(flag)) form = { ...form, isFixed: flag === "-ffixed-form" };
    else if (flag === "-fd-lines-as-code") form = { ...form, hasDebugLines: true };
    else if (/^-(no)?cpp$/.test(flag)) preprocesses = flag === "-cpp";
    else if (/^-(f|q|fi|)(no-)?openmp(-simd|=\w+)?$|^-mp$/.test(flag)) openmp = !flag.includes("no-");
    else if (/^--target=[\w.-]+$/.test(flag)) kept.push("-triple", flag.slice("--target=".length));
    else if (UNSUPPORTED.test(flag)) unsupported.push(flag);
    else if (KEPT.test(flag)) kept.push(flag);
    else if (DROPPED_WITH_VALUE.test(flag)) at++;
    else if (/^[-@]/.test(flag) && !IRRELEVANT.test(flag)) unrecognized.push(flag);
  }
  const { isFixed, lastColumn = 72, hasDebugLines } = form;
  kept.push(
    preprocesses ? "-cpp" : "-nocpp",
    isFixed ? "-ffixed-form" : "-ffree-form",
    ...(isFixed ? [`-ffixed-line-length=${Number.isFinite(lastColumn) ? lastColumn : 0}`] : []),
    ...(isFixed && hasDebugLines ? ["-fd-lines-as-code"] : []),
  );
  return {
    kept,
    folders: folders.filter((folder) => folder !== ""),
    form,
    openmp,
    unrecognized,
    unsupported,
  };
}
