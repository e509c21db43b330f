// The variables that a construct copies although no clause names them: OpenMP 5.2, section 5.1.1, as it is for Fortran.

import { type DoConstruct, namesIn, type Statement } from "@x/flang";
import type { ParsedDirective } from "../directives/parse";
import { isAssignedFirst } from "./concurrent";
import type { Node } from "./structure";
import type { ThreadPrivateSet } from "./thread-private";
import type { UnitScope, Variable } from "./variables";

/** A copy that the rules ask for. `unmapped` is the one that `target` makes of a scalar. */
export interface Implicit {
  readonly clause: "private" | "firstprivate" | "unmapped";
  readonly name: string;
}

const COPYING = ["private", "firstprivate", "lastprivate", "reduction", "linear", "counters"];
const IMPLIED_DO = /,([a-z_$][\w$]*)=[^=,]+,[^=]+?\)/g;

const has = ({ leaves }: Node, ...wanted: string[]) => leaves.some((leaf) => wanted.includes(leaf));

/** Decides what the constructs of one program unit copy. */
export class ImplicitSharing {
  readonly #copied = new Map<Node, ReadonlySet<string>>();

  constructor(
    readonly scope: UnitScope,
    readonly threadPrivate: ThreadPrivateSet,
    readonly loops: ReadonlyMap<Statement, DoConstruct>,
    readonly directives: ReadonlyMap<Node, ParsedDirective>,
  ) {}

  /**
   * Precondition: those around the construct were asked about first.
   * @param own Names that are the construct's own, and no variable's outside it.
   */
  copiesOf(node: Node, own: readonly string[]): Implicit[] {
    const listed = this.#listedBy(node, (name) => !/^(depend|doacross|transfer)$/.test(name));
    const counters = this.#countersOf(node);
    const names = new Set([...counters, ...(node.body ?? []).flatMap(({ text }) => namesIn(text))]);
    const copies = [...names].flatMap((name) => {
      const variable =
        listed.includes(name) || own.includes(name)
          ? undefined
          : this.scope.variable(name, node.blockNames.has(name));
      if (variable === undefined || this.threadPrivate.has(variable)) return [];
      // An array of assumed size is always shared.
      if (variable.symbol.shape?.at(-1)?.endsWith("*")) return [];
      const clause = counters.includes(name) ? "private" : this.#clauseFor(node, variable);
      return clause === undefined ? [] : { clause, name };
    });
    const explicit = this.#listedBy(node, (name) => COPYING.includes(name));
    this.#copied.set(node, new Set([...explicit, ...copies.map(({ name }) => name)]));
    return copies;
  }

  #listedBy(node: Node, isWanted: (clause: string) => boolean): string[] {
    const { clauses } = this.directives.get(node)!;
    return clauses.flatMap(({ name, items }) => (isWanted(name) ? items.map(({ text }) => text) : []));
  }

  /** The variable of a sequential loop is private in the innermost construct that starts threads, tasks or lanes. */
  #countersOf(node: Node): string[] {
    const forks = (each: Node) => has(each, "parallel", "teams", "task", "taskloop", "simd", "loop");
    if (!forks(node)) return [];
    const inner = [...this.directives.keys()].filter(
      (each) => each !== node && node.body?.includes(each.start),
    );
    const taken = new Set(inner.filter(forks).flatMap((each) => each.body ?? []));
    const names = (node.body ?? []).flatMap((statement) => {
      if (taken.has(statement) || inner.some(({ loop }) => loop?.start === statement)) return [];
      const isTransfer = /^(if\(.*\))?(read|write|print)/.test(statement.compact);
      const implied = isTransfer ? [...statement.compact.matchAll(IMPLIED_DO)].map(([, name]) => name!) : [];
      return [this.loops.get(statement)?.variable ?? [], implied].flat();
    });
    // An inner `simd` construct assigns its variable when it ends, and every thread runs it.
    const lanes = inner.filter(
      (each) => has(each, "simd", "loop") && !has(each, "for", "parallel", "distribute"),
    );
    const kept = inner.flatMap((each) =>
      this.#listedBy(each, (name) => name === "lastprivate" || name === "linear"),
    );
    return [...names, ...lanes.flatMap((each) => this.#listedBy(each, (name) => name === "counters"))].filter(
      (name) => names.includes(name) || !kept.includes(name),
    );
  }

  #clauseFor(node: Node, variable: Variable): Implicit["clause"] | undefined {
    const { clauses } = this.directives.get(node)!;
    const { shape = [], attributes, type = "" } = variable.symbol;
    const isScalar =
      shape.length === 0 && !attributes.some((each) => each === "pointer" || each === "allocatable");
    if (node.start.kind === "code")
      return isScalar && isAssignedFirst(variable.name, node.body!) ? "private" : undefined;
    const policy = clauses.find(({ name }) => name === "default")?.modifiers[0];
    if (policy === "private" || policy === "firstprivate") return policy;
    if (has(node, "target")) {
      const isMapped =
        !isScalar ||
        /^(type|class|character)/.test(type) ||
        clauses.some(({ name }) => name === "defaultmap");
      return isMapped ? undefined : "unmapped";
    }
    const isTask = policy === undefined && has(node, "task", "taskloop") && !has(node, "parallel");
    return isTask && !this.#isSharedByTeam(node, variable) ? "firstprivate" : undefined;
  }

  #isSharedByTeam(task: Node, { name, isStatic }: Variable): boolean {
    const declaration = task.blockNames.get(name);
    for (let node = task.parent; node !== undefined; node = node.parent) {
      if (this.#copied.get(node)!.has(name)) return false;
      if (has(node, "parallel", "teams", "target")) return isStatic || !node.body?.includes(declaration!);
    }
    return isStatic;
  }
}
