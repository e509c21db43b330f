import { Budget, withinBudget } from "@x/base";
import { coalesce } from "../pieces/coalesce";
import { simplifyAll } from "../pieces/simplify";
import { counting, EVERYTHING, type Part, relocate, type Tuple, type Union, unionOf } from "../union";
import { ExpressionReader } from "./expressions";
import { type Formula, FormulaReader } from "./formulas";
import { Tokens } from "./tokens";

const MOST_STEPS = 1_000_000;

/** Reads one entry between the braces: its tuples and its condition. */
function readPart(
  tokens: Tokens,
  parameters: readonly string[],
  kind: "set" | "relation",
  budget: Budget,
): Part {
  const expressions = new ExpressionReader(tokens, budget);
  const formulas = new FormulaReader(tokens, expressions, budget);
  const visible = parameters.map((name) => expressions.declare(name));
  let formula: Formula = [EVERYTHING];

  /** A new name is a variable; anything else is a value for an unnamed one. */
  const readDimension = (fallback: string): string => {
    const { kind, text } = tokens.peek();
    if (text === "[" || tokens.peek(1).text === "[") tokens.fail("nested tuples are not supported");
    const declares =
      kind === "name" && !expressions.scope.has(text) && [",", "]", "="].includes(tokens.peek(1).text);
    const variable = expressions.declare(declares ? tokens.next().text : undefined);
    visible.push(variable);
    if (!declares || tokens.accept("="))
      formula = formulas.both(formula, formulas.assign(variable, expressions.expression()));
    return declares ? text : fallback;
  };
  const readTuple = (stem: string): Tuple => {
    const name = tokens.peek().kind === "name" ? tokens.next().text : "";
    tokens.expect("[");
    let position = 0;
    const dimensions =
      tokens.peek().text === "]" ? [] : tokens.list(() => readDimension(`${stem}${position++}`));
    tokens.expect("]");
    return { name, dimensions };
  };

  const tuples = kind === "set" && tokens.peek().text === ":" ? [] : [readTuple("i")];
  if (kind === "relation") {
    tokens.expect("->");
    tuples.push(readTuple("o"));
  } else if (tokens.peek().text === "->") tokens.fail("expected a set, found a relation");
  if (tokens.accept(":") && ![";", "}"].includes(tokens.peek().text))
    formula = formulas.both(formula, formulas.formula());

  const order = [
    ...visible,
    ...counting(0, expressions.variables).filter((variable) => !visible.includes(variable)),
  ];
  const places = order.map((_, variable) => order.indexOf(variable));
  const pieces = simplifyAll(
    formula.map((system) => relocate(system, places, places.length)),
    visible.length,
    budget,
  );
  return { tuples, pieces: expressions.branched ? coalesce(pieces, visible.length, budget) : pieces };
}

function readParameters(tokens: Tokens): string[] {
  const parameters: string[] = [];
  if (!tokens.accept("[")) return parameters;
  if (tokens.peek().text !== "]") {
    for (const token of tokens.list(() => tokens.name())) {
      if (parameters.includes(token.text))
        tokens.fail(`the parameter '${token.text}' is declared twice`, token);
      parameters.push(token.text);
    }
  }
  tokens.expect("]");
  tokens.expect("->");
  return parameters;
}

export function parse(text: string, kind: "set" | "relation", file: string | undefined): Union {
  const tokens = new Tokens(text, file);
  const budget = new Budget(MOST_STEPS);
  const parameters = readParameters(tokens);
  const parts: Part[] = [];
  tokens.expect("{");
  while (tokens.peek().text !== "}") {
    const start = tokens.peek();
    const part = withinBudget(() => readPart(tokens, parameters, kind, budget));
    parts.push("kind" in part ? tokens.fail(`this ${kind} is too complex: ${part.reason}`, start) : part);
    if (!tokens.accept(";")) break;
  }
  tokens.expect("}");
  if (tokens.peek().kind !== "end") tokens.expected("the end of the text");
  return unionOf(parameters, parts);
}
