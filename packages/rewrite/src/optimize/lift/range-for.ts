// Reads `for (auto &element : vector)` as a loop over the vector's indices.

import { Polynomial } from "@x/base";
import { descendants, initializerOf, type Node } from "@x/source";
import { decline } from "../../refusal";
import type { Counter } from "../nest";
import type { Addresses } from "./addresses";
import { isVector } from "./classes";
import { plainLocal } from "./effects";
import type { Header } from "./headers";
import type { Piece, Pieces } from "./pieces";
import { ZERO } from "./places";
import type { Scope, Value } from "./scope";
import { asPostfix, castOf, isArithmetic, isLvalue, stripped } from "./syntax";

function partsOfRange(loop: Node): { readonly vector: Node; readonly declaration: Node } {
  const [init, range] = loop.children as [Node, Node];
  const vector = range.children[0] && initializerOf(range.children[0]);
  if (init.kind !== "Absent" || vector === undefined || !isVector(vector.type) || !isLvalue(stripped(vector)))
    return decline("this is not a counted for loop", loop);
  return { vector, declaration: loop.children.at(-2)!.children[0]! };
}

export function rangeHeader(loop: Node, outer: Scope, addresses: Addresses): Header {
  const { vector, declaration } = partsOfRange(loop);
  const variable = plainLocal(declaration);
  const trips = addresses.integers.sizeOf(
    addresses.cases.only(() => addresses.place(vector, outer)),
    vector,
    outer,
  );
  const name = addresses.host.freshName(`${variable.name}_index`);
  addresses.inputs.counters.add(name);
  const value = Polynomial.variable(name);
  const written = { offset: loop.range!.start, value, first: ZERO, step: 1n };
  const counter: Counter = { kind: "counter", name, label: variable.name, isDescending: false, written };
  const bounds = [value, trips.minus(value).minus(1n)];
  const scope = { ...outer, loops: [...outer.loops, { node: loop, counter, bounds }] };
  return { variable, scope, iteration: value, trips };
}

/** What the loop's variable is in its body, and its declaration there. A copy of a number must not go stale. */
export function elementOf(loop: Node, scope: Scope, pieces: Pieces): [Value, Piece] {
  const { addresses, inputs } = pieces;
  const { vector, declaration } = partsOfRange(loop);
  const { type, name } = declaration.declaration!;
  const { counter } = scope.loops.at(-1)!;
  const own = type!.kind === "reference" ? type!.element! : type!;
  const source = stripped(initializerOf(declaration)!);
  const element = type!.kind === "reference" ? source : stripped(source.children[0] ?? source);
  const isCopy = type!.kind !== "reference";
  const isAssigned = addresses.variables.assignments.has(declaration.declaration!);
  if (
    element.operator !== "*" ||
    descendants(initializerOf(declaration)!).some((node) => castOf(node)?.endsWith("DerivedToBase")) ||
    (isCopy && (!isArithmetic(own) || isAssigned))
  )
    decline(`${name} is not followed`, declaration);
  const start = addresses.elementsOf(
    addresses.cases.only(() => addresses.place(vector, scope)),
    scope,
    own,
    vector,
  );
  const place = { ...start, steps: [{ kind: "index", value: Polynomial.variable(counter.name) } as const] };
  if (isCopy) inputs.cells.push({ place, scope });
  const head = `${own.isConst || isCopy ? "const " : ""}auto &${name} = `;
  const piece = pieces.of([head, ...asPostfix(vector), `[${counter.name}];`], scope);
  const { text, references } = piece.code;
  const reference = { target: counter, start: 0, end: text.length, isReplaceable: false };
  return [
    { kind: "reference", place },
    { ...piece, code: { text, references: [...references, reference] } },
  ];
}
