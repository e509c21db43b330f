// Reads a `memset` that clears a row, or a `memcpy` or `memmove` that copies one, as a loop over its elements.

import { Polynomial } from "@x/base";
import type { Node } from "@x/source";
import { Refusal, unlessRefused } from "../../refusal";
import { bytesOf } from "../machine";
import type { Counter } from "../nest";
import { isAffine } from "../polyhedra";
import { callOf, isFromLibrary } from "./classes";
import { NO_WORK, type Piece, type Pieces } from "./pieces";
import { type Place, ZERO } from "./places";
import type { OpenLoop, Scope } from "./scope";
import { asPostfix, castOf, isArithmetic, stripped } from "./syntax";

/** The loop that a call stands for, and its one statement. */
export interface RowCall {
  readonly scope: Scope;
  readonly piece: Piece;
}

/** Undefined for any other statement, and for a call on a whole array, whose rows would not show. */
export function rowCallOf(statement: Node, outer: Scope, pieces: Pieces): RowCall | undefined {
  const { addresses, inputs, host } = pieces;
  const call = callOf(stripped(statement));
  const name = /^(?:__builtin_)?(memset|memcpy|memmove)$/.exec(call?.name ?? "")?.[1];
  if (name === undefined || !isFromLibrary(call!.callee) || call!.arguments.length !== 3) return undefined;
  const [target, source, size] = call!.arguments.map((argument) => {
    const node = stripped(argument);
    return node.kind === "ImplicitCastExpr" && castOf(node) === "BitCast" ? node.children[0]! : node;
  }) as [Node, Node, Node];
  const type = target.type!.element;
  const isAlike =
    name === "memset" ? source.value === "0" : source.type!.element?.unqualified === type?.unqualified;
  if (!isAlike || !isArithmetic(type) || type!.unqualified === "long double") return undefined;
  const read = unlessRefused(() =>
    addresses.cases.only(() => ({
      bytes: addresses.integers.exact(size, outer),
      places: (name === "memset" ? [target] : [target, source]).map((node) => addresses.pointee(node, outer)),
    })),
  );
  if (read instanceof Refusal) return undefined;
  const { quotient: count, remainder } = read.bytes.dividedBy(BigInt(bytesOf(type!, host.machine)));
  const isRow = (place: Place): boolean => place.steps.at(-1)!.kind === "index" && !inputs.isFixed(place);
  // Other arrays are checked to be apart.
  const isInPlace = read.places[1]?.root === read.places[0]!.root && name === "memmove";
  if (isInPlace || !remainder.isZero || !isAffine(count) || !isRow(read.places[0]!)) return undefined;

  const index = host.freshName("at");
  inputs.counters.add(index);
  const value = Polynomial.variable(index);
  const written = { offset: statement.range!.start, value, first: ZERO, step: 1n };
  const counter: Counter = { kind: "counter", name: index, label: index, isDescending: false, written };
  const loop: OpenLoop = { node: statement, counter, bounds: [value, count.minus(value).minus(1n)] };
  const scope = { ...outer, loops: [...outer.loops, loop] };
  const [to, from] = read.places.map((place, k) =>
    pieces.element(
      [...asPostfix(k === 0 ? target : source), `[${index}]`],
      addresses.moved(place, value, statement),
      k === 0 ? "write" : "read",
      scope,
      counter,
    ),
  ) as [Piece, Piece?];
  return { scope, piece: { ...pieces.assigning(to, from ?? pieces.of(["0"], scope)), work: NO_WORK } };
}
