import type {
  Dependence,
  Finding,
  Induction,
  LoopReport,
  Position,
  PrivateCopy,
  Reason,
  Reduction,
  Witness,
} from "@x/loop-report";
import { rootOf } from "../source/tokens";
import { listItemFor } from "./list-item";
import type { Schedule } from "./schedule";
import type { Sharing } from "./sharing";

/** What a directive makes of the variables and iterations of its loops. */
export interface Rules {
  readonly schedule: Schedule;
  /** The counters of the directive's loops, which are private without a clause. */
  readonly counters: readonly string[];
  sharing(variable: string): Sharing;
  /** Whether a name is an array itself. A private pointer still points to shared memory. */
  isArray(variable: string): boolean;
  /** How the loop gets at a variable. A clause redirects only uses by name. */
  reach(variable: string): "by name" | "perhaps otherwise" | "only otherwise";
}

/** What is wrong, or not proved right, when one loop's iterations run concurrently. */
export function findingsOf(loop: LoopReport, rules: Rules, isInnermost: boolean): Finding[] {
  const checksHold =
    loop.verdict === "conditional" &&
    loop.requires.every((need) => need.kind !== "check" || rules.schedule.guarantees(need.expression));
  const copies = loop.requires.filter((need) => need.kind === "private" || need.kind === "reduction");
  const remedied = new Set(
    loop.dependences.flatMap(({ remedy }) => (remedy && remedy.kind !== "check" ? remedy.variable : [])),
  );
  const findings = [
    ...loop.private.map((variable) => checkCopy({ kind: "private", variable, last: false }, loop, rules)),
    ...loop.inductions.map((induction) => checkInduction(induction, loop, rules, isInnermost)),
    ...copies.filter(({ variable }) => !remedied.has(variable)).map((copy) => checkCopy(copy, loop, rules)),
    ...loop.dependences.map((dependence) =>
      checksHold && dependence.remedy?.kind === "check"
        ? undefined
        : checkDependence(dependence, loop, rules),
    ),
    ...writtenBy(loop).map((variable) => checkReach(variable, loop, rules)),
    ...loop.reasons.map((reason) => checkReason(reason, rules)),
  ].filter((finding) => finding !== undefined);
  const needsCheck = loop.requires.find((need) => need.kind === "check");
  if (
    needsCheck !== undefined &&
    !checksHold &&
    !loop.dependences.some(({ remedy }) => remedy?.kind === "check")
  ) {
    findings.push(finding("note", loop, `it is free of races only if ${needsCheck.expression}`));
  }
  return findings;
}

function finding(
  kind: Finding["kind"],
  { file, line, column }: Position,
  message: string,
  variable?: string,
  clause?: string,
): Finding {
  return { kind, file, line, column, message, variable, clause };
}

/** The variables of which a report says that iterations share them and write them. */
export function writtenBy(loop: LoopReport): string[] {
  const names = [
    ...loop.private,
    ...loop.inductions.map(({ variable }) => variable),
    ...loop.requires.flatMap((need) => (need.kind === "check" ? [] : need.variable)),
    ...loop.dependences.flatMap(({ kind, array, remedy }) =>
      remedy !== undefined && remedy.kind !== "check" ? remedy.variable : kind === "scalar" ? array! : [],
    ),
    ...loop.reasons.flatMap(({ kind, variable }) => (kind === "scalar" && variable) || []),
  ];
  return [...new Set(names.map(rootOf))];
}

function checkReach(variable: string, loop: LoopReport, rules: Rules): Finding | undefined {
  const { kind } = rules.sharing(variable);
  const reach = kind === "shared" || rules.counters.includes(variable) ? "by name" : rules.reach(variable);
  if (reach === "by name") return undefined;
  const isSure = reach === "only otherwise";
  const message = `the loop ${isSure ? "reaches" : "may reach"} ${variable} through a pointer or a function, which the ${kind} clause doesn't redirect to the copy`;
  return finding(isSure ? "conflict" : "note", loop, message, variable);
}

function clauseFor(copy: PrivateCopy | Reduction): string | undefined {
  const item = copy.kind === "reduction" ? listItemFor(copy.variable) : copy.variable;
  if (copy.kind === "reduction") return item && `reduction(${copy.operator}:${item})`;
  const root = rootOf(copy.variable);
  return root !== item && copy.memory !== undefined
    ? undefined
    : `${copy.last ? "last" : ""}private(${root})`;
}

/** A scalar, or a whole array, that needs a copy in each thread. */
function checkCopy(copy: PrivateCopy | Reduction, place: Position, rules: Rules): Finding | undefined {
  const variable = rootOf(copy.variable);
  if (rules.counters.includes(variable)) return undefined;
  const sharing = rules.sharing(variable);
  const clause = clauseFor(copy);
  const fix = clause === undefined ? "give each thread its own" : `add ${clause}`;
  const report = (kind: Finding["kind"], message: string) => finding(kind, place, message, variable, clause);
  if (sharing.kind === "shared") {
    return report(
      "clause",
      `${copy.variable} is shared, and the iterations ${copy.kind === "reduction" ? "update" : "write"} it: ${fix}`,
    );
  }
  if (copy.kind === "private") {
    const isLost = copy.last && (sharing.kind === "private" || sharing.kind === "firstprivate");
    return isLost
      ? report("note", `${variable} is read after the loop, but its private value is lost: use ${clause}`)
      : undefined;
  }
  if (sharing.kind !== "reduction") {
    return report(
      sharing.kind === "firstprivate" ? "note" : "clause",
      `${variable} is ${sharing.kind}, so each thread accumulates only its own part: use ${clause}`,
    );
  }
  const spellings = [variable, copy.variable, listItemFor(copy.variable)].map((item) =>
    item?.replaceAll(" ", ""),
  );
  if (!spellings.includes(sharing.item))
    return report("unknown", `${sharing.item} is not known to cover ${copy.variable}`);
  if (sharing.operator === copy.operator || sharing.operator === copy.operator.repeat(2)) return undefined;
  const isBuiltIn = /^([+*&|^]|min|max)$/.test(sharing.operator);
  return report(
    isBuiltIn ? "clause" : "unknown",
    `${variable} accumulates with ${copy.operator}, but its clause combines with ${sharing.operator}`,
  );
}

function checkInduction(
  { variable: name, step, accumulates, liveAfter }: Induction,
  loop: LoopReport,
  rules: Rules,
  isInnermost: boolean,
): Finding | undefined {
  const variable = rootOf(name);
  const sharing = rules.sharing(variable);
  if (rules.counters.includes(variable) || variable.startsWith("__")) {
    const isLost =
      liveAfter &&
      rules.schedule.isThreaded &&
      sharing.kind !== "lastprivate" &&
      sharing.kind !== "linear" &&
      variable === rules.counters[0];
    return isLost
      ? finding(
          "note",
          loop,
          `${variable} is read after the loop, but its private value is lost: add lastprivate(${variable})`,
          variable,
          `lastprivate(${variable})`,
        )
      : undefined;
  }
  const isSum = sharing.kind === "reduction" && sharing.operator === "+" && accumulates !== undefined;
  if (
    isSum ||
    (step === "0" && sharing.kind === "firstprivate") ||
    (sharing.kind === "linear" && (!isInnermost || sharing.step === step))
  )
    return undefined;
  const linear =
    step === null
      ? undefined
      : step === "0"
        ? `firstprivate(${variable})`
        : `linear(${variable}${step === "1" ? "" : `:${step}`})`;
  const clause = accumulates === undefined ? linear : `reduction(${accumulates}:${variable})`;
  const fix =
    clause === undefined
      ? "compute it from the counter"
      : `${sharing.kind === "shared" ? "add" : "use"} ${clause}`;
  const isWrong =
    sharing.kind === "linear"
      ? /^-?\d+,-?\d+$/.test(`${step},${sharing.step}`)
      : sharing.kind === "shared" || sharing.kind === "private";
  const state = sharing.kind === "linear" ? `declared with step ${sharing.step}` : sharing.kind;
  return finding(
    isWrong ? "clause" : "note",
    loop,
    `${variable} is ${state}, and each iteration advances it: ${fix}`,
    variable,
    clause,
  );
}

function checkDependence(dependence: Dependence, loop: LoopReport, rules: Rules): Finding | undefined {
  const { kind, array, overlaps, source, remedy } = dependence;
  if (array === null) return finding("unknown", source, "the loop's exit depends on data");
  const variable = rootOf(array);
  const sharing = rules.sharing(variable);
  if (kind === "scalar" && rules.counters.includes(variable)) return undefined;
  if (remedy?.kind === "private" || (remedy?.kind === "reduction" && !remedy.atomic)) {
    const isWhole =
      remedy.memory === undefined || rootOf(remedy.variable) === remedy.variable || rules.isArray(variable);
    const isListed = sharing.kind === "reduction" && remedy.kind === "reduction";
    const isScalar =
      remedy.memory === undefined || (dependence.witness?.element === remedy.variable && isWhole);
    if (isScalar || isListed || (isWhole && sharing.kind !== "shared"))
      return checkCopy(remedy, source, rules);
  }
  const isCopied = (name: string) =>
    rules.sharing(name).kind === "reduction" ||
    (rules.sharing(name).kind !== "shared" &&
      (kind === "scalar" || rules.isArray(name) || dependence.witness?.element === name));
  if (isCopied(variable) || (overlaps !== undefined && isCopied(rootOf(overlaps)))) {
    const message = `each thread has its own ${variable}, but its value may pass between iterations`;
    return finding(sharing.kind === "reduction" ? "unknown" : "note", source, message, variable);
  }
  if (kind !== "scalar" && rules.schedule.separates(dependence, loop)) return undefined;
  return conflict(dependence, array, loop, rules);
}

/** A dependence on something shared: a race if its witness needs nothing, and otherwise a note. */
function conflict(dependence: Dependence, array: string, loop: LoopReport, rules: Rules): Finding {
  const { kind, overlaps, source, witness, remedy } = dependence;
  const report = (severity: Finding["kind"], message: string, clause?: string) =>
    finding(severity, source, message, rootOf(array), clause);
  if (remedy?.kind === "check") {
    const risk =
      overlaps === undefined ? `iterations may collide on ${array}` : `${array} and ${overlaps} may overlap`;
    return report("note", `${risk}, unless ${remedy.expression}`);
  }
  if (witness === null) return report("note", `iterations may collide on ${array}`);
  const [first, second] = { anti: ["reads", "writes"], output: ["writes", "writes"] }[kind as string] ?? [
    "writes",
    "reads",
  ];
  const message = `iteration ${witness.sourceIteration} ${first} ${witness.element ?? array}, and iteration ${witness.sinkIteration} ${second} it`;
  const needs = [
    ...witness.pointers.map(({ text }) => text),
    ...witness.memory.map(
      ({ element, value }) => `${element} ${value === undefined ? "is valid" : `= ${value}`}`,
    ),
    ...witness.assumes.map(({ text }) => text),
  ];
  if (needs.length > 0) return report("note", `${message}, if ${needs.join(" and ")}`);
  const unmet = checkBrokenBy(witness, loop);
  if (unmet !== undefined) return report("note", `${message}, on an input where ${unmet} is false`);
  const doubt = rules.schedule.doubt(dependence, loop);
  if (doubt !== undefined) return report("note", `${message}, but ${doubt}`);
  const clause = remedy && remedy.kind !== "fact" ? clauseFor(remedy) : undefined;
  return clause === undefined
    ? report("conflict", message)
    : report("clause", `${message}: add ${clause}`, clause);
}

/** A limit on an input, such as `n <= 500`, that the loop needs elsewhere and that a witness exceeds. */
function checkBrokenBy({ values }: Witness, loop: LoopReport): string | undefined {
  const checks = loop.dependences.flatMap(({ remedy }) =>
    remedy?.kind === "check" && !remedy.expression.includes("||") ? remedy.expression : [],
  );
  return checks
    .flatMap((check) => check.split(" && "))
    .find((part) => {
      const [, name = "", limit] = /^(\S+) <= (\d+)$/.exec(part) ?? [];
      return Object.hasOwn(values, name) && BigInt(values[name]!) > BigInt(limit!);
    });
}

function checkReason(reason: Reason, rules: Rules): Finding | undefined {
  const variable = reason.variable === undefined ? undefined : rootOf(reason.variable);
  if (variable !== undefined && reason.kind === "scalar" && rules.counters.includes(variable))
    return undefined;
  const isOwnArray =
    variable !== undefined &&
    /^(subscript|dependence)$/.test(reason.kind) &&
    rules.sharing(variable).kind === "private" &&
    rules.isArray(variable) &&
    rules.reach(variable) === "by name";
  return isOwnArray ? undefined : finding("unknown", reason, reason.message, variable);
}
