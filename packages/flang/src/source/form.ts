/** How the lines of a Fortran source are laid out. */
export interface SourceForm {
  /** Fixed form has labels in columns 1 to 5, and marks a continuation in column 6. */
  readonly isFixed: boolean;
  /** In fixed form, the last column that counts. It is 72 by default, and may be `Infinity`. */
  readonly lastColumn?: number;
  /** In fixed form, whether a line that starts with `D` is code. */
  readonly hasDebugLines?: boolean;
}

const FIXED = /\.(f|for|ftn|f77|fpp)$/i;
const FREE = /\.f(90|95|03|08|18|23)$/i;

/** The extensions of Fortran sources, in lower case. */
export const EXTENSIONS: readonly string[] = "f for ftn f77 fpp f90 f95 f03 f08 f18 f23".split(" ");

/** Whether a file's extension is one of Fortran's. */
export function isFortranFile(file: string): boolean {
  return FIXED.test(file) || FREE.test(file);
}

/** The form that a file's extension stands for. Any other file counts as free form. */
export function formOf(file: string): SourceForm {
  return { isFixed: FIXED.test(file) };
}

/** Whether a file's extension asks for the preprocessor, as `.F90` and `.fpp` do. */
export function isPreprocessed(file: string): boolean {
  return /\.(F\w*|fpp)$/.test(file);
}
