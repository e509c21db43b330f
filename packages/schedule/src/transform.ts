// Changes to one band. None looks at dependences: each keeps the flags that it cannot invalidate and clears the
// others. `annotate` works them out again, and `findViolation` says whether the new order is legal.

import type { PolynomialLike } from "@x/base";
import { addMultiple, affine, floorOf, type QuasiAffine, times } from "./quasi-affine";
import {
  type Band,
  band,
  type Member,
  mapBands,
  restrict,
  restrictMember,
  type ScheduleTree,
  sequence,
} from "./tree";

function memberAt({ members }: Band, index: number): Member {
  const member = members[index];
  if (member === undefined) throw new RangeError(`a band of ${members.length} has no member ${index}`);
  return member;
}

function mapValues(member: Member, change: (value: QuasiAffine, statement: string) => QuasiAffine): Member {
  const values = Object.entries(member.values).map(([name, value]) => [name, change(value, name)]);
  return { ...member, values: Object.fromEntries(values) };
}

/** A member that has other members before it than it had. */
function moved(member: Member): Member {
  return { ...member, parallel: member.coincident ?? false };
}

/** Puts the members in a new order: `order` lists their present positions, outermost first. */
export function permute(node: Band, order: readonly number[]): Band {
  if (new Set(order).size !== order.length || order.length !== node.members.length)
    throw new RangeError(`[${order}] is no order of ${node.members.length} members`);
  return { ...node, members: order.map((index) => moved(memberAt(node, index))) };
}

/** Adds `factor` times the member `source` to the member `target`. */
export function skew(node: Band, target: number, source: number, factor = 1n): Band {
  if (target === source) throw new RangeError("a member cannot be skewed by itself");
  const [to, from] = [memberAt(node, target), memberAt(node, source)];
  const skewed: Member = {
    ...mapValues(to, (value, statement) => addMultiple(value, factor, from.values[statement]!)),
    coincident: Boolean(to.coincident && from.coincident),
  };
  const members = node.members.with(target, skewed);
  return {
    ...node,
    members: source < target ? members : members.map(moved),
    permutable: node.permutable && factor >= 0n,
  };
}

/** Adds to a member a constant or a form in the parameters: one for each statement named, and 0 for the others. */
export function shift(node: Band, index: number, amounts: Readonly<Record<string, PolynomialLike>>): Band {
  const amountOf = (name: string): QuasiAffine => affine(Object.hasOwn(amounts, name) ? amounts[name]! : 0n);
  const shifted = mapValues(memberAt(node, index), (value, name) => addMultiple(value, 1n, amountOf(name)));
  const members = node.members.with(index, shifted);
  const distinct = new Set(Object.keys(shifted.values).map((name) => `${amountOf(name).affine}`));
  if (distinct.size <= 1) return { ...node, members };
  return { ...node, permutable: false, members: members.map(unflagged), child: withoutFlags(node.child) };
}

function unflagged(member: Member): Member {
  return { ...member, coincident: false, parallel: false };
}

/** For a subtree that other dependences reach than before. */
function withoutFlags(tree: ScheduleTree): ScheduleTree {
  return mapBands(tree, (node) => band(node.members.map(unflagged), withoutFlags(node.child)));
}

/** Runs a member from its last value to its first. */
export function reverse(node: Band, index: number): Band {
  const forwards = memberAt(node, index);
  const member = { ...mapValues(forwards, (value) => times(value, -1n)), scale: -(forwards.scale ?? 1n) };
  const permutable = node.permutable && member.coincident === true;
  return { ...node, members: node.members.with(index, member), permutable };
}

/** The same order as two bands, of which the outer has the first `count` members. */
export function split(node: Band, count: number): Band {
  memberAt(node, count - 1);
  const { members, child, permutable } = node;
  return { ...node, members: members.slice(0, count), child: band(members.slice(count), child, permutable) };
}

/** How {@link tile} writes its loops. */
export interface TileOptions {
  /** Whether loops over tiles count `0, 64, 128` (the default) or `0, 1, 2`. */
  readonly count?: "elements" | "tiles";
  /** Sets {@link Member.separateFull} on every loop over tiles, or on those of the members at these positions. */
  readonly separateFull?: boolean | readonly number[];
}

/**
 * A band over tiles, whose child is the given band. A member with no size, or a size of 0, gets no loop over tiles.
 * Tiles begin at multiples of their size: {@link shift} a member to move them. Legal if the band is permutable.
 */
export function tile(node: Band, sizes: readonly (bigint | undefined)[], options: TileOptions = {}): Band {
  const { count = "elements", separateFull = false } = options;
  const members = sizes.flatMap((size, index): Member[] => {
    if (size === undefined || size === 0n) return [];
    if (typeof size !== "bigint" || size < 0n) throw new RangeError(`sizes[${index}] must be a bigint ≥ 0`);
    const { values, coincident = false } = mapValues(memberAt(node, index), (value) => floorOf(value, size));
    return [
      {
        values,
        scale: count === "elements" ? size : 1n,
        coincident,
        parallel: coincident,
        separateFull: typeof separateFull === "boolean" ? separateFull : separateFull.includes(index),
      },
    ];
  });
  return members.length === 0 ? node : { kind: "band", members, permutable: node.permutable, child: node };
}

/**
 * Replaces the first member by the sum of the first `count`, in a band of its own. If the band is permutable, a
 * dependence that the sum doesn't carry has distance 0 on each term, so the next `count − 1` members are parallel.
 * Tiles of different sizes are counted one by one, and their first elements follow as {@link Member.declared} members.
 */
export function wavefront(node: Band, count = 2): Band {
  memberAt(node, count - 1);
  const [terms, others] = [node.members.slice(0, count), node.members.slice(count)];
  const { values, scale = 1n } = mapValues(terms[0]!, (_, name) =>
    terms.reduce((sum, term) => addMultiple(sum, 1n, term.values[name]!), affine(0n)),
  );
  const along = terms
    .slice(1)
    .map(
      (member): Member => (node.permutable ? { ...member, coincident: true, parallel: true } : moved(member)),
    );
  const isAlike = terms.every((term) => (term.scale ?? 1n) === scale);
  const counted = along.map((member) => ({ ...member, name: "tile", scale: 1n }));
  const declared = terms.map((member) => ({ ...moved(member), declared: true }));
  const rest = [...(isAlike ? along : [...counted, ...declared]), ...others];
  const front = { values, name: "wave", scale: isAlike ? scale : 1n };
  return { kind: "band", members: [front], permutable: true, child: band(rest, node.child, node.permutable) };
}

/** Moves a member below everything inside the band, with a copy for each leaf. Legal if the member is coincident. */
export function sink(node: Band, index: number): ScheduleTree {
  const member = moved(memberAt(node, index));
  const below = (tree: ScheduleTree, statements: readonly string[]): ScheduleTree => {
    if (tree.kind === "leaf") return band([restrictMember(member, statements)], tree);
    if (tree.kind !== "sequence") return { ...tree, child: below(tree.child, statements) };
    return sequence(tree.filters.map((each) => ({ ...each, child: below(each.child, each.statements) })));
  };
  const others = node.members.toSpliced(index, 1);
  const child = below(member.coincident ? node.child : withoutFlags(node.child), Object.keys(member.values));
  return band(member.coincident ? others : others.map(moved), child, node.permutable);
}

/** Gives each group of statements its own copy of the band, in the order of the groups. */
export function distribute(node: Band, groups: readonly (readonly string[])[]): ScheduleTree {
  const [named, held] = [groups.flat(), Object.keys(memberAt(node, 0).values)];
  if (named.length !== held.length || held.some((name) => !named.includes(name)))
    throw new RangeError(`the groups must name each of ${held.join(", ")} once`);
  return sequence(groups.map((statements) => ({ statements, child: restrict(node, statements) })));
}
