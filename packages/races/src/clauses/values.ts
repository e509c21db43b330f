// A `private` copy starts without a value, and a thread's copy sees only the iterations that this thread runs.

import type { IrAccess } from "@x/dependence/ir";
import { all, any, equal, FALSE, type Formula, not, TRUE } from "@x/domain";
import { type Instruction, type InstructionOf, incomingValue, type Phi, type Value } from "@x/ir";
import type { WitnessFinder } from "../judge/witness";
import type { Construct, Copy } from "../lower/constructs";
import type { Team } from "../model/team";
import type { Marker } from "../model/tree";
import type { Finding } from "../result";
import { type CopyFlow, clauseFinding, withClause } from "./flow";

/** When a value is sure to be the copy's first, in the first iteration that a thread runs. */
function whenFirst(flow: CopyFlow, value: Value, at: Instruction, joins = 1): Formula {
  const { model } = flow;
  if (value === flow.marker) return TRUE;
  if (value.kind !== "instruction" || !flow.phis.has(value)) return FALSE;
  const phi = value as InstructionOf<Phi>;
  const loop = flow.loopOf(phi);
  if (!loop.contains(at.block)) return FALSE;
  if (phi.block === loop.header) {
    const first = whenFirst(flow, incomingValue(phi, loop.preheader!), phi, joins);
    return flow.iterationHeadedBy(phi) ? first : all(first, equal(model.counterOf(loop), 0n));
  }
  // Behind more than one `if`, the conditions may cover all cases in a way that the model can't see.
  if (joins === 0 || phi.operands.length > 2) return FALSE;
  const { paths } = model.region.domains.values;
  return any(
    ...phi.incoming.map((from, k) =>
      all(paths.arrival(from, phi.block), whenFirst(flow, phi.operands[k]!, phi, joins - 1)),
    ),
  );
}

/** When a value may have come round a loop that is shared out. */
function whenCarried(flow: CopyFlow, value: Value, seen = new Set<Value>()): Formula {
  if (value.kind !== "instruction" || !flow.phis.has(value) || seen.has(value)) return FALSE;
  const phi = value as InstructionOf<Phi>;
  if (flow.iterationHeadedBy(phi) !== undefined) return TRUE;
  const loop = flow.loopOf(phi);
  const inner = new Set([...seen, value]);
  // A value that an inner loop sets is taken to be set.
  if (phi.block === loop.header || seen.size > 8) return seen.size > 8 ? TRUE : FALSE;
  const { paths } = flow.model.region.domains.values;
  return any(
    ...phi.incoming.map((from, k) =>
      all(paths.arrival(from, phi.block), whenCarried(flow, phi.operands[k]!, inner)),
    ),
  );
}

function domainAt({ region, loop }: Team, { block }: Instruction) {
  return region.domains.domainOf(block, loop);
}

/** Checks that a `private` scalar is set before it is read. */
export function checkPrivate(flow: CopyFlow, witnesses: WitnessFinder): Finding[] {
  const { model, copy } = flow;
  const { prover } = model.region;
  let doubt: Finding | undefined;
  for (const { user, value } of flow.uses()) {
    const mark = model.tree.markOf(user);
    // To copy a value that was never set is harmless, until the copy is used.
    if (mark?.kind === "initial" || (mark?.kind === "opaque" && flow.iterationAt(user) === undefined))
      continue;
    const domain = domainAt(model, user);
    const isLast = mark?.kind === "step";
    const when = all(
      whenFirst(flow, value, user),
      isLast ? inLastIteration(model, flow.iterationAt(user)!) : TRUE,
    );
    if (witnesses.canHappen(when, domain)) {
      const fix = isLast
        ? withClause(copy, "lastprivate", { modifier: "conditional" })
        : copy.written === undefined
          ? withClause(copy, "firstprivate")
          : accumulation(flow, user);
      return [
        clauseFinding(model, copy, isLast ? "last" : "unset", true, isLast ? undefined : user, { fix }),
      ];
    }
    const isCarried =
      flow.iterationAt(user) !== undefined &&
      !prover.excludes(
        domain,
        whenCarried(flow, value),
        isLast ? inLastIteration(model, flow.iterationAt(user)!) : TRUE,
      );
    if (isCarried)
      doubt ??= clauseFinding(model, copy, isLast ? "last" : "unset", false, isLast ? undefined : user);
  }
  return doubt === undefined ? [] : [doubt];
}

/** A variable that is only added to was meant to be reduced. */
function accumulation(flow: CopyFlow, user: Instruction) {
  const isSum = /^f?add$/.test(user.op) && flow.usersOf(user).every(({ op }) => op === "phi");
  return isSum ? withClause(flow.copy, "reduction", { modifier: "+" }) : undefined;
}

export function inLastIteration(model: Team, iteration: Construct): Formula {
  const counts = model.sharedLoops(iteration).map((loop) => {
    const count = model.region.domains.values.backedges(loop, "exact");
    return count === undefined ? TRUE : equal(model.counterOf(loop).plus(1n), count);
  });
  return all(...counts);
}

/** Whether each iteration of its loop leaves a `firstprivate` scalar with the original's value. The proof is by induction. */
export function isRestored(flow: CopyFlow): boolean {
  const { model, copy, marker } = flow;
  const end = model.markers.find(
    ({ mark }) => (mark.kind === "left" || mark.kind === "step") && mark.copy === copy,
  )?.call;
  if (end === undefined || copy.kind !== "firstprivate") return false;
  const iteration = model.tree.constructOf(end);
  const isFirst = (value: Value) =>
    equal(model.integer(value, end.block), model.integer(marker.operands[1]!, end.block));
  const earlier = [...flow.phis].filter((phi) => flow.iterationHeadedBy(phi) === iteration).map(isFirst);
  return model.region.prover.excludes(domainAt(model, end), all(...earlier, not(isFirst(end.operands[1]!))));
}

/** Checks that no result depends on what earlier iterations left in a loop's `firstprivate` scalar. */
export function checkFirstPrivate(flow: CopyFlow): Finding[] {
  const { model, copy } = flow;
  const head = [...flow.phis].find((phi) => flow.iterationHeadedBy(phi) !== undefined);
  if (head === undefined || copy.written === undefined || copy.isImplicit || isRestored(flow)) return [];
  const store = flow.storeReached(head, false);
  // A cursor into storage of the thread's own is meant to pass on, and so is what a whole thread has gathered.
  const isOwn = model.sites.some(
    ({ instruction, access }) => instruction === store && dependsOnThread(model, access!),
  );
  if (isOwn || (store === undefined && flow.iterationHeadedBy(head)!.directive !== copy.directive.directive))
    return [];
  const isKeptAtTheEnd = ({ user, value }: { user: Instruction; value: Instruction }) =>
    model.tree.markOf(user)?.kind === "step" &&
    !model.region.prover.excludes(
      domainAt(model, user),
      whenCarried(flow, value),
      inLastIteration(model, flow.iterationAt(user)!),
    );
  if (flow.uses().some(isKeptAtTheEnd)) return [clauseFinding(model, copy, "last", false, undefined)];
  if (store !== undefined) return [clauseFinding(model, copy, "carried", true, store)];
  const used = new Set([head]);
  for (const value of used)
    for (const user of flow.usersOf(value)) if (flow.iterationAt(user) !== undefined) used.add(user);
  const last = [...used].find((user) => model.tree.markOf(user)?.kind === "step");
  const seen = last ?? [...used].find(({ op }) => op === "br" || op === "switch" || op === "store");
  return seen === undefined
    ? []
    : [
        clauseFinding(
          model,
          copy,
          "carried",
          last !== undefined && flow.usersOf(head).some(({ op }) => /^f?(add|mul)$/.test(op)),
          last ? undefined : seen,
        ),
      ];
}

/** Checks that each iteration advances a `linear` variable by its step, or leaves it alone. */
export function checkLinear(model: Team, copy: Copy, { call }: Marker, witnesses: WitnessFinder): Finding[] {
  const [end, start, step] = call.operands.slice(1).map((each) => model.integer(each, call.block));
  if (start === undefined) return [];
  const moved = end!.minus(start);
  const domain = domainAt(model, call);
  const isWrong = not(equal(moved, step!));
  if (
    moved.isZero ||
    model.region.prover
      .given(...model.region.domains.definedness(call.operands[1]!, call.block))
      .excludes(domain, isWrong)
  )
    return [];
  const isPointer = call.operands[1]!.type.kind === "pointer";
  const actual = isPointer ? undefined : moved.constant?.toString();
  const isSure =
    moved.minus(step!).degree === 0 ||
    (model.region.terms.support([moved]).every(({ definition }) => definition.kind !== "wrap") &&
      witnesses.canHappen(isWrong, domain));
  return [
    clauseFinding(model, copy, "step", isSure, undefined, {
      actual,
      fix: actual === undefined ? undefined : withClause(copy, "linear", { modifier: actual }),
    }),
  ];
}

function dependsOnThread(model: Team, { base, offset, rows = [] }: IrAccess): boolean {
  const threads = model.constructs.flatMap((each) =>
    each.kind === "team" ? model.scopeOf(model.loopAround(each)!).counter : [],
  );
  return model.region.terms.support([base, offset, ...rows]).some(({ name }) => threads.includes(name));
}
