// Reads pieces of the user's text for the arrays and scalars that they touch.

import { entryOf, Polynomial } from "@x/base";
import { contains, type Declaration, type Node, partsOf } from "@x/source";
import { decline } from "../../refusal";
import type { Access, Counter, Fragment, MemoryArray, Scalar, Work } from "../nest";
import type { Polyhedra } from "../polyhedra";
import { Addresses } from "./addresses";
import { Branches } from "./branches";
import { usesByCases } from "./clamped";
import { Effects, type Touch } from "./effects";
import { elementType } from "./elements";
import { fragmentOf } from "./fragments";
import type { Host } from "./host";
import { Inputs, type MemoryUse } from "./inputs";
import { labelOf, type Place } from "./places";
import { domainOf, type OpenLoop, type Scope } from "./scope";
import { asPostfix } from "./syntax";

/** Text, with all that evaluating it does. */
export interface Piece {
  readonly code: Fragment;
  readonly accesses: readonly Access[];
  readonly work: Work;
}

export const NO_WORK: Work = { operations: 0, latency: 0, floatBytes: 0, hasCall: false, mayTrap: false };

/** A variable that the generated code declares again, and the loops that it is declared in. */
export interface Local {
  readonly variable: Declaration;
  readonly loops: readonly OpenLoop[];
}

export class Pieces {
  readonly inputs: Inputs;
  readonly addresses: Addresses;
  readonly branches: Branches;
  readonly uses: MemoryUse[] = [];
  readonly locals: Local[] = [];
  /** Those that a statement declares for itself. */
  readonly innerLocals: Local[] = [];
  readonly #arrays = new Map<string, MemoryArray>();
  readonly #scalars = new Map<string, Scalar>();

  constructor(
    readonly host: Host,
    readonly roots: readonly Node[],
    readonly polyhedra: Polyhedra,
  ) {
    this.inputs = new Inputs(host);
    this.addresses = new Addresses(host, roots, this.inputs, polyhedra, {
      invariant: (node, scope) => {
        const { touches, mayTrap } = this.effects((effects) => effects.expression(node, scope));
        const cells = touches.map(({ target, cases = [], mode, scope: where }) =>
          "root" in target && mode === "read" && cases.length < 2
            ? { place: target, scope: where }
            : decline("this has a side effect", node),
        );
        return { cells, mayTrap };
      },
    });
    this.branches = new Branches(this.addresses, polyhedra);
  }

  effects(read: (effects: Effects) => void): Effects {
    const effects = new Effects(this.addresses, this.branches);
    read(effects);
    return effects;
  }

  of(text: readonly (string | Node)[], scope: Scope, read: (effects: Effects) => void = () => {}): Piece {
    const { touches, inner, operations, latency, floatBytes, hasCall, mayTrap } = this.effects(read);
    for (const variable of inner) this.innerLocals.push({ variable, loops: scope.loops });
    const accesses = new Map(touches.map((touch) => [touch, this.#accessOf(touch)]));
    const substitutionAt = (node: Node) => this.addresses.inductions.substitutionAt(node, scope);
    return {
      code: fragmentOf(text, { scope, accesses, inner, substitutionAt }),
      accesses: [...accesses.values()],
      work: { operations, latency, floatBytes, hasCall, mayTrap },
    };
  }

  /** `object.member`, which the source doesn't spell out. */
  memberOf(object: Node, member: Declaration, mode: Access["mode"], scope: Scope): Piece {
    const whole = this.addresses.cases.only(() => this.addresses.place(object, scope));
    const steps = [...whole.steps, { kind: "member", member } as const];
    return this.element(
      [...asPostfix(object), `.${member.name}`],
      { ...whole, steps, type: member.type! },
      mode,
      scope,
    );
  }

  /**
   * An access whose text is partly ours.
   * @param counter One that our part names.
   */
  element(
    text: readonly (string | Node)[],
    target: Place | Declaration,
    mode: Access["mode"],
    scope: Scope,
    counter?: Counter,
  ): Piece {
    const { code } = this.of(text, scope);
    const access = this.#accessOf({ target, mode, scope });
    const span = { start: 0, end: code.text.length };
    const references = [
      { target: access, ...span, isReplaceable: true, hasAddress: true },
      ...(counter ? [{ target: counter, ...span, isReplaceable: false }] : []),
      ...code.references,
    ];
    return { code: { ...code, references }, accesses: [access], work: NO_WORK };
  }

  /** `target = value;`, whose last access is the write. */
  assigning(target: Piece, { code, accesses, work }: Piece): Piece {
    const head = `${target.code.text} = `;
    const references = [
      ...target.code.references,
      ...code.references.map((each) => ({
        ...each,
        start: each.start + head.length,
        end: each.end + head.length,
      })),
    ];
    return {
      code: { text: `${head}${code.text};`, references },
      accesses: [...accesses, ...target.accesses],
      work,
    };
  }

  /** Whether a variable is new in each iteration of a loop. */
  isPrivate(variable: Declaration, loop: Node): boolean {
    return (
      variable.nodes.some((node) => contains(partsOf(loop).body, node)) ||
      this.host.useOf(variable, loop)?.isPrivate === true
    );
  }

  #accessOf({ target, cases = [], mode, scope, delay = 0 }: Omit<Touch, "node" | "isWhole">): Access {
    const common = {
      kind: "access",
      mode,
      domain: domainOf(scope),
      nonzero: scope.nonzero,
      delay,
      isCertain: scope.control !== "data",
    } as const;
    if (!("root" in target)) {
      const array = this.#scalarOf(target, scope);
      return { ...common, array, subscripts: array.home.map(({ name }) => Polynomial.variable(name)) };
    }
    const array = entryOf(this.#arrays, this.inputs.keys.ofArray(target), (): MemoryArray => {
      const last = target.steps.at(-1)!;
      const declared =
        target.steps.findLast((step) => step.kind === "member")?.member ??
        this.host.unit.lookup(target.root.name, this.addresses.nest);
      return {
        kind: "memory",
        name: labelOf(target),
        type: elementType(target.type, declared, this.addresses),
        isContiguous: last.kind === "index",
      };
    });
    const access = { ...common, array, subscripts: [] };
    const uses =
      cases.length > 1
        ? usesByCases(access, cases, scope, this.inputs, this.polyhedra)
        : [{ access, place: target, scope }];
    this.uses.push(...uses);
    return uses[0]!.access;
  }

  /** A variable that several loops use as scratch is a different scalar in each. */
  #scalarOf(variable: Declaration, { loops }: Scope): Scalar {
    const around = loops.slice(0, loops.findLastIndex(({ node }) => this.isPrivate(variable, node)) + 1);
    const home = around.map(({ counter }) => counter);
    const { keys } = this.inputs;
    return entryOf(
      this.#scalars,
      `${keys.of(variable)} in ${home.map((each) => keys.of(each))}`,
      (): Scalar => {
        if (around.length > 0) this.locals.push({ variable, loops: around });
        const type = elementType(variable.type!, variable, this.addresses);
        return { kind: "scalar", name: variable.name, type, home };
      },
    );
  }
}
