import { Budget, type Undecided } from "@x/base";
import {
  computeSchedule,
  createModel,
  distributeInnermost,
  generateLoops,
  mapBands,
  printLoops,
  printTree,
  type ScheduleTree,
  tile,
  wavefront,
} from "@x/schedule";
import { CLASSIC_OUTLINES, randomOutline, scopOf } from "@x/testing";
import { runProgram, runWithIsl } from "../peers";
import { type Outcome, requireAll, type Suite } from "../suite";

const RANDOM_NESTS = 100;
const FUSIONS = ["smart", "max", "none"] as const;

/** Adds each instance to a hash that depends on the order, for sizes on both sides of the tiles'. */
const PRELUDE = `
#include <stdio.h>
static long min(long a, long b) { return a < b ? a : b; }
static long max(long a, long b) { return a > b ? a : b; }
static long floord(long a, long b) { return (a - (a % b + b) % b) / b; }
static unsigned long hash;
static void visit(const long *values, int count) {
  for (int k = 0; k < count; k++) hash = (hash ^ hash >> 31 ^ values[k]) * 1099511628211u + 1;
}
#define VISIT(...) visit((long[]){__VA_ARGS__}, sizeof((long[]){__VA_ARGS__}) / sizeof(long))
${Array.from({ length: 16 }, (_, k) => `#define S${k}(...) VISIT(${k}, __VA_ARGS__)`).join("\n")}
static void print_hash(void (*loops)(long, long)) {
  hash = 0;
  for (long n = -1; n <= 10; n++) for (long m = -1; m <= 7; m++) loops(n, m);
  printf("%lx\\n", hash);
}
`;

function decided<T extends { kind: string }>(result: T | Undecided): T {
  if (result.kind === "unknown") throw new Error((result as Undecided).reason);
  return result as T;
}

function tiled(tree: ScheduleTree, separateFull: boolean): ScheduleTree {
  return mapBands(tree, (node) => {
    if (node.members.length < 2) return undefined;
    const tiles = tile(node, [3n, 4n], { separateFull });
    return tiles.members[0]!.coincident ? tiles : wavefront(tiles);
  });
}

/** Each nest under our schedule, and under that schedule tiled. */
function cases(): { outline: string; tree: string; dependences: string; loops: string }[] {
  const random = Array.from({ length: RANDOM_NESTS }, (_, seed) => randomOutline(seed));
  return [...Object.values(CLASSIC_OUTLINES), ...random].flatMap((outline, k) => {
    const budget = new Budget(10_000_000);
    const scop = scopOf(outline);
    const model = decided(createModel(scop, budget));
    const found = decided(computeSchedule(model, { fusion: FUSIONS[k % FUSIONS.length]! }, budget));
    return [found, decided(distributeInnermost(model, tiled(found, k % 2 === 0), budget))].map((tree) => ({
      outline,
      tree: printTree(model, tree),
      dependences: `${scop.dependences}`,
      loops: printLoops(decided(generateLoops(model, tree, {}, budget))),
    }));
  });
}

function size(programs: readonly string[]): string {
  const count = (word: RegExp): number => programs.join("\n").match(word)?.length ?? 0;
  return `${count(/\bfor \(/g)} loops, ${count(/\bif \(/g)} ifs, ${count(/\bS\d+\(/g)} statements`;
}

/** isl reads each printed tree and judges it. Its loops and ours are compiled, and must run in the same order. */
function compare(): Outcome {
  const ours = cases();
  const input = ours.map(({ tree, dependences }) => `${tree}\f${dependences}\f`).join("");
  const run = runWithIsl(new URL("schedule/driver.c", import.meta.url), input);
  if (run === undefined) return { kind: "skipped", reason: "needs a C compiler and libisl-dev" };
  if (!run.ok) return { kind: "failed", reason: `the isl driver stopped: ${run.stderr}` };
  const replies = run.stdout.split("\f").map((reply) => reply.split(/\n(.*)/s));
  const bodies = ours.flatMap(({ loops }, k) => [loops, replies[k]![1]!]);
  const functions = bodies.map((body, k) => `static void f${k}(long n, long m) {\n${body}\n}\n`);
  const main = `int main(void) {\n${bodies.map((_, k) => `print_hash(f${k});\n`).join("")}}\n`;
  const traces = runProgram(["-x", "c", "-"], "", PRELUDE + functions.join("") + main);
  if (!traces.ok) return { kind: "failed", reason: `the loops didn't run: ${traces.stderr}` };
  const hashes = traces.stdout.split("\n");
  const faults = ours.flatMap(({ outline, tree, loops }, k) => {
    const [verdict, theirs] = replies[k]!;
    const fault = verdict !== "legal" ? verdict : hashes[2 * k] !== hashes[2 * k + 1] && "another order";
    return fault ? [`${fault}\n${outline}\n${tree}\nours:\n${loops}\nisl's:\n${theirs}`] : [];
  });
  for (const fault of faults) console.log(fault);
  console.log(
    `${ours.length} trees; ${faults.length} are illegal, have untrue flags or run in another order`,
  );
  console.log(`ours:  ${size(bodies.filter((_, k) => k % 2 === 0))}`);
  console.log(`isl's: ${size(bodies.filter((_, k) => k % 2 === 1))}`);
  return requireAll({ "isl agrees on every tree": faults.length === 0 });
}

export const suite: Suite = { name: "Schedules and loops against isl", run: async () => compare() };
