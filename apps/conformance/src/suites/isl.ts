import { Budget, withinBudget } from "@x/base";
import { Relation } from "@x/presburger";
import { runWithIsl } from "../peers";
import { type Outcome, requireAll, type Suite } from "../suite";
import { OPERATIONS, questions } from "./isl/questions";

const PER_OPERATION = 50;
const STEPS = 1_000_000;

/** isl checks our printed result against its own, and we check its printed result against ours. */
function compare(): Outcome {
  const asked = questions(PER_OPERATION).map((question) => {
    const [first, second] = [Relation.parse(question.first), Relation.parse(question.second)];
    return {
      ...question,
      ours: withinBudget(() => OPERATIONS[question.operation]!(first, second, new Budget(STEPS))),
    };
  });
  const answered = asked.flatMap(({ ours, ...question }) =>
    ours instanceof Relation ? [{ ...question, ours }] : [],
  );
  const input = answered.map(
    ({ operation, first, second, ours }) => `${[operation, first, second, ours].join("\t")}\n`,
  );
  const run = runWithIsl(new URL("isl/driver.c", import.meta.url), input.join(""));
  if (run === undefined) return { kind: "skipped", reason: "needs a C compiler and libisl-dev" };
  if (!run.ok) return { kind: "failed", reason: `the isl driver stopped: ${run.stderr}` };
  const replies = run.stdout.split("\n");
  const tally = { equal: 0, "gave up": 0, wrong: 0, readBack: 0 };
  answered.forEach(({ operation, first, second, ours }, index) => {
    const [verdict, theirs] = replies[index]!.split("\t");
    const readBack = theirs
      ? withinBudget(() => Relation.parse(theirs).equals(ours, new Budget(STEPS)))
      : undefined;
    if (readBack === true) tally.readBack++;
    if ((verdict === "equal" || verdict === "gave up") && readBack !== false) tally[verdict]++;
    else {
      tally.wrong++;
      console.log(
        `${operation}: ${verdict}\n  first  ${first}\n  second ${second}\n  ours   ${ours}\n  isl    ${theirs}`,
      );
    }
  });
  console.log(
    `${asked.length} questions; ${asked.length - answered.length} ran out of our budget, ${tally["gave up"]} out of isl's`,
  );
  console.log(
    `isl finds ${tally.equal} of our results equal to its own, and we find ${tally.readBack} of its results equal to ours`,
  );
  console.log(`${tally.wrong} differ`);
  return requireAll({
    "no result differs": tally.wrong === 0,
    "isl confirms 97%": tally.equal >= 0.97 * asked.length,
  });
}

export const suite: Suite = { name: "Integer sets against isl", run: async () => compare() };
