// Serial code assigns only the first thread's copy of a `threadprivate` variable. The others get that value by `copyin`.

import { atLeast } from "@x/domain";
import type { GlobalVariable, Instruction, Value } from "@x/ir";
import type { WitnessFinder } from "../judge/witness";
import { type Copy, chainOf, isTask } from "../lower/constructs";
import { mayBeIn, storageAt } from "../model/storage";
import type { Site, Team } from "../model/team";
import type { Finding } from "../result";
import { clauseFinding, withClause } from "./flow";

/** Checks that no thread reads a copy that it has not set, if serial code may have set the first thread's. */
export function checkCopyIn(model: Team, copy: Copy, witnesses: WitnessFinder): Finding[] {
  const { program, prepared } = model.source;
  const { level, parent } = copy.directive;
  const variable = copy.original as GlobalVariable;
  if (level === "serial" || level === "teams" || !program.rules.maySetSerially(variable)) return [];
  // The address of an allocatable is loaded from its variable.
  const copied = program.copiedIn
    .filter(({ construct }) => construct === parent)
    .map(({ address, bytes }) =>
      storageAt("op" in address && address.op === "load" ? address.operands[0] : address, bytes),
    )
    .filter(({ root }) => root === variable);
  if (copied.some(({ bytes }) => bytes === undefined)) return [];
  const sites = model.sites.filter((site) => site.copy === copy || site.access?.origin === variable);
  const isOtherThread = atLeast(model.counterOf(model.loopAround(copy.directive)!), 1n);
  const isUsers = ({ instruction }: Site) =>
    instruction.op !== "load" || program.sources.has(prepared.original(instruction)!);
  const read = sites.find(
    (site) =>
      !site.writes &&
      isUsers(site) &&
      !copied.some((each) => mayBeIn(model, site.access!, each)) &&
      !sites.some((write) => covers(model, write, site)) &&
      !model.region.prover.excludes(site.access!.domain, isOtherThread),
  );
  if (read === undefined) {
    const { effects } = model.facts;
    const slot = prepared.body.blocks[0]!.instructions.find((each) => prepared.original(each) === copy.slot);
    const isLeaked =
      copied.length === 0 && slot !== undefined && effects.escapes(effects.objectsOf(slot)[0]!);
    return isLeaked ? [clauseFinding(model, copy, "copyin", false, undefined)] : [];
  }
  const isSure =
    level === "threads" &&
    variable.variable()?.name !== "" &&
    !sites.some(({ writes, order }) => writes && order < read.order) &&
    isSetJustBefore(model, variable) &&
    witnesses.canHappen(isOtherThread, read.access!.domain);
  return [
    clauseFinding(model, copy, "copyin", isSure, read.instruction, { fix: withClause(copy, "copyin") }),
  ];
}

/** Whether the thread that reads has always written those bytes first. */
function covers(model: Team, write: Site, read: Site): boolean {
  const [ours, theirs] = [write.access!, read.access!];
  const taskOf = ({ construct }: Site) => chainOf(construct).find(isTask);
  return (
    write.instruction.op === "store" &&
    model.dominates(write.instruction, read.instruction) &&
    taskOf(write) === taskOf(read) &&
    ours.offset.equals(theirs.offset) &&
    theirs.bytes !== undefined &&
    ours.bytes!.equals(theirs.bytes)
  );
}

/** Whether the function gives a scalar a value that its initialiser didn't, and starts no other team before this one. */
function isSetJustBefore(model: Team, variable: GlobalVariable): boolean {
  const { tree, facts } = model;
  const start = tree.enterOf(model.root);
  const isBefore = (each: Instruction) => facts.orderOf(each) < facts.orderOf(start);
  const store = facts.prepared.body.blocks
    .flatMap(({ instructions }) => instructions)
    .findLast((each) => each.op === "store" && each.operands[0] === variable && isBefore(each));
  const numberOf = (value: Value | undefined) =>
    value !== undefined && "value" in value ? Number(value.value) : value;
  return (
    store !== undefined &&
    model.dominates(store, start) &&
    numberOf(store.operands[1]) !== numberOf(variable.initializer()) &&
    !tree.constructs.some((each) => each.kind === "team" && isBefore(tree.enterOf(each)))
  );
}
