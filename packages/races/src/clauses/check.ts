import { TRUE } from "@x/domain";
import { clauseOf } from "../directives/directive";
import type { WitnessFinder } from "../judge/witness";
import { type Copy, enclosing, isWithin } from "../lower/constructs";
import { isInBodyOf } from "../model/prepare";
import { mayBeIn, storageAt } from "../model/storage";
import type { Site, Team } from "../model/team";
import type { Finding } from "../result";
import { ArrayCheck } from "./arrays";
import { checkCopyIn } from "./copyin";
import { CopyFlow, clauseFinding, isSure, withClause } from "./flow";
import { checkReduction, checkReductionInMemory } from "./reductions";
import { checkFirstPrivate, checkLinear, checkPrivate, isRestored } from "./values";

/** Finds the clauses that change what a team's code computes. */
export function checkClauses(model: Team, witnesses: WitnessFinder): Finding[] {
  const { copies } = model.source.program;
  const isOurs = ({ directive }: Copy) =>
    isWithin(model.root, directive) || model.constructs.includes(directive);
  const ofAllocatables = model.markers.flatMap(({ mark, call }) =>
    mark.kind === "allocated" && !copies.includes(mark.copy)
      ? new ArrayCheck(model, mark.copy, witnesses, call.operands[1]!, call).ofPrivate()
      : [],
  );
  const ofVariables = copies.filter(isOurs).flatMap((copy) => {
    const findings = [
      ...ofValue(model, copy, witnesses),
      ...ofOriginal(model, copy, witnesses),
      ...ofLostValue(model, copy),
    ];
    return findings.sort((a, b) => Number(isSure(b)) - Number(isSure(a))).slice(0, 1);
  });
  return [...ofVariables, ...ofAllocatables];
}

function ofValue(model: Team, copy: Copy, witnesses: WitnessFinder): Finding[] {
  if (copy.kind === "threadprivate") return checkCopyIn(model, copy, witnesses);
  if (copy.kind === "linear") {
    const marker = model.markers.find(({ mark }) => mark.kind === "step" && mark.copy === copy);
    return marker === undefined ? [] : checkLinear(model, copy, marker, witnesses);
  }
  const first = model.source.firstUses.get(copy);
  const flow =
    first !== undefined && model.loop.contains(first.marker.block) ? new CopyFlow(model, copy) : undefined;
  if (flow === undefined || flow.isInMemory) return inMemory(model, copy, witnesses);
  if (copy.kind === "reduction") return checkReduction(flow);
  return copy.kind === "private" ? checkPrivate(flow, witnesses) : checkFirstPrivate(flow);
}

function inMemory(model: Team, copy: Copy, witnesses: WitnessFinder): Finding[] {
  const { source } = model;
  const isUsers = ({ instruction }: Site) =>
    source.program.sources.has(source.prepared.original(instruction)!) ||
    model.tree.markOf(instruction) !== undefined;
  const sites = model.sites.filter(
    (site) => site.copy === copy && (isUsers(site) || site.instruction.op !== "store"),
  );
  const isInIteration = ({ construct }: Site) => isWithin(enclosing(construct, "iteration"), copy.directive);
  if (copy.kind === "reduction") return checkReductionInMemory(model, copy, sites.filter(isInIteration));
  const address = source.prepared.body.blocks[0]!.instructions.find(
    (each) => each.op === "alloca" && source.prepared.original(each) === copy.slot,
  );
  const sized = model.markers.find(({ mark }) => mark.kind === "allocated" && mark.copy === copy);
  const check = address && new ArrayCheck(model, copy, witnesses, address, sized?.call);
  if (copy.kind === "firstprivate") return check?.ofFirstPrivate() ?? [];
  if (copy.kind !== "private") return [];
  const runs = ({ access }: Site) =>
    access!.isUncertain !== true && witnesses.canHappen(TRUE, access!.domain);
  const fix = withClause(copy, "firstprivate");
  const isConstructed = model.constructs.some(
    ({ kind, directive, parent }) =>
      kind === "set-up" &&
      directive === copy.directive.directive &&
      parent?.kind !== "set-up" &&
      copy.slot.op === "alloca" &&
      !isPlain(copy),
  );
  const empty = model.sites.find(
    (site) => site.access?.origin?.kind === "null" && isWithin(site.construct, copy.directive) && runs(site),
  );
  if (isConstructed && empty !== undefined)
    return [clauseFinding(model, copy, "empty", true, empty.instruction, { fix })];
  return check?.ofPrivate() ?? [];
}

function isPlain({ slot }: Copy): boolean {
  return slot.op === "alloca" && slot.allocated.kind !== "struct" && slot.allocated.kind !== "array";
}

/** Only uses by name in the construct reach the copy. A pointer or a function still reaches the original. */
function ofOriginal(model: Team, copy: Copy, witnesses: WitnessFinder): Finding[] {
  const { program, prepared } = model.source;
  const { effects } = model.facts;
  const local = prepared.body.blocks[0]!.instructions.find(
    (each) => each.op === "alloca" && prepared.original(each) === copy.original,
  );
  // A local that is promoted has no address for anything to reach it by.
  if (
    local === undefined &&
    copy.original.kind === "instruction" &&
    copy.original.op === "alloca" &&
    copy.original.operands[0].kind === "int"
  )
    return [];
  const owner = program.owners.get(copy.slot);
  const storage = storageAt(copy.original, copy.slot.op === "alloca" ? copy.slot.allocated.size : 0n);
  const isOriginal = (site: Site) => {
    const origin = site.access?.origin;
    return (
      (origin === storage.root && mayBeIn(model, site.access!, storage)) ||
      (origin?.kind === "instruction" &&
        origin.op === "alloca" &&
        prepared.original(origin) === copy.original)
    );
  };
  const inside = model.sites.filter(
    (site) =>
      isInBodyOf(site.construct, copy, owner) &&
      !program.clauseAccesses.has(prepared.original(site.instruction)!),
  );
  const isChanged =
    copy.written !== undefined ||
    copy.kind === "reduction" ||
    copy.kind === "counter" ||
    model.sites.some(
      (site) =>
        site.copy === copy && site.writes && program.sources.has(prepared.original(site.instruction)!),
    );
  const isUsed =
    isChanged ||
    (model.source.firstUses.get(copy)?.users.length ?? 0) > 0 ||
    model.sites.some((site) => site.copy === copy);
  const matters = (site: Site) => isChanged || (site.writes && isUsed);
  const site = inside.find(
    (each) =>
      isOriginal(each) && matters(each) && (copy.kind !== "threadprivate" || each.instruction.op !== "call"),
  );
  if (site !== undefined) {
    // Outside a loop there is no serial program to compare with, and the original may be meant.
    const isSure =
      copy.kind !== "threadprivate" &&
      enclosing(site.construct, "iteration") !== undefined &&
      !site.access!.isUncertain &&
      witnesses.canHappen(TRUE, site.access!.domain);
    return [clauseFinding(model, copy, "alias", isSure, site.instruction)];
  }
  const mayReach = ({ access }: Site) =>
    access?.origin !== undefined && effects.alias(access.origin, local!).kind === "may";
  const other =
    local &&
    inside.find(
      (each) =>
        matters(each) &&
        mayReach(each) &&
        each.access!.bytes?.constant === (local.op === "alloca" ? local.allocated.storeSize : 0n),
    );
  return other === undefined ? [] : [clauseFinding(model, copy, "alias", false, other.instruction)];
}

/** What the construct assigns to a copy is gone when it ends. */
function ofLostValue(model: Team, copy: Copy): Finding[] {
  const { directive } = copy.directive;
  const { readAfter, kind, last } = copy;
  if (readAfter === undefined || last !== undefined || kind === "reduction") return [];
  if (model.source.firstUses.has(copy) && isRestored(new CopyFlow(model, copy))) return [];
  const at = (finding: Finding): Finding[] => [{ ...finding, position: readAfter.position } as Finding];
  if (clauseOf(directive, "mergeable") && kind === "firstprivate")
    return at(clauseFinding(model, copy, "mergeable", true, undefined));
  if (directive.leaves[0] === "target" && copy.isImplicit && kind === "firstprivate")
    return at(
      clauseFinding(model, copy, "lost", true, undefined, {
        fix: withClause(copy, "map", { modifier: "tofrom" }),
      }),
    );
  // What just one iteration of a `do concurrent` assigns is kept, unless it is said to be local.
  if (directive.isConcurrent)
    return at(clauseFinding(model, copy, "lost", !copy.isImplicit || isAlwaysSet(model, copy), undefined));
  if (directive.association !== "loop")
    return isOnlySummed(model, copy) ? at(clauseFinding(model, copy, "lost", true, undefined)) : [];
  return at(
    clauseFinding(model, copy, "lost", true, undefined, {
      fix: withClause(copy, "lastprivate", { keepsOthers: kind === "firstprivate" }),
    }),
  );
}

/** Whether no branch comes between the start of an iteration and the first store to a copy. */
function isAlwaysSet({ tree }: Team, { written }: Copy): boolean {
  for (let block = written!.block; block.predecessors.length === 1; ) {
    block = block.predecessors[0]!;
    if (block.successors.length > 1) break;
    if (block.instructions.some((each) => tree.markOf(each)?.kind === "enter")) return true;
  }
  return false;
}

/** Whether loops that are shared out accumulate in a team's copy, and nothing else in the team looks at it. */
function isOnlySummed(model: Team, copy: Copy): boolean {
  if (copy.kind !== "firstprivate" || copy.isImplicit || !model.source.firstUses.has(copy)) return false;
  const flow = new CopyFlow(model, copy);
  const uses = flow.uses();
  const isStep = ({ user }: (typeof uses)[number]) =>
    flow.iterationAt(user) !== undefined &&
    flow.usersOf(user).length > 0 &&
    flow.usersOf(user).every((next) => flow.phis.has(next));
  return uses.length > 0 && uses.every(isStep);
}
