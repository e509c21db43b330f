/** What the reader accepts. Past a limit, it throws an `InputError` that names it. */
export const limits = {
  /** Characters in a file. */
  fileSize: 500_000_000,
  /** Types within types, constants within constants, or metadata within metadata. */
  nesting: 256,
  /** Bits in an integer type. */
  integerBits: 65_536,
} as const;
