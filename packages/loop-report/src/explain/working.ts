import type { Polynomial } from "@x/base";
import { relate } from "@x/dependence";
import { ClassicalTier, commonLoops, proverFor } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import { type Expr, fold } from "@x/scev";
import type { Dependence } from "../report";
import type { NamedNest } from "./nest";
import type { AccessPair, AddressWorking, NestAccess, PairWorking } from "./types";
import { loopName, vocabulary } from "./vocabulary";

/** Of a larger loop, only so many pairs are listed. */
const MAX_PAIRS = 200;

/** The pairs that may conflict, a write first. Those within one array come before those that need aliasing. */
export function candidatePairs({ describer }: NamedNest): [IrAccess, IrAccess][] {
  const { accesses, mayAlias } = describer.model.nest;
  const pairs: [IrAccess, IrAccess][] = [];
  for (const [at, write] of accesses.entries()) {
    if (write.kind !== "write" || pairs.length >= MAX_PAIRS) continue;
    for (const [otherAt, other] of accesses.entries())
      if ((other.kind === "read" || otherAt >= at) && mayAlias(write, other)) pairs.push([write, other]);
  }
  const rank = ([a, b]: [IrAccess, IrAccess]): number => (a === b ? 2 : a.base.equals(b.base) ? 0 : 1);
  return pairs.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_PAIRS);
}

/** In the notation of LLVM's scalar evolution, but with the source's names and without extensions. */
function printRecurrence(nest: NamedNest, offset: Expr): string {
  const { domains, facts } = nest.region;
  const { evolution } = domains.values;
  return fold<string>(offset, (expr, operands) => {
    switch (expr.kind) {
      case "constant":
        return `${expr.value}`;
      case "unknown": {
        const value = evolution.valueOf(expr);
        const load = nest.region.accesses.find(({ instruction }) => instruction === value);
        return (
          facts.prepared.localOf(value)?.name ?? (load && nest.describer.accesses.text(load)) ?? expr.name
        );
      }
      case "recurrence":
        return `{${operands.join(",+,")}}<${loopName(nest, evolution.irLoopOf(expr.loop))}>`;
      case "add":
        return operands.join(" + ");
      case "mul":
        return operands.map((text, at) => (expr.operands[at]!.kind === "add" ? `(${text})` : text)).join("·");
      case "sext":
      case "zext":
      case "ptrtoint":
        // Extending a sum keeps its wrap-around, which is worth seeing.
        return expr.operands[0].kind === "unknown" ? operands[0]! : `${expr.kind}(${operands[0]})`;
      default:
        return `${expr.kind}(${operands.join(", ")})`;
    }
  });
}

function addressOf(nest: NamedNest, tier: ClassicalTier, access: IrAccess): AddressWorking {
  const { effect, instruction } = access;
  const { evolution } = nest.region.domains.values;
  const { inBody } = nest.describer;
  const print = (value: Polynomial): string =>
    inBody.print(inBody.values.asWritten(value)) ?? vocabulary(nest, [access]).rename(`${value}`);
  const shape = access.offset.variables().length > 1 ? tier.shapeOf(access) : undefined;
  return {
    access: nest.describe(access),
    recurrence: effect
      ? printRecurrence(nest, evolution.addressOf(effect.pointer, instruction.block).offset)
      : null,
    shape: shape?.sizes.length
      ? {
          sizes: shape.sizes.map(print),
          subscripts: shape.subscripts.map(print),
          isInBounds: tier.isInBounds(access),
        }
      : null,
  };
}

/** Whether the vector's first entry other than 0 says that the second access runs first. */
function isBackward(vector: readonly string[]): boolean {
  return /^[->]/.test(vector.find((entry) => entry !== "0") ?? "");
}

/** The working, from the access that runs first: the dependence's source, or else as the vectors say. */
export function workPair(
  nest: NamedNest,
  [a, b]: readonly [IrAccess, IrAccess],
  dependence: Dependence | undefined,
  steps?: number,
): PairWorking {
  if (dependence !== undefined && isPairOf([nest.describe(a), nest.describe(b)], dependence))
    return isEnd(nest.describe(a), dependence, "source") ? work(nest, a, b, steps) : work(nest, b, a, steps);
  const working = work(nest, a, b, steps);
  const moving = working.vectors.filter((vector) => vector.some((entry) => entry !== "0"));
  return moving.length > 0 && moving.every(isBackward) ? work(nest, b, a, steps) : working;
}

/** Asks both tiers about a pair, and keeps their reasons. */
function work(nest: NamedNest, a: IrAccess, b: IrAccess, steps?: number): PairWorking {
  const { region } = nest;
  const prover = proverFor(region, steps);
  const tier = new ClassicalTier(region, prover);
  const relation = relate(region, a, b, prover, tier);
  const { classical } = relation;
  const { rename, counters } = vocabulary(nest, [a, b]);
  const isData = [a, b].some(
    ({ offset }) => nest.dependsOnData(offset) && region.terms.variesIn(offset, region.loop!),
  );
  const isShown = relation.kind === "dependent" && relation.isExact && !isData;
  return {
    addresses: [addressOf(nest, tier, a), addressOf(nest, tier, b)],
    within: [...nest.loops.keys()]
      .filter((loop) => !nest.root.containsLoop(loop))
      .map((loop) => loopName(nest, loop)),
    counters,
    steps: (classical?.steps ?? []).map(({ test, kind, explanation }) => ({
      test,
      isProof: kind === "independent",
      explanation: rename(explanation),
    })),
    decidedBy:
      classical?.kind === "independent"
        ? classical.decidedBy
        : relation.kind === "may-alias"
          ? "alias"
          : "exact",
    outcome: relation.kind === "independent" ? "independent" : isShown ? "dependent" : "possible",
    loops: commonLoops(region, a, b).map((scope) => loopName(nest, region.domains.symbols.loopOf(scope))),
    vectors: relation.kind === "dependent" ? relation.vectors.map((vector) => vector.map(String)) : [],
  };
}

/** Whether a dependence in the report is one between these two accesses. */
export function isPairOf([a, b]: AccessPair, dependence: Dependence): boolean {
  return (
    (isEnd(a, dependence, "source") && isEnd(b, dependence, "sink")) ||
    (isEnd(b, dependence, "source") && isEnd(a, dependence, "sink"))
  );
}

/** Whether an access is the given end of a dependence through memory. */
export function isEnd(access: NestAccess, dependence: Dependence, end: "source" | "sink"): boolean {
  const { kind, [end]: site } = dependence;
  const isRead = kind === (end === "source" ? "anti" : "flow");
  const isMemory = kind !== "scalar" && kind !== "control";
  return (
    isMemory &&
    access.line === site.line &&
    access.column === site.column &&
    isRead === (access.kind === "read")
  );
}
