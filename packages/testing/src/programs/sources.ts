import type { Random } from "../random";

/** The files of a generated program. */
export const FILES = ["main.c", "kernels.c", "library.c"] as const;
export type FileName = (typeof FILES)[number];

/** What each file of a generated program starts with. */
export const PROGRAM_PRELUDE = `#ifndef PRELUDE
#define PRELUDE
void *malloc(unsigned long); void *calloc(unsigned long, unsigned long); void free(void *); void exit(int);
void *memcpy(void *, const void *, unsigned long); void *memset(void *, int, unsigned long);
typedef struct { int count; int *first; int *second; } Box;
typedef struct Link { struct Link *next; int *values; } Link;
typedef struct { int n, m; int *a, *b, *ids, *start; unsigned *ends; int **g, **h; } Context;
typedef union { int *pointer; unsigned long bits; } Pun;
#endif
`;

/** A program as it is being written: declarations that all files see, their definitions, and the body of its entry. */
export class Sources {
  readonly declarations: string[] = [];
  readonly definitions: Record<FileName, string[]> = { "main.c": [], "kernels.c": [], "library.c": [] };
  statements: string[] = [];
  #count = 0;

  constructor(
    readonly random: Random,
    private readonly prefix: string,
  ) {}

  /** A name that no other program has. */
  name(stem: string): string {
    return `${this.prefix}${stem}${this.#count++}`;
  }

  /**
   * Defines a function in any file. In the one that uses it, it may be static.
   * @param head Has `@` for its name.
   */
  define(
    head: string,
    body: string,
    user: FileName | undefined,
    file: FileName = this.random.pick(FILES),
  ): string {
    const name = this.name("f");
    const [signature, code] = [head, body].map((text) => text.replaceAll("@", name));
    const isStatic = file === user && this.random.chance(0.7);
    if (!isStatic) this.declarations.push(`${signature};`);
    this.definitions[file].push(`${isStatic ? "static " : ""}${signature} {\n${code}\n}`);
    return name;
  }

  /** Defines a variable that all files see. The declarator has `@` for its name. */
  global(declarator: string, initializer?: string): string {
    const name = this.name("v");
    const declared = declarator.replace("@", name);
    this.declarations.push(`extern ${declared};`);
    this.definitions[this.random.pick(FILES)].push(`${declared}${initializer ? ` = ${initializer}` : ""};`);
    return name;
  }

  /** Declares a local of the entry. */
  local(declarator: string, initializer?: string): string {
    const name = this.name("x");
    this.statements.push(`${declarator.replace("@", name)}${initializer ? ` = ${initializer}` : ""};`);
    return name;
  }

  /** Runs one of the choices. */
  oneOf<T>(choices: readonly (() => T)[]): T {
    return this.random.pick(choices)();
  }

  /** More often than not, code that makes a fact true. Otherwise a slip, which differs from such code in little. */
  mostly<T>(sound: readonly T[], slips: readonly T[]): T {
    return this.random.pick(this.random.chance(0.6) ? sound : slips);
  }

  /** Runs code in the entry, or in a function that it calls. The code has `$` for the value of `argument`. */
  run(code: string, parameter: string, argument: string): void {
    if (this.random.chance(0.4)) this.statements.push(`{ ${code.replaceAll("$", argument)} }`);
    else
      this.statements.push(
        `${this.define(`void @(${parameter}t)`, code.replaceAll("$", "t"), "main.c")}(${argument});`,
      );
  }
}
