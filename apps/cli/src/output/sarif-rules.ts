interface Rule {
  readonly name: string;
  readonly level: "note" | "error";
  readonly short: string;
  readonly full: string;
  /** What to do about a result. */
  readonly help: string;
}

export const RULES = {
  parallel: {
    name: "ParallelLoop",
    level: "note",
    short: "The loop's iterations are proved independent",
    full: "In no defined execution do two iterations touch the same byte with one of them writing it.",
    help: "If the loop does enough work, run it in parallel: `loopscope analyze --diff` writes the patch.",
  },
  conditional: {
    name: "ConditionallyParallelLoop",
    level: "note",
    short: "The loop is parallel under conditions",
    full: "The iterations are proved independent once each requirement holds: a run-time check, a reduction, a private copy or a fact about the data.",
    help: "`loopscope analyze --diff` adds the checks and clauses. Grant a fact that you know to be true with the comment that the message gives.",
  },
  carried: {
    name: "LoopCarriedDependence",
    level: "note",
    short: "Some input makes the loop's iterations depend on each other",
    full: "One iteration uses memory or a variable that another changes, so they must run in order. The related locations show both accesses.",
    help: "Leave the loop sequential, and look at those inside and around it. `loopscope check` tells whether another order of the nest is legal.",
  },
  unknown: {
    name: "UndecidedLoop",
    level: "note",
    short: "Nothing was proved about the loop",
    full: "Something, such as a call with unknown effects, kept the iterations from being proved either independent or dependent.",
    help: "The related locations show what was in the way. Analyse the files that define the callees in the same run.",
  },
  race: {
    name: "DataRace",
    level: "error",
    short: "Accesses that an OpenMP construct runs at the same time conflict",
    full: "Two threads can touch the same memory at the same time with one of them writing it, so the result is undefined.",
    help: "Remove the directive, give each iteration its own storage, or protect the access with `atomic` or `critical`.",
  },
  "missing-clause": {
    name: "MissingOpenMpClause",
    level: "error",
    short: "An OpenMP directive lacks a clause, or has a wrong one",
    full: "The threads share a variable that each needs a copy of, or a clause changes what the code computes.",
    help: "Add the clause that the message names, such as `private` or `reduction`.",
  },
  "possible-race": {
    name: "PossibleDataRace",
    level: "note",
    short: "An OpenMP construct is free of races only under a condition that was not proved",
    full: "It has no race if the condition in the message holds, for example that two arrays don't overlap.",
    help: "Make sure that every caller meets the condition, or declare the pointers `restrict`.",
  },
  "unchecked-directive": {
    name: "UncheckedOpenMpDirective",
    level: "note",
    short: "An OpenMP construct could not be checked for races",
    full: "It holds something whose effects are not known, so a race was neither found nor ruled out.",
    help: "Review what the message names, or run the program under ThreadSanitizer.",
  },
  "checked-under-assumption": {
    name: "OpenMpCheckAssumption",
    level: "note",
    short: "An OpenMP construct was checked under an assumption",
    full: "Its result relies on a fact that the user has granted, or on all threads calling its function with the same arguments.",
    help: "Make sure that what the message names is true.",
  },
  "slow-directive": {
    name: "SlowOpenMpConstruct",
    level: "note",
    short: "The threads of an OpenMP construct slow each other down",
    full: "They write to one cache line, or take one lock of a library, in every iteration. The result is still right.",
    help: "Give each thread a local variable or a generator of its own, and combine the results at the end.",
  },
} as const satisfies Record<string, Rule>;

export type RuleId = keyof typeof RULES;
