import { InputError } from "@x/base";
import { type CommentedFact, type FactKind, factsInComment, type GrantOptions } from "@x/loop-report";
import type { LoadedUnit } from "../unit";

const PROBE = "loopscope_bound";

/** The `range` facts in a text's comments. A malformed comment is reported when its loop is analysed. */
function rangesIn(lines: readonly string[], file: string): CommentedFact[] {
  return lines.flatMap((text, index) => {
    try {
      return factsInComment(text, file, index + 1).filter(({ kind }) => kind === "range");
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}

/** Asks clang for the value of an expression in the scope of a line, which is a comment. An enumerator must be constant. */
async function constantOn(
  loaded: LoadedUnit,
  lines: readonly string[],
  line: number,
  expression: string,
): Promise<bigint | undefined> {
  const probe = `enum { ${PROBE}_value = (${expression}) }; static const long long ${PROBE} __attribute__((used)) = ${PROBE}_value;`;
  try {
    const { module } = await loaded.withBuffers({
      [loaded.unit.name]: lines.with(line - 1, probe).join("\n"),
    });
    const global = module.globals().find(({ name }) => name.includes(PROBE));
    const value = global?.kind === "global" ? global.initializer() : undefined;
    return value?.kind === "int" ? value.value : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** What the user grants in a unit: these kinds, and the facts in its comments. */
export async function grantsOf(
  loaded: LoadedUnit,
  assume: readonly FactKind[] | undefined,
): Promise<GrantOptions> {
  const readSource = (file: string) => loaded.read(loaded.pathOf(file));
  if (loaded.compiled === undefined) return loaded.fortran ? { assume, readSource } : { assume };
  const { name } = loaded.unit;
  const text = loaded.read(name) ?? "";
  const lines = /loopscope\s*:/i.test(text) ? text.split(/\r\n|\n|\r/) : [];
  const constants = new Map<string, bigint | undefined>();
  for (const { operands, line } of rangesIn(lines, name)) {
    for (const bound of operands.slice(1).filter((each) => !/^-?\d+$/.test(each)))
      constants.set(`${name}:${line} ${bound}`, await constantOn(loaded, lines, line, bound));
  }
  return {
    assume,
    readSource,
    constantAt: (expression, file, line) => constants.get(`${loaded.pathOf(file)}:${line} ${expression}`),
  };
}
