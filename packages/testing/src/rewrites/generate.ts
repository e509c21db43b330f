import { Random } from "../random";
import { CONDITIONS } from "./conditions";
import { FAMILIES } from "./families";
import { IDIOMS } from "./idioms";
import { type Run, runsFor, SIZES } from "./sizes";
import { isReal, languageOf, randomStyle, type Style } from "./style";
import { type ArrayVariable, BodyWriter } from "./writer";

/** A function with a nest to rewrite, and how to call it. */
export interface Kernel {
  readonly seed: number;
  readonly language: Style["language"];
  /** The function, after the types that it needs. */
  readonly source: string;
  /** Declares it, and defines `call_SEED` for `runner.h`. */
  readonly caller: string;
  readonly runs: readonly Run[];
}

/** What a file of kernels begins with. */
export function preludeOf(language: Style["language"]): string {
  return `#include <math.h>
#include <stdlib.h>
#include <string.h>
${language === "cpp" ? "#include <vector>\n" : ""}
#define IDX(row, column, width) ((row) * (width) + (column))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline double square(double x) { return x * x; }
`;
}

/** A parameter or member, and the caller's value for it. */
interface Input {
  readonly name: string;
  readonly declaration: string;
  readonly argument: string;
}

function isStrided({ extents }: ArrayVariable, style: Style): boolean {
  return style.subscripts === "strided" && extents.length === 2;
}

function arrayInput(array: ArrayVariable, { style, written }: BodyWriter): Input {
  const { name, extents } = array;
  const { element, holder } = style;
  const qualifier = written.has(array) || style.subscripts === "rows" ? "" : "const ";
  if (holder === "class")
    return { name, declaration: `std::vector<${element}> ${name}`, argument: `*${name}` };
  if (holder === "vectors")
    return { name, declaration: `${qualifier}std::vector<${element}> &${name}`, argument: `*${name}` };
  const inner = extents.slice(1).map((extent) => `[${extent}]`);
  const declarator =
    style.subscripts === "vla"
      ? `${name}[]${inner.join("")}`
      : `*${holder === "restrict" ? "restrict " : ""}${name}`;
  return { name, declaration: `${qualifier}${element} ${declarator}`, argument: name };
}

function inputsOf(writer: BodyWriter): Input[] {
  const { style, arrays, volumes } = writer;
  const number = (type: string, name: string, value: string): Input => ({
    name,
    declaration: `${type} ${name}`,
    argument: `(${type})${value}`,
  });
  return [
    ...SIZES.filter((size) => volumes.flat().includes(size)).map((size) => number(style.size, size, size)),
    ...arrays
      .filter((array) => isStrided(array, style))
      .map(({ name }) => number(style.size, `ld${name}`, `ld${name}`)),
    isReal(style) ? number(style.element, "alpha", "0.75") : number("int", "alpha", "1"),
    ...arrays.map((array) => arrayInput(array, writer)),
  ];
}

/** Makes each array at its exact size, so that the address sanitiser sees any access beyond it. */
function allocations({ arrays, style }: BodyWriter): string[] {
  const type = `'${style.element[0]}'`;
  return arrays.flatMap((array) => {
    const { name, extents } = array;
    const [rows, columns] = extents;
    const count = isStrided(array, style)
      ? `${rows} > 0 ? (${rows} - 1) * ld${name} + ${columns} : 0`
      : extents.map((extent) => `(${extent})`).join(" * ");
    return [
      ...(isStrided(array, style) ? [`long ld${name} = leading_dimension(${columns});`] : []),
      style.language === "cpp"
        ? `Vector<${style.element}> ${name}(${type}, ${count});`
        : `void *${name} = new_array(${type}, ${count});`,
    ];
  });
}

/** The function's declaration, the head of its definition, and the statements that call it. */
function signatureOf(
  seed: number,
  inputs: readonly Input[],
  { holder }: Style,
): { types: string; head: string; call: string[] } {
  const name = `nest${seed}`;
  const values = inputs.map(({ argument }) => argument).join(", ");
  const members = inputs.map(({ declaration }) => `${declaration};`).join(" ");
  if (holder === "struct") {
    const call = [`struct job${seed} job = {${values}};`, `return CALL(${name}(&job));`];
    return {
      types: `struct job${seed} { ${members} };\n`,
      head: `double ${name}(const struct job${seed} *job)`,
      call,
    };
  }
  if (holder === "class") {
    const arrays = inputs.filter(({ argument }) => argument.startsWith("*"));
    const call = [
      `Job${seed} job{${values}};`,
      `double result = CALL(job.${name}());`,
      ...arrays.map((array) => `${array.argument} = job.${array.name};`),
      "return result;",
    ];
    return {
      types: `struct Job${seed} { ${members} double ${name}(); };\n`,
      head: `double Job${seed}::${name}()`,
      call,
    };
  }
  const head = `double ${name}(${inputs.map(({ declaration }) => declaration).join(", ")})`;
  return { types: "", head, call: [`return CALL(${name}(${values}));`] };
}

/**
 * A function that is defined on all its runs: every subscript is in bounds, and no integer overflows.
 * @param large The iterations of a large run. By default, enough to pass the tests for enough work.
 */
export function generateKernel(seed: number, large = 300_000): Kernel {
  const random = new Random(seed);
  const style = randomStyle(random, languageOf(seed));
  const writer = new BodyWriter(random, style);
  const isSquare = random.chance(0.25);
  let turn = 0;
  random.pick([...FAMILIES, ...IDIOMS, ...CONDITIONS])(writer, () =>
    isSquare || random.chance(0.1) ? "n" : SIZES[turn++ % 3]!,
  );

  const inputs = inputsOf(writer);
  const locals = [...writer.locals];
  const result = style.returnsLocals ? locals.map(([name], k) => `${k + 1}.0 * ${name}`).join(" + ") : "0";
  const lines = [
    ...locals.map(([name, type]) => `${type} ${name} = 0;`),
    ...writer.lines,
    `return ${result};`,
  ];
  const member = new RegExp(`\\b(${inputs.map(({ name }) => name).join("|")})\\b`, "g");
  const body = lines.map(
    (line) => style.indent + (style.holder === "struct" ? line.replace(member, "job->$1") : line),
  );
  const { types, head, call } = signatureOf(seed, inputs, style);
  const declaration = style.holder === "class" ? "" : `${head};\n`;
  const callerBody = [...allocations(writer), ...call].join("\n  ");
  return {
    seed,
    language: style.language,
    source: `${writer.helpers.join("")}${types}${head} {\n${body.join("\n")}\n}\n`.replaceAll(
      "_SEED",
      `${seed}`,
    ),
    caller: `${types}${declaration}static double call_${seed}(long ${SIZES.join(", long ")}) {\n  ${callerBody}\n}\n`,
    runs: runsFor(random, {
      volumes: writer.volumes,
      large,
      smallest: style.subscripts === "vla" ? 1 : 0,
      largest: { "unsigned char": 250, short: 30_000 }[style.counter as string] ?? 100_000,
      mayOverlap: style.holder !== "restrict" && style.holder !== "class",
    }),
  };
}
