import type { Prover, Scope } from "@x/domain";
import type { Summaries } from "@x/effects";
import { asWritten, type Instruction, type IrFunction, isCall, type Loop } from "@x/ir";
import type { Direction } from "../classical/types";
import { atSecond, collisions } from "../exact/conflict";
import type { Vector, VectorEntry } from "../exact/vectors";
import { commonLoops, type DependenceKind, dependenceKind } from "../nest";
import { relate } from "../relate";
import { ClassicalTier } from "../shapes";
import type { IrAccess } from "./accesses";
import { FunctionFacts } from "./function-facts";
import { IrRegion } from "./region";

/** What holds in one common loop, over all the vectors of a pair. */
export interface PairLevel {
  readonly directions: readonly Direction[];
  readonly distance: bigint | undefined;
  /** Neither address changes in this loop. */
  readonly scalar: boolean;
  readonly peelFirst: boolean;
  readonly peelLast: boolean;
}

/** Whether two instructions touch the same byte. `confused` says nothing: a call, or pointers that may alias. */
export type PairAnswer =
  | { readonly kind: "none" | "confused" }
  | {
      readonly kind: DependenceKind;
      readonly levels: readonly PairLevel[];
      readonly loopIndependent: boolean;
    };

/** Two instructions in the order in which they are written, which need not be the order in which they run. */
export interface InstructionPair {
  readonly source: Instruction;
  readonly sink: Instruction;
  readonly answer: PairAnswer;
}

const PAIR_STEPS = 300_000;
/** Pairs are quadratic in number. Once these steps are spent, the rest get only the classical tests. */
const REGION_STEPS = 5_000_000;

const NONE: PairAnswer = { kind: "none" };
const CONFUSED: PairAnswer = { kind: "confused" };

/** The opcodes that we don't model and that LLVM counts as touching memory. */
const OPAQUE_ACCESSES: readonly string[] = [
  "atomicrmw",
  "cmpxchg",
  "fence",
  "va_arg",
  "catchpad",
  "catchret",
];

/** By the IR's own attributes, as in LLVM, so that both list the same instructions. */
function touchesMemory(instruction: Instruction): boolean {
  if (isCall(instruction)) {
    return Object.values(instruction.attributes.memory).some((access) => access !== "none");
  }
  return instruction.op === "opaque"
    ? OPAQUE_ACCESSES.includes(instruction.opcode)
    : instruction.op === "load" || instruction.op === "store";
}

function allows(entry: VectorEntry, direction: Direction): boolean {
  if (typeof entry !== "bigint") return entry === "*" || entry === direction;
  return direction === (entry > 0n ? "<" : entry < 0n ? ">" : "=");
}

function summarise(entries: readonly VectorEntry[]): Pick<PairLevel, "directions" | "distance"> {
  const [first] = entries;
  return {
    directions: (["<", "=", ">"] as const).filter((direction) =>
      entries.some((entry) => allows(entry, direction)),
    ),
    distance: typeof first === "bigint" && entries.every((entry) => entry === first) ? first : undefined,
  };
}

/** Answers for the pairs in one outermost loop, or in the whole function. */
class PairAnalysis {
  readonly #region: IrRegion;
  readonly #tier: ClassicalTier;
  readonly #accesses = new Map<Instruction, IrAccess[]>();

  constructor(
    readonly facts: FunctionFacts,
    loop: Loop | undefined,
  ) {
    this.#region = IrRegion.of(facts, loop, { steps: REGION_STEPS });
    this.#tier = new ClassicalTier(this.#region, this.#region.prover);
    for (const access of this.#region.accesses) {
      this.#accesses.set(access.instruction, [...(this.#accesses.get(access.instruction) ?? []), access]);
    }
  }

  answer(source: Instruction, sink: Instruction): PairAnswer {
    const { effects, prepared } = this.facts;
    const ends = [source, sink];
    if (ends.some(({ block }) => !prepared.dominators.contains(block))) return NONE;
    if (ends.some((end) => effects.effectOf(end).obstacle !== undefined)) return CONFUSED;
    const [ours, theirs] = ends.map((end) => this.#accesses.get(end) ?? []);
    const pairs = ours!.flatMap((a) =>
      theirs!.filter((b) => this.#mayMeet(a, b)).map((b) => [a, b] as const),
    );
    if (pairs.length === 0) return NONE;
    // An irreducible cycle repeats instructions with no counter to tell the repeats apart.
    const isPlain =
      prepared.loops.irreducible.length === 0 && ends.every(({ op }) => op === "load" || op === "store");
    if (!isPlain || pairs.some(([a, b]) => !a.base.equals(b.base) || !this.#region.mayAlias(a, b)))
      return CONFUSED;
    return this.#combine(pairs, source === sink);
  }

  /** `restrict` and constant memory keep a write apart from other accesses, but two reads may still meet. */
  #mayMeet(a: IrAccess, b: IrAccess): boolean {
    if (this.#region.mayAlias(a, b)) return true;
    if (a.kind === "write" || b.kind === "write") return false;
    if (a.origin === undefined || b.origin === undefined) return true;
    const alias = this.facts.effects.alias(a.origin, b.origin);
    return alias.kind === "disjoint" && (alias.reason === "restrict" || alias.reason === "constant memory");
  }

  /** Whether the moving access meets the other only in the loop's last iteration. A rotated loop gives the classical tests no trip count. */
  #meetsOnlyAtEnd(a: IrAccess, b: IrAccess, firstMoves: boolean, loop: Scope, prover: Prover): boolean {
    const region = this.#region;
    const continues = region.domains.continues(region.domains.symbols.loopOf(loop));
    return prover.excludes(collisions(region, a, b), firstMoves ? continues : atSecond(region, continues));
  }

  /** A pointer that is chosen among several bases gives an instruction several accesses. */
  #combine(pairs: readonly (readonly [IrAccess, IrAccess])[], isSelf: boolean): PairAnswer {
    const region = this.#region;
    const { terms } = region;
    const prover = region.prover.limitedTo(PAIR_STEPS);
    const relations = pairs.map(([a, b]) => relate(region, a, b, prover, this.#tier));
    const vectors = relations
      .flatMap((relation): readonly Vector[] => (relation.kind === "dependent" ? relation.vectors : []))
      .filter((vector) => !isSelf || vector.some((entry) => entry !== 0n));
    if (vectors.length === 0) return NONE;
    const classical = relations.length === 1 ? relations[0]!.classical : undefined;
    const [source, sink] = pairs[0]!;
    const levels = commonLoops(region, source, sink).map((loop, level) => {
      const moves = ({ base, offset }: IrAccess): boolean =>
        terms.support([base, offset]).some(({ scope }) => scope === loop);
      const known = classical?.kind === "possible" ? classical.levels[level] : undefined;
      const isWeakZero = known !== undefined && moves(source) !== moves(sink);
      return {
        ...summarise(vectors.map((vector) => vector[level]!)),
        scalar: !pairs.flat().some(moves),
        peelFirst: known?.peelFirst === true,
        peelLast:
          known?.peelLast === true ||
          (isWeakZero && this.#meetsOnlyAtEnd(source, sink, moves(source), loop, prover)),
      };
    });
    const loopIndependent = !isSelf && vectors.some((vector) => vector.every((entry) => allows(entry, "=")));
    return { kind: dependenceKind(source, sink), levels, loopIndependent };
  }
}

/** Each instruction that touches memory, with itself and with each later one, in the function as it is written. */
export function* instructionPairs(fn: IrFunction, summaries?: Summaries): Generator<InstructionPair> {
  const prepared = asWritten(fn);
  const listed = prepared.body.blocks.flatMap(({ instructions }) => instructions.filter(touchesMemory));
  const facts = new FunctionFacts(prepared, summaries);
  const analyses = new Map<Loop | undefined, PairAnalysis>();
  // An outermost loop runs at most once, and within it the loads that it doesn't overwrite have one value.
  const nests = prepared.loops.irreducible.length === 0 ? prepared.loops.roots : [];
  for (const [index, source] of listed.entries()) {
    const nest = nests.find((loop) => loop.contains(source.block));
    for (const sink of listed.slice(index)) {
      const loop = nest?.contains(sink.block) ? nest : undefined;
      const analysis = analyses.get(loop) ?? new PairAnalysis(facts, loop);
      analyses.set(loop, analysis);
      yield { source, sink, answer: analysis.answer(source, sink) };
    }
  }
}
