import { counterOf, elementAt, pathAt } from "@x/loop-analysis/internal";
import { clauseOf } from "../directives/directive";
import { type Construct, chainOf, enclosing, isTask } from "../lower/constructs";
import type { Site, Team } from "../model/team";
import type { Cause, End, Finding, Moment } from "../result";
import type { Concurrency } from "./concurrency";
import { fixFor } from "./fixes";
import type { Instance } from "./instances";
import type { Question } from "./question";
import { sharesOf } from "./schedules";
import type { Witness } from "./witness";

export function endOf({ source }: Team, { access, instruction, writes }: Site): End {
  const original = source.prepared.original(instruction);
  const isExpiry =
    instruction.op === "call" &&
    access?.instruction === instruction &&
    access.effect?.instruction !== instruction &&
    access.origin !== undefined;
  const action = isExpiry
    ? "expiry"
    : source.program.clauseAccesses.has(original!) && writes
      ? "clause"
      : writes
        ? "write"
        : "read";
  return { access, position: instruction.position, action };
}

/** A race, with where each end is and why nothing orders them. */
export function explainRace(question: Question, witness: Witness, concurrency: Concurrency): Finding {
  const { model, a, b, overlap } = question;
  const { context, region } = model;
  const team = enclosing(overlap.construct, "team")!;
  const momentOf = (instance: Instance): Moment => ({
    ...endOf(model, instance.site),
    thread: witness.valueOf(concurrency.threadOf(instance, team)),
    iteration: instance.site.loops.flatMap((loop) => {
      const isTeam = model.constructs.some((each) => each.kind === "team" && model.loopAround(each) === loop);
      const counter = isTeam || loop.position?.inlinedAt !== undefined ? undefined : counterOf(region, loop);
      return counter === undefined
        ? []
        : { local: counter.local, value: witness.valueOf(instance.of(counter.form)) };
    }),
  });
  const [access] = question.accesses;
  const { base, offset, bytes } = access.direct ?? access;
  const path =
    bytes === undefined ? undefined : context.inBody.path(base, offset, elementAt(access), () => true);
  const values = witness.inputs.flatMap((variable) => {
    const holder = context.inBody.holderOf(variable);
    return holder?.type?.kind === "integer" && holder.kind !== "element"
      ? { holder, value: witness.point.value(variable.name) }
      : [];
  });
  const cause = causeOf(question);
  const ends = [momentOf(a), momentOf(b)] as const;
  return {
    kind: "race",
    constructs: [a.site.construct, b.site.construct],
    context,
    ends:
      ends[0].action === "read" || (ends[0].action === ends[1].action && ends[0].thread > ends[1].thread)
        ? [ends[1], ends[0]]
        : ends,
    isBitField: [a, b].some(({ site }) => isToBits(site)),
    between: team.level === "teams" && overlap.kind === "threads" ? "teams" : overlap.kind,
    element: path && pathAt(path, { of: witness.valueOf }),
    values,
    assumesBranches: witness.assumesBranches,
    cause,
    fix: fixFor(question, cause),
  };
}

function causeOf({ a, b, overlap }: Question): Cause {
  const sites = [a.site, b.site].sort((x, y) => x.order - y.order) as [Site, Site];
  const locked = sites.filter(
    (site) => site.locks.length > 0 || enclosing(site.construct, "critical") !== undefined,
  ).length;
  const isLeague = overlap.construct.level === "teams";
  if (overlap.kind === "lanes") return { kind: "lanes" };
  if (locked === 2) return { kind: isLeague ? "league-lock" : "different-locks" };
  if (overlap.kind === "tasks") {
    const [ours, theirs] = sites.map(({ construct }) => chainOf(construct).find(isTask));
    return {
      kind:
        ours?.kind === "iteration" && ours === theirs ? "iterations" : ours && theirs ? "siblings" : "task",
    };
  }
  const [ours, theirs] = sites.map((site): Construct | undefined => sharesOf({ site }, overlap.construct)[0]);
  const masked = enclosing(sites[0].construct, "masked");
  if (sites.some(({ isAtomic }) => isAtomic)) return { kind: "one-atomic" };
  if (ours !== undefined && ours.directive !== theirs?.directive && clauseOf(ours.directive, "nowait"))
    return { kind: "nowait", directive: ours.directive };
  if (masked !== undefined && masked !== enclosing(sites[1].construct, "masked"))
    return { kind: "masked", directive: masked.directive };
  if (locked === 1) return { kind: "one-lock" };
  if (ours !== undefined && ours.directive === theirs?.directive)
    return { kind: ours.kind === "iteration" ? "iterations" : "sections" };
  if (isLeague) return { kind: "teams" };
  return {
    kind:
      ours === undefined && theirs === undefined && sites[0].instruction.block === sites[1].instruction.block
        ? "every-thread"
        : "no-barrier",
  };
}

/** A bit-field or an element of `std::vector<bool>` is written by loading and storing the word around it. */
function isToBits({ instruction: { op, operands, position } }: Site): boolean {
  const stored = op === "store" ? operands[1] : undefined;
  const isField = stored?.kind === "instruction" && stored.name.startsWith("bf.");
  return isField || /^std::.*_[bB]it_reference/.test(position?.scope.subprogram.qualifiedName ?? "");
}
