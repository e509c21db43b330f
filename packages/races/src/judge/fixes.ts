import type { IrAccess } from "@x/dependence/ir";
import type { DebugMember, DebugVariable, Instruction, Value } from "@x/ir";
import { type Construct, chainOf, isWithin } from "../lower/constructs";
import { firstReadAfter } from "../lower/lost-values";
import { isLogical } from "../lower/sharing";
import { mayBeIn } from "../model/storage";
import type { Site, Team } from "../model/team";
import type { Cause, Fix } from "../result";
import type { Question } from "./question";

/** The smallest change that removes a race, where there is an obvious one. */
export function fixFor(question: Question, cause: Cause): Fix | undefined {
  const { model, a, b } = question;
  const [first, later] = [a.site, b.site].sort((x, y) => x.order - y.order) as [Site, Site];
  switch (cause.kind) {
    case "nowait":
      return { kind: "remove-nowait", directive: cause.directive };
    case "masked":
      return { kind: "barrier", before: startOfStatement(model, first, later) };
    case "task":
      return { kind: "taskwait", before: startOfStatement(model, first, later) };
    case "siblings":
      return clauseFor(question) ?? { kind: "depend" };
    case "different-locks":
    case "one-lock":
      return { kind: "one-lock" };
    case "no-barrier":
      return (
        clauseFor(question) ??
        (first.order < later.order
          ? { kind: "barrier", before: startOfStatement(model, first, later) }
          : undefined)
      );
    default: {
      const update = [first, later].find(
        ({ access, isAtomic }) =>
          access?.update !== undefined && !isAtomic && !/min|max/.test(access.update.operator),
      );
      const areUpdates = [first, later].every(
        ({ access, isAtomic }) => isAtomic || access?.update !== undefined,
      );
      const canBeAtomic =
        areUpdates && cause.kind !== "lanes" && update?.instruction.position?.inlinedAt === undefined;
      return (
        clauseFor(question) ??
        (update && canBeAtomic ? { kind: "atomic", before: update.instruction.position } : undefined)
      );
    }
  }
}

/** The outermost directive or loop that holds the later access and not the first, or else that access. */
function startOfStatement(model: Team, first: Site, later: Site): Instruction["position"] {
  const construct = chainOf(later.construct).findLast((each) => !isWithin(first.construct, each));
  const loop = later.loops.find((each) => !first.loops.includes(each));
  const isLoopOutside =
    loop !== undefined && (construct === undefined || model.enterOf(construct).loops.includes(loop));
  return isLoopOutside ? loop.position : (construct?.position ?? later.instruction.position);
}

function rootOf(pointer: Value | undefined): Value | undefined {
  return pointer !== undefined &&
    "op" in pointer &&
    (pointer.op === "getelementptr" || pointer.op === "bitcast")
    ? rootOf(pointer.operands[0])
    : pointer;
}

/** The variable that an access is to, if a clause can name it, and whether another access with that base is to it too. */
function variableAt(
  model: Team,
  access: IrAccess,
): { variable: DebugVariable; holds(access: IrAccess): boolean } | undefined {
  const { program, prepared } = model.source;
  const { origin } = access;
  const variable =
    origin?.kind === "global"
      ? origin.variable(program.root)
      : origin?.kind === "argument"
        ? program.blocks
            .flatMap(({ bindings }) => bindings)
            .find(
              ({ kind, value, variable }) =>
                kind === "address" &&
                value === origin &&
                variable.scope?.subprogram === program.root.subprogram(),
            )?.variable
        : origin?.kind === "instruction" && origin.op === "alloca"
          ? prepared.localOf(origin)?.variable
          : undefined;
  if (variable?.name !== "") return variable && { variable, holds: () => true };
  // A common block has no name, and its members are the variables.
  const { type } = variable;
  const isIn = (other: IrAccess, { offsetBits, type: own }: DebugMember) =>
    mayBeIn(model, other, { offset: BigInt(offsetBits / 8), bytes: BigInt(own.bytes ?? 1) });
  const members =
    type.kind === "struct" && !type.union ? type.members.filter((each) => isIn(access, each)) : [];
  if (members.length !== 1) return undefined;
  const [member] = members as [DebugMember];
  return {
    variable: { ...variable, name: member.name, type: member.type },
    holds: (other) => isIn(other, member),
  };
}

/** A clause that gives each thread its own copy of a variable, where the way it is used says which. */
function clauseFor({ model, a, b, accesses, overlap }: Question): Fix | undefined {
  const { program, prepared } = model.source;
  const [{ origin, base }] = accesses;
  const isAround = (each: Construct) => isWithin(b.site.construct, each) && isWithin(each, overlap.construct);
  const chain = chainOf(a.site.construct);
  const scope =
    chain.findLast((each) => each.kind === "iteration" && isAround(each)) ??
    (overlap.kind === "threads" ? overlap.construct : undefined);
  const named = variableAt(model, accesses[0]);
  if (scope === undefined || scope.level === "assumed" || named === undefined) return undefined;
  const { variable } = named;
  const sites = model.sites
    .filter(
      ({ access, construct }) =>
        access?.base.equals(base) && named.holds(access) && isWithin(construct, scope),
    )
    .sort((x, y) => x.order - y.order);
  const isByName = ({ instruction }: Site) => {
    const root = rootOf(program.sources.get(prepared.original(instruction)!)?.operands[0]);
    const isNamed =
      root === origin || root?.kind === "global" || (root?.kind === "instruction" && root.op === "alloca");
    return isNamed && instruction.position?.scope.subprogram === scope.position?.scope.subprogram;
  };
  const isDeclaredInside = variable.scope !== undefined && variable.line > scope.directive.line;
  if (isDeclaredInside || !sites.every(isByName)) return undefined;
  const clause = { kind: "clause", directive: scope.directive, variable: variable.name } as const;
  const operators = new Set(sites.map(({ access }) => access!.update?.operator));
  const [operator] = operators;
  const isScalar = variable.type.kind !== "array" && variable.type.kind !== "struct";
  const isSmall = (variable.type.bytes ?? Infinity) <= MAX_COPIED_BYTES;
  if (operators.size === 1 && operator !== undefined && isSmall && variable.type.kind !== "struct")
    return { ...clause, clause: "reduction", modifier: operator, isLogical: isLogical(variable.type) };
  const [reads, writes] = [sites.filter(({ writes }) => !writes), sites.filter(({ writes }) => writes)];
  const loops = scope.kind === "iteration" ? model.sharedLoops(scope) : [];
  const stays = ({ access }: Site) =>
    !model.region.terms
      .support([access!.offset])
      .some(({ name }) =>
        [model.loopAround(overlap.construct)!, ...loops].some((loop) => model.scopeOf(loop).counter === name),
      );
  const isCovered = (read: Site) =>
    writes.some(
      (write) =>
        write.order < read.order &&
        (isScalar ? model.dominates(write.instruction, read.instruction) : stays(write)),
    );
  if (reads.every(isCovered) && sites.every(stays) && isSmall) {
    const after = (loops[0] ?? model.loopAround(scope)!).exits[0]!.to;
    const isLive =
      isScalar &&
      (origin!.kind === "argument" ||
        firstReadAfter(program, prepared.body.blocks, after, origin!) !== undefined);
    if (!isLive) return reads.length > 0 || isScalar ? { ...clause, clause: "private" } : undefined;
    const isAlwaysSet = writes.some(({ instruction }) =>
      model.dominates(instruction, model.leaveOf(scope).instruction),
    );
    return loops.length > 0
      ? { ...clause, clause: "lastprivate", modifier: isAlwaysSet ? undefined : "conditional" }
      : undefined;
  }
  const step =
    writes.length === 1 && loops.length === 1 && isScalar ? stepOf(model, writes[0]!, scope) : undefined;
  return step === undefined
    ? undefined
    : { ...clause, clause: "linear", modifier: step === 1n ? undefined : `${step}` };
}

/** A copy goes on each thread's stack. */
const MAX_COPIED_BYTES = 1 << 16;

/** The constant that each iteration adds to an integer. */
function stepOf(model: Team, { instruction, loops }: Site, iteration: Construct): bigint | undefined {
  const sum = instruction.operands[1];
  if (sum?.kind !== "instruction" || sum.op !== "add" || loops.at(-1) !== model.loopAround(iteration))
    return undefined;
  const [old, step] = sum.operands;
  const isOwn =
    old.kind === "instruction" && old.op === "load" && old.operands[0] === instruction.operands[0];
  return isOwn && step.kind === "int" && model.dominates(instruction, model.leaveOf(iteration).instruction)
    ? step.value
    : undefined;
}
