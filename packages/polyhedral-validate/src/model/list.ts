import { Polynomial, type Undecided } from "@x/base";
import { IntegerSet, type Piece, Relation } from "@x/presburger";
import { loopsAround, type Program, type ProgramLoop } from "../program";
import type { ModelDependences } from "./dependences";
import type { Model, ModelStatement } from "./model";
import { describeArray, within } from "./print";

/** A model for people to read. Each string of a set or relation is one piece, as isl writes it inside the braces. */
export interface ListedModel {
  readonly parameters: readonly { readonly name: string; readonly meaning?: string }[];
  /** `holds` gives the values of the parameters for which each is true, where those decide it. */
  readonly assumptions: readonly { readonly text: string; readonly holds: readonly string[] }[];
  /** Such as `a[*][n], 8-byte elements`. */
  readonly arrays: readonly string[];
  readonly statements: readonly {
    readonly name: string;
    readonly domain: readonly string[];
    /** If false, data decides which instances of the domain run. */
    readonly isExact: boolean;
    readonly accesses: readonly {
      readonly kind: "read" | "write";
      readonly isCertain: boolean;
      readonly piece: string;
    }[];
  }[];
  /** The value-based ones, or why they are not known. */
  readonly dependences:
    | readonly {
        readonly kind: "flow" | "anti" | "output";
        readonly piece: string;
        /** In iterations of the loops around both statements. `null` unless it is one vector for the whole piece. */
        readonly distance: readonly bigint[] | null;
      }[]
    | Undecided;
}

/** A piece with more distances than this stays whole. */
const MAX_DISTANCES = 8;

function relationOf({ tuples: [domain, range], constraints, existentials }: Piece): Relation {
  return Relation.of(domain!, range!, constraints, existentials);
}

function inBraces(collection: IntegerSet | Relation): string {
  return `${collection}`.replace(/^.*?\{ (?:: )?| \}$/g, "");
}

function piecesOf(set: IntegerSet): string[] {
  return set
    .pieces()
    .map(({ tuples: [tuple], constraints, existentials }) =>
      inBraces(IntegerSet.of(tuple, constraints, existentials)),
    );
}

/** The amounts by which a piece's first variables grow from source to sink. Undefined unless there are only a few. */
function differences(piece: Piece, count: number): (readonly bigint[])[] | undefined {
  const [source, sink] = piece.tuples.map((tuple) =>
    Relation.ofFunction(tuple, "", tuple.dimensions.slice(0, count).map(Polynomial.variable)),
  );
  const pairs = source!.inverse().andThen(relationOf(piece)).andThen(sink!);
  const deltas = pairs.deltas().projectOutParameters(pairs.parameters);
  for (let level = 0; level < count; level++) {
    const { min, max } = deltas.bounds(level);
    if (min.kind !== "value" || max.kind !== "value" || max.value - min.value > MAX_DISTANCES)
      return undefined;
  }
  const points = deltas.points();
  return points.length > MAX_DISTANCES ? undefined : points.map(({ coordinates }) => coordinates);
}

/** A variable is start + step·k, so k grows by its difference over the step if both ends have the same start. */
function distanceOf(
  program: Program,
  loops: readonly ProgramLoop[],
  grown: readonly bigint[],
): bigint[] | null {
  const moved = loops.filter((_, level) => grown[level] !== 0n);
  const startsAnew = ({ start }: ProgramLoop): boolean =>
    moved.some(({ scope }) => program.terms.support([start]).some((variable) => variable.scope === scope));
  return loops.some(startsAnew) ? null : loops.map(({ step }, level) => grown[level]! / step);
}

/** Coalescing merges neighbouring distances, such as (0, 1) and (1, 0), into one piece. This parts them again. */
function byDistance(program: Program, piece: Piece): { piece: string; distance: bigint[] | null }[] {
  const [ours, theirs] = piece.tuples.map(({ name }) =>
    loopsAround(program, program.statements.find((statement) => statement.name === name)!.scope),
  );
  const common = ours!.filter((loop) => theirs!.includes(loop));
  const found = common.length === 0 ? undefined : differences(piece, common.length);
  if (found === undefined) return [{ piece: inBraces(relationOf(piece)), distance: null }];
  return found.map((grown) => {
    const equalities = grown.map((difference, level) => {
      const [from, to] = piece.tuples.map(({ dimensions }) => Polynomial.variable(dimensions[level]!));
      return { kind: "zero" as const, form: to!.minus(from!).minus(difference) };
    });
    return {
      piece: inBraces(relationOf({ ...piece, constraints: [...equalities, ...piece.constraints] })),
      distance: distanceOf(program, common, grown),
    };
  });
}

function listStatement({
  name,
  domain,
  isExact,
  accesses,
}: ModelStatement): ListedModel["statements"][number] {
  const touched = accesses.flatMap(({ kind, isCertain, relation }) =>
    within(domain, relation)
      .pieces()
      .map((piece) => ({ kind, isCertain, piece: inBraces(relationOf(piece)) })),
  );
  const distinct = new Map(touched.map((access) => [JSON.stringify(access), access]));
  return { name, domain: piecesOf(domain), isExact, accesses: [...distinct.values()] };
}

/** The parts of a program's model, one piece to a string, and without the ranges of the parameters' types. */
export function listModel(
  program: Program,
  model: Model,
  dependences: ModelDependences | Undecided,
): ListedModel {
  return {
    parameters: model.parameters.map(({ value: _value, ...parameter }) => parameter),
    assumptions: model.assumptions.map(({ text, holds }) => ({ text, holds: holds ? piecesOf(holds) : [] })),
    arrays: model.arrays.map(describeArray),
    statements: model.statements.map(listStatement),
    dependences:
      dependences.kind === "unknown"
        ? dependences
        : (["flow", "anti", "output"] as const).flatMap((kind) =>
            dependences.value[kind]
              .pieces()
              .flatMap((piece) => byDistance(program, piece))
              .map((part) => ({ kind, ...part })),
          ),
  };
}
