/** The lattices that a kernel's loops were made from, for people to look at. */
import { buildLattice, type Lattice, latticeEdges, optimizeLattice, simplifyCondition } from "@x/merger";
import { lowering } from "./lower/context";
import type { LoopLattices, LoopStrategy } from "./lower/lattices";
import { lowerPlan, showStage } from "./lower/program";
import { show, type Term } from "./notation/term";
import type { Plan } from "./plan/planner";
import type { Stage } from "./plan/stage";

/** An operand of a lattice point. */
export interface DiagramLevel {
  /** Its spelling, such as `A(i,j)`. */
  readonly operand: string;
  /** Whether it can lack a coordinate of this loop. */
  readonly sparse: boolean;
  /** Whether the point's condition names it. After optimisation, at most one dense operand is. */
  readonly tested: boolean;
}

/** One case of a loop. */
export interface DiagramPoint {
  /** The operands that are present. */
  readonly levels: readonly DiagramLevel[];
  /** What is computed then. */
  readonly expression: string;
}

/** A lattice as a Hasse diagram. */
export interface LatticeDiagram {
  /** From the most operands to the fewest. */
  readonly points: readonly DiagramPoint[];
  /** The numbers of a point and of one directly below it. */
  readonly edges: readonly (readonly [number, number])[];
}

/** How one loop co-iterates. Both diagrams are empty if the loop has too many operands to draw. */
export interface LoopLattice {
  /** The statement that the loop belongs to, which may compute a temporary. */
  readonly statement: string;
  /** The loop's index. */
  readonly index: string;
  /** The kind of loop that was made from the lattice. */
  readonly strategy: LoopStrategy;
  /** The lattice as it is built from the expression. */
  readonly built: LatticeDiagram;
  /** Without the points that differ only in dense levels, and with simplified conditions. */
  readonly optimized: LatticeDiagram;
}

const mostOperandsDrawn = 6;
const mostLeavesDrawn = 7;

function diagramOf(lattices: LoopLattices, lattice: Lattice, isOptimized: boolean): LatticeDiagram {
  const { leaves, loop, term, context } = lattices;
  const points = lattice.map((point): DiagramPoint => {
    const tested = isOptimized ? simplifyCondition(lattice, point, loop) : point.operands;
    const operands = point.operands.filter((operand) => leaves.has(operand));
    const [all, present] = [[...leaves.keys()], operands].map((some) => some.map(({ name }) => name));
    const isLeaf = (part: Term) => part.kind !== "apply" && part.kind !== "reduce";
    const isAbsent = (part: Term) =>
      isLeaf(part) && all!.includes(show(part)) && !present!.includes(show(part));
    return {
      levels: operands.map((operand) => ({
        operand: operand.name,
        sparse: loop.levelKind(operand) === "compressed",
        tested: tested.includes(operand),
      })),
      expression: show(context.sparsity.without(term, isAbsent)),
    };
  });
  const everySparse = { index: loop.index, levelKind: () => "compressed" as const };
  return { points, edges: latticeEdges(lattice, isOptimized ? loop : everySparse) };
}

export function latticesOf(plan: Plan): LoopLattice[] {
  const loops = new Map<string, LoopLattice>();
  const observe = (stage: Stage, lattices: LoopLattices) => {
    const { index, strategy, leaves, expression, loop } = lattices;
    const key = `${stage.target.name} ${index}`;
    if (loops.has(key)) return;
    const isDrawn = leaves.size <= mostOperandsDrawn && lattices.uses <= mostLeavesDrawn;
    const built = isDrawn ? buildLattice(expression) : [];
    loops.set(key, {
      statement: showStage(stage),
      index,
      strategy,
      built: diagramOf(lattices, built, false),
      optimized: diagramOf(lattices, optimizeLattice(built, loop), true),
    });
  };
  lowerPlan(plan, lowering.js, { observe });
  return [...loops.values()];
}

const strategies: Readonly<Record<LoopStrategy, string>> = {
  dense: "counts through every coordinate",
  iterate: "runs through one sparse operand",
  merge: "has a merge loop for each point",
  guarded: "is one merge loop that tests each operand",
};

export function showLattices(loops: readonly LoopLattice[]): string {
  const lines = loops.flatMap(({ statement, index, strategy, built, optimized }, at) => {
    const conditions = optimized.points.map(
      ({ levels }) =>
        levels.flatMap(({ operand, sparse }) => (sparse ? [operand] : [])).join(" & ") || `every ${index}`,
    );
    const width = Math.max(...conditions.map((condition) => condition.length));
    const count = `${conditions.length} ${conditions.length === 1 ? "point" : "points"}, ${built.points.length} before optimisation`;
    return [
      ...(statement === loops[at - 1]?.statement ? [] : [statement]),
      `  loop ${index} ${strategies[strategy]} (${conditions.length === 0 ? "too many points to list" : count})`,
      ...optimized.points.map(
        ({ expression }, point) => `    ${conditions[point]!.padEnd(width)}  ->  ${expression}`,
      ),
    ];
  });
  return `${lines.length === 0 ? "The kernel has no loops." : lines.join("\n")}\n`;
}
