import { FunctionFacts } from "@x/dependence/ir";
import { checkClauses } from "../clauses/check";
import { checkMaps } from "../clauses/maps";
import { type Construct, enclosing, isWithin } from "../lower/constructs";
import type { LoweredProgram } from "../lower/program";
import { prepareProgram } from "../model/prepare";
import { Team } from "../model/team";
import type { Finding } from "../result";
import type { Unit } from "../unit";
import { HandMadeOrder } from "./by-hand";
import { Concurrency } from "./concurrency";
import { gapsIn, slowness } from "./notes";
import { PairJudge } from "./pairs";
import { WitnessFinder } from "./witness";

/** The solver's budget for each outermost team, unless the caller says otherwise. */
const DEFAULT_STEPS = 1_000_000;

/** Gaps after which the model may show what the program can't do. */
const DISTORTING = new Set(["word", "copy", "barrier", "jump"]);

/** Checks the outermost teams of a lowered function that `isWanted` chooses. */
export function judgeProgram(
  unit: Unit,
  program: LoweredProgram,
  isWanted: (team: Construct) => boolean,
): Finding[] {
  const source = prepareProgram(program, unit.knowledge);
  const { prepared, tree } = source;
  const facts = new FunctionFacts(prepared, unit.knowledge.summaries);
  const roots = tree.constructs.filter(
    (each) => each.kind === "team" && enclosing(each.parent, "team") === undefined,
  );
  const outside = program.gaps.filter(
    ({ construct }) => !roots.some((root) => isWithin(construct, root) || isWithin(root, construct)),
  );
  const findings = outside.map(
    ({ construct, what, name }): Finding => ({
      kind: "gap",
      constructs: [construct],
      context: undefined,
      what,
      name,
      position: construct.position,
    }),
  );
  const witnesses: WitnessFinder[] = [];
  for (const root of roots.filter(isWanted)) {
    const { block } = tree.enterOf(root);
    const loop = prepared.loops.loopOf(block);
    if (
      loop === undefined ||
      loop.hasIrreducible ||
      !block.predecessors.includes(loop.header) ||
      loop.header.name !== "omp.team"
    ) {
      const constructs = tree.constructs.filter((each) => isWithin(each, root));
      findings.push({
        kind: "gap",
        constructs,
        context: undefined,
        what: "jump",
        name: "",
        position: root.position,
      });
    } else {
      const model = new Team(source, facts, root, unit.options.steps ?? DEFAULT_STEPS);
      witnesses.push(new WitnessFinder(model, new HandMadeOrder(model), unit.isOpen(program.root)));
      findings.push(...judgeTeam(witnesses.at(-1)!));
    }
  }
  return [...findings, ...checkMaps(source, facts, witnesses)];
}

function judgeTeam(witnesses: WitnessFinder): Finding[] {
  const { model, byHand } = witnesses;
  const { context } = model;
  const concurrency = new Concurrency(model);

  const gaps = gapsIn(model, concurrency, byHand);
  const isDistorted = gaps.some(({ what }) => DISTORTING.has(what));
  return [
    ...new PairJudge(model, concurrency, byHand, isDistorted ? undefined : witnesses).run(),
    ...(isDistorted ? [] : checkClauses(model, witnesses)),
    // What is missing from the model may matter anywhere in the team.
    ...gaps.map(({ construct, what, name, at }): Finding => {
      const constructs = DISTORTING.has(what) ? [construct, ...model.constructs] : [construct];
      return {
        kind: "gap",
        constructs,
        context,
        what,
        name,
        position: at?.instruction.position ?? construct.position,
      };
    }),
    ...slowness(model),
  ];
}
