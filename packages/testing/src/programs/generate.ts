import { once } from "@x/base";
import { Random } from "../random";
import { statement } from "./loops";
import { block, blockMaker, conveyed } from "./pointers";
import { FILES, type FileName, PROGRAM_PRELUDE, Sources } from "./sources";
import { indexArray, prefixSums, rowTable, type Table } from "./tables";

/** A small program in three files. None of its names occurs in another, so that many can be built as one. */
export interface GeneratedProgram {
  readonly seed: number;
  /** A function without parameters that runs it. */
  readonly entry: string;
  /** The function whose loops are to be judged. It returns nothing. */
  readonly kernel: string;
  readonly files: Readonly<Record<FileName, string>>;
}

const PARAMETERS = {
  n: "int ",
  m: "int ",
  a: "int *",
  b: "int *",
  ids: "int *",
  start: "int *",
  ends: "unsigned *",
  g: "int **",
  h: "int **",
};
type Parameter = keyof typeof PARAMETERS;

/**
 * A program whose kernel is called with arrays, index arrays and tables of rows. They come from allocation wrappers,
 * travel through structs, integers, copies and calls, and often overlap.
 */
export function generateProgram(seed: number): GeneratedProgram {
  const random = new Random(seed);
  const sources = new Sources(random, `p${seed}_`);
  const loop = Array.from({ length: random.chance(0.2) ? 2 : 1 }, () => statement(sources)).join("\n    ");
  const setup = [
    /&?\bbox\b/.test(loop) ? "Box box = {m, a, b};" : "",
    loop.includes("&list") ? "Link last = {0, b}, list = {&last, b + 8};" : "",
    ...[...loop.matchAll(/\/\*(.*?)\*\//g)].map(([, code]) => code!),
  ].join(" ");
  const body = `  ${setup}\n  for (int i = 0; i < n; i++) {\n    ${loop}\n  }`;
  const used = (Object.keys(PARAMETERS) as Parameter[]).filter((name) =>
    new RegExp(`\\b${name}\\b`).test(body),
  );
  const { kernel, call } = defineKernel(sources, used, body);

  const values = new Arguments(sources);
  for (let calls = random.pick([1, 1, 2, 3]); calls > 0; calls--) {
    const given = used.map((name) => values.next(name));
    values.disturb();
    const [a, b] = [given[used.indexOf("a")], given[used.indexOf("b")]];
    if (a && b && random.chance(0.1)) {
      const [p, q] = [sources.local("int *@", a), sources.local("int *@", b)];
      const exchange = random.pick([`int *u = ${p}; ${p} = ${q}; ${q} = u;`, `${q} = ${p} + 1;`]);
      const swapped = given.map((each, k) => (used[k] === "a" ? p : used[k] === "b" ? q : each));
      sources.statements.push(`for (int t = 0; t < 2; t++) { ${call(swapped)} ${exchange} }`);
    } else sources.statements.push(call(given));
  }
  const entry = sources.define("void @(void)", sources.statements.join("\n"), undefined, "main.c");
  const textOf = (file: FileName) =>
    `${[...sources.declarations, ...sources.definitions[file]].join("\n")}\n`;
  const files = Object.fromEntries(FILES.map((file) => [file, textOf(file)])) as GeneratedProgram["files"];
  return { seed, entry, kernel, files };
}

/** The files of one whole program whose `main` runs each of these once. */
export function joinPrograms(programs: readonly GeneratedProgram[]): Record<FileName, string> {
  const main = `int main(void) { ${programs.map(({ entry }) => `${entry}();`).join(" ")} }\n`;
  const textOf = (file: FileName) =>
    PROGRAM_PRELUDE + programs.map(({ files }) => files[file]).join("") + (file === "main.c" ? main : "");
  return Object.fromEntries(FILES.map((file) => [file, textOf(file)])) as Record<FileName, string>;
}

/** The kernel gets its values as arguments, in a struct or in globals, and may be called through others. */
function defineKernel(
  sources: Sources,
  used: readonly Parameter[],
  body: string,
): { kernel: string; call(values: readonly string[]): string } {
  const define = (parameters: string, opening: string) =>
    sources.define(`void @(${parameters})`, `${opening}\n${body}`, undefined, "kernels.c");
  const copies = (from: (name: Parameter) => string) =>
    used.map((name) => `${PARAMETERS[name]}${name} = ${from(name)};`).join(" ");
  const assigning = (to: (name: Parameter) => string, values: readonly string[]) =>
    used.map((name, k) => `${to(name)} = ${values[k]};`).join(" ");
  const list = used.map((name) => PARAMETERS[name] + name).join(", ");
  const direct = () => {
    const kernel = define(list, "");
    const callee = sources.oneOf([
      () => kernel,
      () => kernel,
      () => sources.define(`void @(${list})`, `${kernel}(${used});`, "main.c"),
      () => sources.global(`void (*@)(${list})`, kernel),
    ]);
    return { kernel, call: (values: readonly string[]) => `${callee}(${values});` };
  };
  return sources.oneOf([
    direct,
    direct,
    () => {
      const kernel = define(
        "Context *c",
        copies((name) => `c->${name}`),
      );
      const context = sources.oneOf([
        () => `(&${sources.local("Context @")})`,
        () => sources.local("Context *@", "calloc(1, sizeof(Context))"),
      ]);
      return {
        kernel,
        call: (values) => `${assigning((name) => `${context}->${name}`, values)} ${kernel}(${context});`,
      };
    },
    () => {
      const globals = new Map(used.map((name) => [name, sources.global(`${PARAMETERS[name]}@`)]));
      const kernel = define(
        "void",
        copies((name) => globals.get(name)!),
      );
      return { kernel, call: (values) => `${assigning((name) => globals.get(name)!, values)} ${kernel}();` };
    },
  ]);
}

/** Chooses what each call passes, from what the entry has made so far or from something new. */
class Arguments {
  readonly #blocks: string[] = [];
  readonly #tables = { ids: [] as Table[], start: [] as Table[], ends: [] as Table[], rows: [] as Table[] };
  readonly #maker = once(() => blockMaker(this.sources));
  readonly #width = once(() => this.#size(2, 4));

  constructor(private readonly sources: Sources) {}

  next(name: Parameter): string {
    const { sources } = this;
    const { random } = sources;
    const reuse = (tables: Table[], chance: number, make: () => Table): string => {
      if (tables.length === 0 || !random.chance(chance)) return tables[tables.push(make()) - 1]!.name;
      return random.pick(tables).name;
    };
    if (name === "n") return this.#size(3, 6);
    if (name === "m") return random.chance(0.8) ? this.#width() : this.#size(1, 4);
    if (name === "ids") return reuse(this.#tables.ids, 0.8, () => indexArray(sources));
    if (name === "start") return reuse(this.#tables.start, 0.8, () => prefixSums(sources, 8));
    // These sums rise as signed integers, but not as the kernel reads them.
    if (name === "ends") return `(unsigned *)${reuse(this.#tables.ends, 0.8, () => prefixSums(sources, -3))}`;
    if (name === "g" || name === "h") {
      const table = reuse(this.#tables.rows, 0.4, () =>
        rowTable(sources, this.#width(), this.#maker, () => this.#block(0.7)),
      );
      return random.chance(0.1) ? `${table} + 1` : table;
    }
    let pointer = this.#block(0.25);
    while (random.chance(0.4)) pointer = conveyed(sources, pointer, this.#block(0.5));
    return random.chance(0.3) ? `${pointer} + ${random.between(1, 2)}` : pointer;
  }

  /** Changes some of the tables, before a call or between two. */
  disturb(): void {
    const { sources } = this;
    for (const { name, parameter, later } of Object.values(this.#tables).flat()) {
      while (sources.random.chance(0.2)) {
        const isHidden = parameter === "int *" && sources.random.chance(0.2);
        sources.run(sources.random.pick(later), parameter, isHidden ? conveyed(sources, name, name) : name);
      }
    }
  }

  #block(chanceOfOld: number): string {
    const { random } = this.sources;
    if (this.#blocks.length > 0 && random.chance(chanceOfOld)) return random.pick(this.#blocks);
    return this.#blocks[this.#blocks.push(block(this.sources, this.#maker)) - 1]!;
  }

  /** An integer from `low` to `high`, which may be read, checked, and changed again. */
  #size(low: number, high: number): string {
    const { sources } = this;
    const { random } = sources;
    const value = () => String(random.between(low, high));
    const hidden = () => `(${sources.global("volatile int @", value())} + 0)`;
    const inMemory = (...steps: string[]) => {
      const name = sources.global("int @", random.chance(0.3) ? value() : undefined);
      for (const step of steps) sources.run(step.replaceAll("#", name), "int ", "0");
      return name;
    };
    const check = `if (# > ${high}) exit(1);`;
    return sources.oneOf([
      value,
      value,
      () => sources.local("int @", hidden()),
      () => `${sources.define("int @(int k)", "return k - 1;", "main.c")}(${value()} + 1)`,
      () => inMemory(`# = ${value()};`),
      () => inMemory(`# = ${low};`, `if (${hidden()}) # = ${high};`),
      () => inMemory(`# = ${hidden()};`, check),
      () => inMemory(`# = ${low};`, `if (# > ${low}) exit(1);`, `# = ${hidden()};`),
      () => inMemory(`# = ${hidden()};`, `if (!${hidden()}) { if (# > 0) exit(1); }`),
      () => inMemory(`# = ${low};`, `for (int k = ${low}; k < ${high}; k++) #++;`),
      () => inMemory(`# = ${low};`, `*(char *)&# = ${high};`),
    ]);
  }
}
