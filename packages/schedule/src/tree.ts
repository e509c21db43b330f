import type { QuasiAffine } from "./quasi-affine";

/** One dimension of a band, which becomes one level of loops. */
export interface Member {
  /** For each statement below the band, a function of its iterators and the parameters. Lower values run first. */
  readonly values: Readonly<Record<string, QuasiAffine>>;
  /** The name wanted for the loop's variable. By default it follows the iterators' names. */
  readonly name?: string;
  /**
   * The loop's variable is this multiple of the value, so that a loop over tiles can count in elements. If it is
   * negative, the loop counts down.
   */
  readonly scale?: bigint;
  /** Every dependence that reaches the band has distance 0 here: the member is parallel anywhere in the band. */
  readonly coincident?: boolean;
  /** The member carries no dependence where it stands. `coincident` implies it. */
  readonly parallel?: boolean;
  /**
   * How to loop over statements whose ranges differ. `atomic` makes one loop, with guards inside. `separate` makes
   * a loop for each stretch in which the same statements run. The default is `separate` for innermost loops only.
   */
  readonly loops?: "atomic" | "separate";
  /**
   * On a loop over tiles. Just inside the innermost member that has this flag, an `if` chooses between a version for
   * tiles that are full along all such members, whose point loops have constant trip counts, and one for the edges.
   */
  readonly separateFull?: boolean;
  /**
   * Where the outer members fix its value, it still gets a loop, of one iteration, and the bounds inside use its
   * variable. That keeps them short.
   */
  readonly declared?: boolean;
}

/** Runs instances in the lexicographic order of their members' values, and those that tie as the child says. */
export interface Band {
  readonly kind: "band";
  readonly members: readonly Member[];
  /** No dependence that reaches the band has a negative distance on any member, so it can be permuted and tiled. */
  readonly permutable: boolean;
  readonly child: ScheduleTree;
}

/** The part of a {@link Sequence} that runs these statements. */
export interface Filter {
  readonly statements: readonly string[];
  readonly child: ScheduleTree;
}

/** Runs its filters one after another. Each statement that reaches it is in exactly one. */
export interface Sequence {
  readonly kind: "sequence";
  readonly filters: readonly Filter[];
}

/** A label that doesn't affect the order, and comes out around the subtree's loops. */
export interface Mark {
  readonly kind: "mark";
  readonly name: string;
  readonly child: ScheduleTree;
}

/** The instances that reach a leaf together may run in any order. */
export interface Leaf {
  readonly kind: "leaf";
}

/** An order of statement instances (Verdoolaege, Guelton, Grosser and Cohen, "Schedule Trees", 2014). */
export type ScheduleTree = Band | Sequence | Mark | Leaf;

/** The tree that orders nothing. */
export const LEAF: Leaf = { kind: "leaf" };

/** A band, or just the child if there is no member. */
export function band(members: readonly Member[], child: ScheduleTree, permutable = false): ScheduleTree {
  return members.length === 0
    ? child
    : { kind: "band", members, permutable: permutable || members.length === 1, child };
}

/** A sequence without empty filters or sequences directly inside it, or just the child if one filter is left. */
export function sequence(filters: readonly Filter[]): ScheduleTree {
  const flat = filters
    .filter(({ statements }) => statements.length > 0)
    .flatMap((filter) => (filter.child.kind === "sequence" ? filter.child.filters : [filter]));
  return flat.length > 1 ? { kind: "sequence", filters: flat } : (flat[0]?.child ?? LEAF);
}

function childrenOf(tree: ScheduleTree): ScheduleTree[] {
  if (tree.kind === "leaf") return [];
  return tree.kind === "sequence" ? tree.filters.map(({ child }) => child) : [tree.child];
}

function mapChildren(tree: ScheduleTree, change: (child: ScheduleTree) => ScheduleTree): ScheduleTree {
  if (tree.kind === "leaf") return tree;
  return tree.kind === "sequence"
    ? sequence(tree.filters.map(({ statements, child }) => ({ statements, child: change(child) })))
    : { ...tree, child: change(tree.child) };
}

/** Every band, each before those inside it. */
export function bandsOf(tree: ScheduleTree): Band[] {
  return [...(tree.kind === "band" ? [tree] : []), ...childrenOf(tree).flatMap(bandsOf)];
}

/** Replaces each outermost band for which `change` gives a tree. Where it gives undefined, it looks further in. */
export function mapBands(tree: ScheduleTree, change: (band: Band) => ScheduleTree | undefined): ScheduleTree {
  const changed = tree.kind === "band" ? change(tree) : undefined;
  return changed ?? mapChildren(tree, (child) => mapBands(child, change));
}

export function restrictMember(member: Member, statements: readonly string[]): Member {
  const values = Object.entries(member.values).filter(([name]) => statements.includes(name));
  return { ...member, values: Object.fromEntries(values) };
}

/** The same order, for some of the statements only. */
export function restrict(tree: ScheduleTree, statements: readonly string[]): ScheduleTree {
  switch (tree.kind) {
    case "leaf":
      return tree;
    case "mark":
      return { ...tree, child: restrict(tree.child, statements) };
    case "band":
      return {
        ...tree,
        members: tree.members.map((member) => restrictMember(member, statements)),
        child: restrict(tree.child, statements),
      };
    case "sequence":
      return sequence(
        tree.filters.map((filter) => ({
          statements: filter.statements.filter((name) => statements.includes(name)),
          child: restrict(filter.child, statements),
        })),
      );
  }
}
