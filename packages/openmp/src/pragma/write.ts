import type { LoopReport } from "@x/loop-report";
import type { Advice, AdvisedLoop } from "../advice";
import type { Code } from "../source/code";
import { hasBlock } from "../source/directive";
import { type CountedHeader, type ForLoop, forLoopAt } from "../source/header";
import { mentions, structuredBindings } from "../source/variables";
import { canonicalForm } from "./canonical";
import { DataClauses } from "./clauses";
import { conditionOf, flawOfIfClause } from "./condition";

export type Proposal = Pick<AdvisedLoop, "pragma" | "advice">;

export function refusal(kind: Advice["kind"], message: string): Proposal {
  return { pragma: null, advice: [{ kind, message }] };
}

/** The pragma for a `parallel` or `conditional` loop whose `for` is the token `start`. */
export function writePragma(code: Code, start: number, found: LoopReport): Proposal {
  if (found.requires.some((need) => need.kind === "fact" && !need.granted))
    return { pragma: null, advice: [] };
  const scatter = found.requires.find((need) => need.kind === "reduction" && need.atomic);
  if (scatter?.kind === "reduction")
    return refusal("rewrite", `put \`#pragma omp atomic\` before each update of ${scatter.variable}`);
  if (found.requires.some((need) => need.kind === "reduction" && (need.keeps || need.speculates)))
    return refusal("rewrite", "no clause of OpenMP does this reduction");
  const loop = { ...found, requires: found.requires.filter(({ kind }) => kind !== "fact") };
  const statement = forLoopAt(code, start);
  const obstacle = problemWithSurroundings(code, statement);
  if (obstacle !== undefined) return obstacle;
  const form = canonicalForm(code, statement, loop);
  if (typeof form === "string") return refusal("rewrite", `for OpenMP, ${form}`);
  const data = new DataClauses(code, statement, loop, form.header);
  const rewrites = data.advice.filter(({ kind }) => kind === "rewrite");
  if (rewrites.length > 0) return { pragma: null, advice: rewrites };
  const pragma = ["#pragma omp parallel for", ...data.clauses()].join(" ");
  const advice = [...data.advice, ...cautionsFor(code, statement, loop, form.header)];
  const condition = conditionOf(loop);
  if (condition === undefined) return { pragma, advice };
  const flaw = flawOfIfClause(loop, form.header, condition);
  if (flaw === undefined) return { pragma: `${pragma} if(${condition})`, advice };
  const message = `write the loop twice: with \`${pragma}\` where its check holds, and unchanged otherwise. An if clause is not enough, because ${flaw}`;
  return { pragma: null, advice: [{ kind: "rewrite", message }, ...data.advice] };
}

function cautionsFor(
  code: Code,
  statement: ForLoop,
  loop: LoopReport,
  header: CountedHeader | undefined,
): Advice[] {
  const step = loop.inductions.find(({ variable }) => variable === header?.counter)?.step ?? "1";
  const binding = structuredBindings(code, statement.start).find(
    (name) => mentions(code, statement, name).length > 0,
  );
  // A check names in a comment each member that it must read through its address.
  const member = /\/\* (.*?) \*\//.exec(conditionOf(loop) ?? "")?.[1];
  return [
    member === undefined
      ? []
      : `write the check with accessors: it reads ${member} by its offset, which changes with the class`,
    /^-?\d+$/.test(step)
      ? []
      : `make sure that the step, ${step}, is never 0: OpenMP divides by it even if no iteration runs`,
    binding === undefined
      ? []
      : `clang refuses the structured binding ${binding} in an OpenMP loop: copy it to a variable`,
  ]
    .flat()
    .map((message) => ({ kind: "caution", message }));
}

function problemWithSurroundings(code: Code, statement: ForLoop): Proposal | undefined {
  const around = code.constructs.find(({ start, end }) => start < statement.start && statement.start < end);
  if (around !== undefined)
    return refusal("region", `it is inside the \`omp ${around.name}\` on line ${around.token.line}`);
  const locals = code.threadLocals;
  const runs =
    code.constructs.length + locals.length === 0 ? [] : [statement, ...code.reachableFrom(statement)];
  const within = code.constructs.find(
    (construct) =>
      (hasBlock(construct) || construct.name === "barrier") &&
      runs.some(({ start, end }) => start <= construct.start && construct.start < end),
  );
  if (within !== undefined)
    return refusal("region", `it runs the \`omp ${within.name}\` on line ${within.token.line}`);
  const local = locals.find((name) => runs.some((span) => mentions(code, span, name).length > 0));
  if (local !== undefined)
    return refusal("rewrite", `copy ${local} to a local variable first: each thread has its own`);
  const definition = code.definitionAround(statement.start);
  const head =
    definition === undefined
      ? []
      : code.words({ start: definition.start, end: code.partner(definition.end - 1) });
  if (head.includes("constexpr") || head.includes("consteval"))
    return refusal("rewrite", "move the loop out of the constexpr function");
  return undefined;
}
