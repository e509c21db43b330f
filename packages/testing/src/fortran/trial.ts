import { findFlang } from "@x/flang/node";
import type { Module } from "@x/ir";
import { readModule } from "@x/llvm";
import { generateNest } from "../nests/generate";
import { FEATURES } from "../nests/indices";
import type { Nest } from "../nests/syntax";
import { Random } from "../random";
import { auditRun, type FortranClaim } from "./audit";
import { enumerate, type Input } from "./enumerate";
import { EXTENT, linesOf, type PrintedFortran, printFortran } from "./print";

/** What came of some nests. Loops that no input reached are not counted. */
export interface FortranTally {
  nests: number;
  loops: number;
  parallel: number;
  conditional: number;
  carried: number;
  unknown: number;
  /** Loops that are `parallel`, or that some input showed not to be. */
  agreed: number;
  /** Each with its nest. */
  readonly wrong: string[];
  readonly missed: string[];
}

/** A rare conflict can hide from a few inputs, so more are tried while some loop's verdict is not borne out. */
const INPUTS = { least: 24, most: 400 };

function nestFor(seed: number): Nest {
  const random = new Random(seed + 1);
  const features = FEATURES.filter((each) => each !== "wrapping" && each !== "widths");
  return generateNest(
    seed,
    features.filter((each) => random.chance({ parametric: 0.6, rows: 0.5 }[each as string] ?? 0.2)),
  );
}

/** Those of the report's witnesses, and then random ones. */
function inputsFor({ parameters }: Nest, claims: readonly FortranClaim[], random: Random): Input[] {
  const names = parameters.flatMap(({ kind, name }) => (kind === "scalar" ? name : []));
  const draw = (given: Readonly<Record<string, string>> = {}, reach = random.pick([3, 12, 40])): Input => ({
    parameters: new Map(
      names.map((name) => [name, Number(given[name] ?? random.between(/^[nm]$/.test(name) ? 0 : -3, 11))]),
    ),
    overlap: random.chance(0.3)
      ? undefined
      : random.between(-reach, reach) + EXTENT * random.pick([0, 0, random.between(-9, 9)]),
  });
  const witnesses = claims.flatMap(({ dependences }) =>
    dependences.slice(0, 2).flatMap(({ witness }) => witness ?? []),
  );
  return [
    ...witnesses.flatMap(({ values }) => [draw(values), draw(values)]),
    ...Array.from({ length: INPUTS.most }, () => draw()),
  ];
}

function audit(
  nest: Nest,
  printed: PrintedFortran,
  lines: readonly number[],
  all: readonly FortranClaim[],
  tally: FortranTally,
): void {
  const random = new Random(all.length);
  const claims = new Map(
    [...printed.starts].map(([loop, index]) => [loop, all.find(({ line }) => line === lines[index])]),
  );
  const seen = new Map<FortranClaim, { isTied: boolean; fault?: string | undefined }>();
  const inputs = inputsFor(nest, all, random);
  for (const [index, input] of inputs.entries()) {
    const isSettled = [...seen].every(([{ verdict }, { isTied }]) => isTied || verdict === "parallel");
    if (isSettled && index >= inputs.length - INPUTS.most + INPUTS.least) break;
    const trace = enumerate(nest, printed.blockLocals, input, random);
    for (const run of trace?.runs ?? []) {
      const claim = claims.get(run.loop);
      // A loop whose body always leaves it is none.
      if (claim === undefined && run.marks.length > 2)
        tally.wrong.push(`a loop is not listed\n${printed.statements.join("\n")}`);
      if (claim === undefined) continue;
      const { isTied, fault } = auditRun(claim, trace!, run, input);
      const before = seen.get(claim);
      seen.set(claim, {
        isTied: isTied || before?.isTied === true,
        fault: before?.fault ?? (fault && `${fault}, with ${[...input.parameters]}`),
      });
    }
  }
  for (const [claim, { isTied, fault }] of seen) {
    const agrees =
      fault === undefined && (claim.verdict === "parallel" || (claim.verdict !== "unknown" && isTied));
    const why =
      fault ?? [...claim.reasons.map(({ message }) => message), JSON.stringify(claim.requires)].join("; ");
    const text = `\`${printed.statements[lines.indexOf(claim.line)]}\` is ${claim.verdict}: ${why}\n${printed.statements.join("\n")}`;
    tally.loops++;
    tally[claim.verdict]++;
    if (agrees) tally.agreed++;
    else (fault === undefined ? tally.missed : tally.wrong).push(text);
  }
}

/** Prints the nests of some seeds as Fortran, has flang compile them, and checks each verdict against enumeration. */
export async function tryFortranNests(
  first: number,
  count: number,
  analyze: (module: Module) => readonly { readonly name: string; readonly loops: readonly FortranClaim[] }[],
): Promise<FortranTally> {
  const BATCH = 50;
  const tally: FortranTally = {
    nests: count,
    loops: 0,
    parallel: 0,
    conditional: 0,
    carried: 0,
    unknown: 0,
    agreed: 0,
    wrong: [],
    missed: [],
  };
  const flang = findFlang();
  for (let start = first; start < first + count; start += BATCH) {
    const isFixed = ((start - first) / BATCH) % 2 === 1;
    const text: string[] = [];
    const batch = Array.from({ length: Math.min(BATCH, first + count - start) }, (_, k) => {
      const nest = nestFor(start + k);
      const printed = printFortran(nest, start + k);
      const lines = printed.statements.map((statement) => {
        const own = linesOf(statement, isFixed);
        return text.push(...own) - own.length + 1;
      });
      return { nest, printed, lines };
    });
    const { ir } = await flang.compile({ file: isFixed ? "nests.f" : "nests.f90", text: text.join("\n") });
    const reports = analyze(readModule(ir));
    for (const { nest, printed, lines } of batch)
      audit(nest, printed, lines, reports.find(({ name }) => name === nest.name)?.loops ?? [], tally);
  }
  return tally;
}
