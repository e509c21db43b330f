// Whether a Fortran loop may be edited at all, and whether what stands around it lets it run on threads.

import { type Statement, skeletonOf } from "@x/flang";
import { refuse } from "../refusal";
import { type FortranSite, keywordsOf } from "./site";

/** A directive of another kind, which must be next to its loop. */
const LOOP_HINT = /^\s*[!c*](\$acc|dir\$|dec\$|gcc\$|ibm\*|ocl\b)/i;

/** The constructs that have a block, up to their `end`. */
const REGION =
  /^(end)?(parallel|target|teams|task(?!wait|yield|loop)|single|master|masked|critical|workshare|sections)/;

/** The directives whose `end` may be left out, since they take the loop that follows. */
const TAKES_LOOP = /^(parallel|target|teams|master|masked|distribute)*(do|loop|simd|taskloop|distribute)/;

/** Refuses a loop whose text can't take a directive. */
export function checkText(site: FortranSite): void {
  const { source, loop, unit, statements, before } = site;
  const { start, parent } = loop;
  if (loop.kind !== "counted") refuse("rewrite", "for OpenMP, write it as a counted `do` loop");
  if (
    unit.prefixes.includes("pure") ||
    (unit.prefixes.includes("elemental") && !unit.prefixes.includes("impure"))
  )
    refuse("region", "a pure procedure can't have a parallel loop");
  if (source.statements.some(({ compact, line }) => /^#(line|\d)/.test(compact) && line < start.line))
    refuse("macro", "a `#line` comes before it, so its place in the file is not certain");
  const foreign = statements.find((each) => each.kind === "preprocessor" || /^include''/.test(each.compact));
  if (foreign !== undefined)
    refuse(
      "macro",
      `it holds an \`${/^#?\s*\w+/.exec(foreign.text)![0]}\`, so it may differ in another configuration`,
    );
  if (start.isConditional) refuse("macro", "it is code only under OpenMP");
  if ((before.at(-1) ?? unit.declarations.at(-1) ?? unit.header)?.endLine === start.line)
    refuse("rewrite", "start it on a line of its own");
  if (start.label !== undefined) refuse("rewrite", "move its label to a `continue` before it");
  if (parent !== undefined && parent.end === loop.end)
    refuse("rewrite", "give it an `end do` that it doesn't share with the loop around it");
  const gap = source.lines.slice(
    before.findLast(({ kind }) => kind === "code")?.endLine ?? 0,
    start.line - 1,
  );
  const hint = gap.find((line) => LOOP_HINT.test(line));
  if (hint !== undefined) refuse("region", `it already has \`${hint.trim()}\``);
  checkJumps(site);
}

/** The IR lacks a way out that a constant rules out, but a compiler rejects that too. */
function checkJumps({ source, loop, statements }: FortranSite): void {
  const labels = new Set(statements.map(({ label }) => label));
  const names = new Set(statements.slice(1).map((each) => /^([\w$]+):/.exec(keywordsOf(each))?.[1]));
  for (const statement of statements) {
    const action = keywordsOf(statement).replace(/^if\(\)/, "");
    const [, word, target] = /^(exit|cycle|goto|return)([\w$]*)$/.exec(action) ?? [];
    const isInnermost = () =>
      source.loops.findLast(
        ({ start, end }) => start.line <= statement.line && statement.line <= end!.line,
      ) === loop;
    const leaves =
      word === "return" ||
      (word === "goto" && !labels.has(Number(target))) ||
      (word === "exit" && (target === "" ? isInnermost() : !names.has(target))) ||
      (word === "cycle" && target !== "" && target !== loop.name && !names.has(target));
    if (leaves) refuse("rewrite", `for OpenMP, remove the \`${word}\` that leaves the loop`);
  }
}

/** Refuses a loop that is inside a parallel construct, runs one, or is the serial version of one. */
export function checkDirectives(site: FortranSite, callees: readonly string[]): void {
  const { source, loop, statements, before } = site;
  const describe = ({ text }: Statement) => `\`omp ${/^\w+/.exec(text)?.[0].toLowerCase()}\``;
  const open: Statement[] = [];
  for (const each of before.filter(({ kind }) => kind === "directive")) {
    const [found, end] = REGION.exec(each.compact) ?? [];
    if (found === undefined || TAKES_LOOP.test(each.compact.replace(/^end/, ""))) continue;
    if (end !== undefined) open.pop();
    else if (!/^target(update|enter|exit)/.test(each.compact)) open.push(each);
  }
  for (let around: typeof loop | undefined = loop; around !== undefined; around = around.parent) {
    const earlier = site.unit.body.slice(0, site.unit.body.indexOf(around.start));
    const previous = earlier.findLast(({ kind }) => kind !== "preprocessor");
    if (previous?.kind === "directive" && TAKES_LOOP.test(previous.compact)) open.push(previous);
    if (around.kind === "concurrent") refuse("region", "it is inside a `do concurrent`");
    if (followsParallelVersion(earlier)) refuse("region", "it is the serial version of a parallel loop");
  }
  if (open.length > 0) refuse("region", `it is inside an ${describe(open.at(-1)!)}`);
  // flang's symbol for a procedure ends in `P` and its name, and that of an external one in `_`.
  const isCalled = (name: string) =>
    callees.some((symbol) => symbol.endsWith(`P${name}`) || symbol === `${name}_`);
  const run = [...statements, ...source.units.flatMap(({ name, body }) => (isCalled(name) ? body : []))];
  const inner = run.find(({ kind }) => kind === "directive");
  if (inner !== undefined) refuse("region", `it runs the ${describe(inner)} on line ${inner.line}`);
}

/** Whether statements end in the `else` of an `if` that starts with a parallel loop. */
function followsParallelVersion(statements: readonly Statement[]): boolean {
  if (statements.at(-1)?.compact !== "else") return false;
  let depth = 0;
  const opening = statements.findLastIndex(({ compact }) => {
    depth += Number(/^endif/.test(compact)) - Number(/^([\w$]+:)?if\(\)then$/.test(skeletonOf(compact)));
    return depth < 0;
  });
  const first = statements[opening + 1]!;
  return first.kind === "directive" && first.compact.startsWith("parallel");
}
