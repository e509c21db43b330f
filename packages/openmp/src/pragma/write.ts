import type { LoopReport, Position } from "@x/loop-report";
import type { Advice, AdvisedLoop } from "../advice";
import type { Code } from "../source/code";
import { hasBlock } from "../source/directive";
import { type CountedHeader, type ForLoop, forLoopAt } from "../source/header";
import { isName, outermost, wordsOf } from "../source/tokens";
import { mentions, threadLocals } from "../source/variables";
import { canonicalForm } from "./canonical";
import { DataClauses } from "./clauses";

export type Proposal = Pick<AdvisedLoop, "pragma" | "advice">;

export function refusal(kind: Advice["kind"], message: string): Proposal {
  return { pragma: null, advice: [{ kind, message }] };
}

/** The pragma for a `parallel` or `conditional` loop whose `for` is the token `start`. */
export function writePragma(code: Code, start: number, loop: LoopReport): Proposal {
  const statement = forLoopAt(code, start);
  const obstacle = problemWithSurroundings(code, statement);
  if (obstacle !== undefined) return obstacle;
  const form = canonicalForm(code, statement, loop);
  if (typeof form === "string") return refusal("rewrite", `for OpenMP, ${form}`);
  const data = new DataClauses(code, statement, loop, form.header);
  const rewrites = data.advice.filter(({ kind }) => kind === "rewrite");
  if (rewrites.length > 0) return { pragma: null, advice: rewrites };
  const pragma = ["#pragma omp parallel for", ...data.clauses()].join(" ");
  const checks = loop.requires.flatMap((requirement) =>
    requirement.kind === "check" ? requirement.expression : [],
  );
  if (checks.length === 0) return { pragma, advice: data.advice };
  const isLoose = (check: string) =>
    checks.length > 1 && outermost(wordsOf(check)).some((word) => word === "||" || word === "?");
  const condition = checks.map((check) => (isLoose(check) ? `(${check})` : check)).join(" && ");
  const flaw = flawOfIfClause(code, statement, loop, form.header, condition);
  if (flaw === undefined) return { pragma: `${pragma} if(${condition})`, advice: data.advice };
  const message = `write the loop twice: under \`if (${condition})\` with \`${pragma}\`, and unchanged otherwise. An if clause is not enough, because ${flaw}`;
  return { pragma: null, advice: [{ kind: "rewrite", message }, ...data.advice] };
}

/** A false `if` clause only means one thread: copies are still made, and the count is still taken in advance. */
function flawOfIfClause(
  code: Code,
  statement: ForLoop,
  loop: LoopReport,
  header: CountedHeader | undefined,
  condition: string,
): string | undefined {
  const copied = loop.requires.find(
    (requirement) => requirement.kind !== "check" && requirement.memory !== undefined,
  );
  if (copied !== undefined && copied.kind !== "check")
    return `it would still redirect ${copied.variable} to a copy`;
  const tested = wordsOf(condition);
  const limits = header === undefined ? [] : [...header.bound, ...header.step];
  const readsMemory = limits.some((word) => /^(\[|->)$/.test(word)) || limits[0] === "*";
  const testsLimit = tested.some(
    (word, at) => tested[at - 1] === "&" && limits.includes(word) && isName(word),
  );
  // Without columns for tokens, a site that shares the header's last line is told apart by its text.
  const lastLine = code.tokens[statement.body.start - 1]!.line;
  const sharesLine = code.tokens[statement.body.start + 1]?.line === lastLine;
  const isInHeader = (site: Position & { text?: string }) =>
    site.file === undefined &&
    site.line <= lastLine &&
    (!sharesLine ||
      site.line < lastLine ||
      site.text === undefined ||
      header === undefined ||
      wordsOf(site.text)
        .filter(isName)
        .every((word) => limits.includes(word)));
  const changesLimit = loop.dependences.some(
    ({ kind, source, sink }) => kind === "control" || isInHeader(source) || isInHeader(sink),
  );
  return changesLimit || (testsLimit && !readsMemory) ? "the loop may then change its own bound" : undefined;
}

function problemWithSurroundings(code: Code, statement: ForLoop): Proposal | undefined {
  const around = code.constructs.find(({ start, end }) => start < statement.start && statement.start < end);
  if (around !== undefined)
    return refusal("region", `it is inside the \`omp ${around.name}\` on line ${around.token.line}`);
  const locals = threadLocals(code);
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
