/** What each verdict means, for someone who hasn't read the manual. */
export const MEANINGS = {
  parallel: "can run in parallel",
  conditional: "can run in parallel with a check, a clause or a fact",
  carried: "can't run in parallel",
  unknown: "nothing was proved",
} as const;
