import { FALSE, TRUE } from "@x/domain";
import { clauseOf } from "../directives/directive";
import { type Construct, chainOf, isTask, isWithin } from "../lower/constructs";
import { areApart, type Bounds, both, exactly, type Instance } from "./instances";

/** The name of a `critical` construct. Those without one all have the same. */
function criticalName({ directive }: Construct): string {
  return clauseOf(directive, "name")?.modifiers[0] ?? "";
}

/**
 * When no lock or `critical` construct keeps two instances in one team apart. Only what is entered inside the team
 * counts, and a task doesn't hold what its creator held. Neither works between the teams of a league, which are
 * separate contention groups.
 */
export function unprotected(a: Instance, b: Instance, team: Construct): Bounds {
  if (team.level === "teams") return exactly(TRUE);
  const holds = ({ site }: Instance, construct: Construct): boolean =>
    isWithin(construct, team) &&
    chainOf(site.construct).every(
      (each) => !isTask(each) || isWithin(construct, each) || !isOfTeam(each, team),
    );
  const criticals = ({ site }: Instance) =>
    chainOf(site.construct).filter((each) => each.kind === "critical" && isWithin(each, team));
  const parts: Bounds[] = [];
  for (const ours of criticals(a)) {
    for (const theirs of criticals(b).filter((each) => criticalName(each) === criticalName(ours)))
      parts.push({ may: holds(a, ours) && holds(b, theirs) ? FALSE : TRUE, must: FALSE });
  }
  for (const ours of a.site.possibleLocks.filter(({ construct }) => isWithin(construct, team))) {
    for (const theirs of b.site.possibleLocks.filter(({ construct }) => isWithin(construct, team))) {
      const isSure = (instance: Instance, key: string) =>
        instance.site.locks.some((lock) => lock.key === key && holds(instance, lock.construct));
      const apart = areApart(a, ours.address, b, theirs.address);
      parts.push(isSure(a, ours.key) && isSure(b, theirs.key) ? apart : { may: TRUE, must: apart.must });
    }
  }
  return both(...parts);
}

/** Whether the innermost team around a construct is this one. */
export function isOfTeam(construct: Construct | undefined, team: Construct): boolean {
  return chainOf(construct).find(({ kind }) => kind === "team") === team;
}
