// Where a new order declares the scalars that the source has anew in each iteration of some loops.
//
// The place is as deep in the tree as all uses in one such iteration stay together. If the loops around it tell only
// which tile that iteration is in, the scalar becomes an array with an element for each place in the tile.

import type { Polynomial } from "@x/base";
import { keyOf, type Member, type QuasiAffine, type ScheduleTree, variablesOf } from "@x/schedule";
import { decline } from "../../refusal";
import { accessesOf, type Scalar } from "../nest";
import type { Units } from "../plan/order";
import { privateScalarsOf } from "../plan/restructure";

/** One dimension of a scalar's copies: the index is `position` less the variable of the loop over tiles. */
export interface Window {
  readonly tiles: Member;
  readonly position: Polynomial;
  readonly size: bigint;
}

export interface Home {
  readonly scalar: Scalar;
  readonly windows: readonly Window[];
}

/** The copies of one scalar live on the stack. */
const MOST_COPIES = 4096n;

/** The windows that, with the members' own values, tell the iterations of the scalar's home apart. */
function windowsFor(scalar: Scalar, around: readonly (readonly [Member, QuasiAffine])[]): Window[] {
  const open = new Set(scalar.home.map(({ name }) => name));
  /** A known form in which one counter is open gives that counter. */
  const settles = (form: Polynomial): boolean => {
    const [only, other] = form.variables().filter((name) => open.has(name));
    return only !== undefined && other === undefined && open.delete(only);
  };
  const windows: Window[] = [];
  const candidates = around.flatMap(([tiles, { affine, floors }]): Window[] => {
    const [floor, other] = floors;
    const isTile =
      affine.isZero && other === undefined && floor?.coefficient === 1n && floor.divisor === tiles.scale;
    return isTile && floor.numerator.floors.length === 0
      ? [{ tiles, position: floor.numerator.affine, size: floor.divisor }]
      : [];
  });
  while (open.size > 0) {
    if (around.some(([, { affine, floors }]) => floors.length === 0 && settles(affine))) continue;
    const window = candidates.findLast(({ position }) => settles(position));
    windows.push(
      window ?? decline(`${scalar.name} would need an element for each iteration: make it an array first`),
    );
  }
  if (windows.reduce((copies, { size }) => copies * size, 1n) > MOST_COPIES)
    decline(`${scalar.name} would need over ${MOST_COPIES} copies: choose smaller tiles`);
  return windows;
}

/** The tree with a mark at each scalar's place, and the homes by the marks' names. One unit's own scalars get none. */
export function withHomes(
  tree: ScheduleTree,
  units: Units,
): { tree: ScheduleTree; homes: Map<string, Home> } {
  const homes = new Map<string, Home>();
  const place = (marked: ScheduleTree, scalar: Scalar): ScheduleTree => {
    const users = [...units].filter(([, unit]) => accessesOf(...unit).some(({ array }) => array === scalar));
    const names = users.map(([name]) => name);
    const inner = users.flatMap(([, unit]) =>
      unit[0]!.counters.slice(scalar.home.length).map(({ name }) => name),
    );
    const keepsTogether = ({ values }: Member): boolean =>
      names.every((name) => keyOf(values[name]!) === keyOf(values[names[0]!]!)) &&
      !variablesOf(values[names[0]!]!).some((name) => inner.includes(name));
    const descend = (node: ScheduleTree, around: readonly Member[]): ScheduleTree => {
      const mark = (child: ScheduleTree, members: readonly Member[]): ScheduleTree => {
        const name = `${homes.size}`;
        homes.set(name, {
          scalar,
          windows: windowsFor(
            scalar,
            members.map((member) => [member, member.values[names[0]!]!]),
          ),
        });
        return { kind: "mark", name, child };
      };
      switch (node.kind) {
        case "leaf":
          return node;
        case "mark":
          return { ...node, child: descend(node.child, around) };
        case "sequence": {
          const own = node.filters.find(({ statements }) => names.every((name) => statements.includes(name)));
          if (own === undefined) return mark(node, around);
          return {
            ...node,
            filters: node.filters.map((each) =>
              each === own ? { ...own, child: descend(own.child, around) } : each,
            ),
          };
        }
        case "band": {
          const count = node.members.findIndex((member) => !keepsTogether(member));
          if (count < 0) return { ...node, child: descend(node.child, [...around, ...node.members]) };
          const outer = node.members.slice(0, count);
          const child = mark({ ...node, members: node.members.slice(count) }, [...around, ...outer]);
          return count === 0 ? child : { ...node, members: outer, child };
        }
      }
    };
    return descend(marked, []);
  };
  return { tree: privateScalarsOf(...[...units.values()].flat()).reduce(place, tree), homes };
}
