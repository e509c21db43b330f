import { FunctionEffects } from "@x/effects";
import { isCall } from "@x/ir";
import { compileC } from "@x/testing";
import { combineSummaries, ProgramKnowledge, summarizeModule } from "../src";

const PRELUDE = `
void *malloc(unsigned long); void *calloc(unsigned long, unsigned long); void *realloc(void *, unsigned long);
void free(void *); void exit(int); void *memcpy(void *, const void *, unsigned long); int printf(const char *, ...);
int scanf(const char *, ...); char *strcpy(char *, const char *); double sqrt(double);
typedef struct { int n; int *p, *q; } Pair;
void hide(void *); void *reveal(void);
`;

const throughJson = (data) => JSON.parse(JSON.stringify(data));

export async function combine(sources, { wholeProgram = true, flags = [] } = {}) {
  const modules = await Promise.all(sources.map((source) => compileC(PRELUDE + source, { flags })));
  const summaries = throughJson(modules.map((module) => summarizeModule(module)));
  return { modules, facts: throughJson(combineSummaries(summaries, { wholeProgram })) };
}

/** A function of the first file, as its analysis sees it. */
export function examine({ modules: [module], facts: [facts] }, name) {
  const program = new ProgramKnowledge(module, facts);
  const fn = module.symbol(name);
  const prepared = program.prepare(fn);
  const inLoop = prepared.loops.loops[0].blocks.flatMap((block) => block.instructions);
  const effects = new FunctionEffects(prepared.body, program.summaries);
  const calls = inLoop.filter((each) => isCall(each) && !each.operands[0].name?.startsWith("llvm."));
  return { program, fn, prepared, effects, inLoop, call: calls[0] };
}

/** One function for each row, named after its place, and a `main` that runs the rest of each row. */
export function programOf(rows, define, run) {
  const each = (write) => rows.map((row, k) => write(row, k).replaceAll("#", String(k))).join("\n");
  return [each(define), `${each(run)}\nint main(void) { ${each(() => "run#();")} }`];
}
