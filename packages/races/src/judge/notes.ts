import { abs, groupBy } from "@x/base";
import { conjuncts, keyOf } from "@x/domain";
import { type Construct, chainOf, enclosing, isWithin } from "../lower/constructs";
import type { Gap } from "../lower/program";
import type { Point, Team } from "../model/team";
import type { Finding } from "../result";
import type { HandMadeOrder } from "./by-hand";
import type { Concurrency } from "./concurrency";
import { endOf } from "./explain";

const CACHE_LINE = 64n;
const LOCKED = /^(rand|random)$/;

function hasThreads({ kind, level }: Construct): boolean {
  return kind === "team" && level !== "serial";
}

/** Two common causes of slowness: slots of different threads in one cache line, and a library's lock. */
export function slowness(model: Team): Finding[] {
  const { context } = model;
  const teamOf = ({ construct }: Point) => chainOf(construct).find(hasThreads);
  const isRepeated = (point: Point) =>
    teamOf(point) !== undefined && point.loops.at(-1) !== model.loopAround(teamOf(point)!);
  const slots = model.sites.flatMap((site): Finding[] => {
    const { access, construct } = site;
    if (access?.kind !== "write" || site.birth !== undefined || !isRepeated(site)) return [];
    const line = access.offset.linearIn(model.scopeOf(model.loopAround(teamOf(site)!)!).counter);
    const stride = abs(line?.slope.constant ?? 0n);
    const isSlot =
      stride > 0n &&
      stride < CACHE_LINE &&
      !model.region.terms.variesIn(line!.rest, model.scopeOf(site.loops.at(-1)!));
    return isSlot
      ? [{ kind: "false-sharing", constructs: [construct], context, end: endOf(model, site), stride }]
      : [];
  });
  const calls = model.markers.flatMap(({ mark, call, construct }): Finding[] =>
    mark.kind === "result" && LOCKED.test(mark.callee) && isRepeated(model.pointOf(call))
      ? [
          {
            kind: "locked-call",
            constructs: [construct!],
            context,
            callee: mark.callee,
            position: call.position,
          },
        ]
      : [],
  );
  const keyOfNote = (note: Finding) =>
    `${note.constructs[0]!.directive.id} ${note.kind === "false-sharing" ? note.end.access!.base : note.kind}`;
  return groupBy([...slots, ...calls], keyOfNote).map(([first]) => first!);
}

/** What a team's code does that breaks an assumption of the model, beside what lowering has met. */
export function gapsIn(
  model: Team,
  concurrency: Concurrency,
  byHand: HandMadeOrder,
): (Gap & { readonly at?: Point })[] {
  const { region, tree, source } = model;
  const gaps: (Gap & { at?: Point })[] = source.program.gaps.filter(
    ({ construct }) => isWithin(construct, model.root) || isWithin(model.root, construct),
  );
  const add = (what: Gap["what"], at: Point) => gaps.push({ construct: at.construct, what, name: "", at });
  for (const construct of tree.constructs) {
    const leave = isWithin(construct, model.root) ? tree.leaveOf(construct) : null;
    if (leave === undefined || (leave !== null && !model.loop.contains(leave.block)))
      gaps.push({ construct, what: "jump", name: "" });
    else if (
      leave !== null &&
      construct.kind === "iteration" &&
      model.sharedLoops(construct).length !== construct.directive.collapse
    )
      gaps.push({ construct, what: "word", name: "collapse" });
  }
  for (const { mark, call, construct } of model.markers) {
    if (mark.kind !== "barrier") continue;
    const team = enclosing(construct, "team")!;
    const partsAt = ({ instruction }: Point) =>
      conjuncts(region.domains.domainOf(instruction.block, model.loop).condition);
    const given = new Set(partsAt(model.enterOf(team)).map(keyOf));
    const own = partsAt(model.pointOf(call)).filter((part) => !given.has(keyOf(part)));
    const isNested = chainOf(construct)
      .slice(0, chainOf(construct).indexOf(team))
      .some(({ kind }) => /^(iteration|section|task|critical)$/.test(kind));
    const { counter } = model.scopeOf(model.loopAround(team)!);
    if (
      team.level !== "serial" &&
      (isNested || region.terms.support(own).some(({ name }) => name === counter))
    )
      add("barrier", model.pointOf(call));
  }
  if (model.root.level === "assumed") {
    const { tasks } = concurrency.of(model.root);
    const stray = model.sites.find((site) => site.birth === undefined && tasks.mayOutlast(site));
    if (stray !== undefined) add("unjoined", stray);
  }
  const flag = unreleasedFlag(model, byHand);
  if (flag !== undefined) add("relaxed", flag);
  return gaps;
}

/** A relaxed atomic write, with no flush just before it, that another thread waits for: it publishes nothing. */
function unreleasedFlag(model: Team, { waits }: HandMadeOrder): Point | undefined {
  const { program, prepared } = model.source;
  const awaited = model.sites.filter(
    ({ isAtomic, writes, loops }) => isAtomic && !writes && loops.some((loop) => waits.includes(loop)),
  );
  return model.sites.find(
    (site) =>
      site.writes &&
      program.atomics.get(prepared.original(site.instruction)!) === "relaxed" &&
      !site.loops.some((loop) => waits.includes(loop)) &&
      awaited.some(({ access }) => access!.base.equals(site.access!.base)) &&
      !model.markers.some(
        ({ mark, call }) => mark.kind === "flush" && model.dominates(call, site.instruction),
      ),
  );
}
