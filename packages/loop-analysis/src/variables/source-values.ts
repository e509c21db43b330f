import { type ExpressionSyntax, Polynomial } from "@x/base";
import { type IrRegion, isUsers } from "@x/dependence/ir";
import {
  type Formula,
  type Interval,
  isComputable,
  isInside,
  type Operands,
  type Rewrite,
  typeRange,
  type Variable,
} from "@x/domain";
import type { Instruction, Language, Local, Loop, Value } from "@x/ir";
import { type Element, elementOf, findPath } from "./access-path";
import { Elimination, isFormula } from "./elimination";
import { type Equation, heldOnEntry, inductionsWithin, startOfVector, vectorSizes } from "./equations";
import { holderOfGlobal } from "./globals";
import { type AccessPath, type Holder, holderOfLocal, identityOf, isClosure, isSubscript } from "./holder";
import { guidesFor, variableStrides } from "./strides";

/** `entry`: just before the loop, where a check runs. `body`: inside it, with the loop's own variables too. */
export type Viewpoint = "entry" | "body";

/** Addresses are taken to fit in this many bits of a signed integer. */
const ADDRESS_BITS = 58;

/** Which of the source's variables, members and elements hold the values in a region's polynomials. */
export class SourceValues implements Operands {
  readonly viewpoint: Viewpoint;
  readonly hasDebugInfo: boolean;
  readonly language: Language;
  readonly widths: readonly number[];
  readonly syntax: ExpressionSyntax;
  readonly #holders = new Map<string, Holder | undefined>();
  readonly #held = new Set<Variable>();
  #elimination: Elimination | undefined;
  #pointers: readonly Equation[] | undefined;

  constructor(
    readonly region: IrRegion,
    readonly loop: Loop,
    /** Given for the `entry` viewpoint. */
    readonly inBody?: SourceValues,
  ) {
    const fn = region.facts.prepared.body.function;
    this.viewpoint = inBody === undefined ? "body" : "entry";
    this.hasDebugInfo = fn.subprogram() !== undefined;
    this.language = fn.module.language;
    this.widths = this.language.checks.wideTypes(fn.module.target).map(({ bits }) => bits);
    this.syntax = this.language.checks.syntax;
  }

  /** The same value, with whatever has no holder expressed through variables that have one. */
  readonly rewrite: Rewrite = (value) =>
    this.#isHeld(value) ? value : (this.#elimination ?? this.#eliminate()).forwards(value);

  /** The source leaves the wrap-around of its own arithmetic unwritten. */
  asWritten(value: Polynomial): Polynomial {
    if (value.degree === 0) return value;
    return this.region.terms.rewriter(({ definition }, rewrite) =>
      definition.kind === "wrap" && definition.width >= 32 ? rewrite(definition.operands[0]) : undefined,
    )(value);
  }

  /** The values of a variable as an integer operand. Undefined if it has no holder that can be one. */
  rangeOf(variable: Variable): Interval | undefined {
    const holder = this.holderOf(variable);
    if (holder === undefined || isClosure(holder)) return undefined;
    const { type, isObject } = holder;
    const origin = this.region.domains.symbols.originOf(variable);
    const irType = origin !== undefined && "value" in origin ? origin.value.type.kind : undefined;
    if (isObject || type?.kind === "pointer" || irType === "pointer")
      return this.language.checks.hasAddresses ? typeRange(ADDRESS_BITS, "signed") : undefined;
    return irType === "float" || (type !== undefined && type.kind !== "integer") ? undefined : variable.range;
  }

  /** Whether C can compute a subject that has been rewritten. */
  isComputable(subject: Formula | Polynomial): boolean {
    return isComputable(this.region.terms, subject, this);
  }

  /** Whether the source's variables give the value. */
  readonly gives = (value: Polynomial): boolean => {
    if (value.degree === 0) return true;
    const rewritten = this.rewrite(value);
    return !this.isAmbiguous(rewritten) && this.isComputable(rewritten);
  };

  /** Whether, in a value that has been rewritten, one holder stands for two values, as its first and its current. */
  isAmbiguous(value: Polynomial): boolean {
    if (this.viewpoint === "entry" || this.region.terms.sizeOf(value) < 2 || !this.hasDebugInfo) return false;
    const holders = this.holdersIn(value).map(identityOf);
    return new Set(holders).size < holders.length;
  }

  /** The operands of a value that has been rewritten. */
  holdersIn(value: Polynomial): Holder[] {
    return this.region.terms
      .support([value], (variable) => this.holderOf(variable) === undefined)
      .flatMap((variable) => this.holderOf(variable) ?? []);
  }

  /** Whether {@link SourceValues.rewrite} made the variable, as a symbol for one of the source's. */
  isIntroduced({ name }: Variable): boolean {
    return this.#elimination?.introduced(name) === true;
  }

  /**
   * The way to `base + offset`.
   * @param admits Which subscripts the base's own holder may have, such as the `k` of `rows[k]`.
   * @param load Reads those bytes.
   */
  path(
    base: Polynomial,
    offset: Polynomial,
    element: Element,
    admits?: (index: Polynomial) => boolean,
    load?: Instruction,
  ): AccessPath | undefined {
    const { terms } = this.region;
    const own = base.degree === 0 ? undefined : terms.get(base.variables()[0]!);
    let root = own && (admits === undefined ? this.holderOf(own) : this.#findHolder(own, admits));
    if (this.language.rules.hasDescriptors) {
      let path: AccessPath | undefined;
      for (const guide of root ? guidesFor(this.region, base, offset, load) : []) {
        path = findPath(root!, offset, element, [], guide);
        if (path.cast === undefined) break;
      }
      return path;
    }
    let rest = offset;
    if (own !== undefined && (root === undefined || (root.isStale && admits === undefined))) {
      const address = this.rewrite(base.plus(offset));
      const pointer = address
        .variables()
        .find((name) => this.holderOf(terms.get(name))?.type?.kind === "pointer");
      root = pointer === undefined ? root : this.holderOf(terms.get(pointer));
      rest = pointer === undefined ? offset : this.#restore(address.minus(Polynomial.variable(pointer)));
    }
    const path = root && this.pathFrom(root, rest, element, variableStrides(this.region, base, root.type));
    return path?.cast === undefined ? path : (this.#retyped(base, offset, element) ?? path);
  }

  /** The way from a local that holds the same pointer with another type, as after `struct s *p = argument`. */
  #retyped(base: Polynomial, offset: Polynomial, element: Element): AccessPath | undefined {
    this.#pointers ??= heldOnEntry(this.region, this.loop, true).filter(
      ({ holder }) => holder.type?.kind === "pointer",
    );
    for (const { holder, value } of this.#pointers) {
      const shift = value.minus(base).constant;
      const isUsable = shift !== undefined && holder.kind === "local" && !this.#mayBeShadowed(holder.local);
      const path = isUsable ? this.pathFrom(holder, offset.minus(shift), element) : undefined;
      if (path !== undefined && path.cast === undefined) return path;
    }
    return undefined;
  }

  /** The way to an offset from a root. `strides` are those of its dimensions whose length is a variable. */
  pathFrom(
    root: Holder,
    offset: Polynomial,
    element: Element,
    strides: readonly Polynomial[] = [],
  ): AccessPath {
    // Without a type there is one subscript, whatever the variables.
    const isFlat = root.type === undefined && offset.content % (element.bytes || 1n) === 0n;
    if (strides.length === 0 && (isFlat || offset.degree === 0))
      return findPath(root, offset, element, strides);
    // In the source's variables, each subscript is a multiple of its stride alone.
    const values = this.inBody ?? this;
    // An array's length is positive, so its conversion to an unsigned type changes nothing.
    const lengths = new Set(strides.flatMap((stride) => stride.variables()));
    const plain = (value: Polynomial): Polynomial =>
      values.rewrite(
        value.substitute((name) =>
          lengths.has(name) ? this.asWritten(Polynomial.variable(name)) : undefined,
        ),
      );
    const path = findPath(root, plain(offset), element, strides.map(plain));
    return {
      ...path,
      steps: path.steps.map((step) => (isSubscript(step) ? values.#restore(step) : step)),
    };
  }

  /** The inverse of {@link SourceValues.rewrite}. */
  #restore(value: Polynomial): Polynomial {
    return this.#elimination?.backwards(value) ?? value;
  }

  /** The source's variable or element that a variable stands for. */
  holderOf(variable: Variable): Holder | undefined {
    const { name, definition } = variable;
    if (definition.kind !== "symbol" && definition.kind !== "apply") return undefined;
    let holder = this.#holders.get(name);
    if (holder === undefined && !this.#holders.has(name)) {
      this.#holders.set(name, undefined);
      holder = this.#findHolder(variable, this.gives);
      this.#holders.set(name, holder);
    }
    return holder;
  }

  /** An argument's parameter, whatever has been assigned to that since. */
  parameter(value: Value): Holder | undefined {
    const local = value.kind === "argument" ? this.region.facts.prepared.localOf(value) : undefined;
    return local && holderOfLocal(local);
  }

  #findHolder(variable: Variable, admits: (index: Polynomial) => boolean): Holder | undefined {
    const origin = this.region.domains.symbols.originOf(variable);
    if (origin === undefined || origin.kind === "branch") return this.#holders.get(variable.name);
    const { definition } = variable;
    const { value } = origin;
    if (this.viewpoint === "entry" && this.#variesInLoop(variable)) return undefined;
    if (origin.kind !== "content" || definition.kind !== "apply") return this.#holderOfValue(value, variable);
    const [base, offset] = definition.operands as [Polynomial, Polynomial];
    const path = this.path(
      base,
      offset,
      elementOf(value.type),
      admits,
      value.kind === "instruction" && value.op === "load" ? value : undefined,
    );
    const isTyped = path?.type?.bytes === Number(value.type.storeSize) && path.type.kind !== "struct";
    if (!path?.steps.filter(isSubscript).every(admits) || (!isTyped && this.hasDebugInfo))
      return this.#holderOfValue(value, variable);
    return { kind: "element", path, address: base.plus(offset), type: path.type, isObject: false };
  }

  #variesInLoop({ scope }: Variable): boolean {
    return isInside(scope, this.region.domains.symbols.scopeOf(this.loop));
  }

  /**
   * Debug information has no trace of an inner enumerator or `extern` that takes a local's name. None can have done so
   * if the loop itself uses the local, or if no block lies between them.
   */
  #mayBeShadowed(local: Local): boolean {
    const { loop, region } = this;
    const [scope, around] = [local.variable?.scope, loop.position?.scope];
    if (this.viewpoint === "body" || local.inMemory || scope === undefined || around === undefined)
      return false;
    const isOwnScope = around.line === loop.position!.line && around.column === loop.position!.column;
    return (
      scope !== (isOwnScope ? (around.parent ?? around) : around) &&
      !region.facts.prepared.scalarsOf(loop).some((use) => use.local.variable === local.variable)
    );
  }

  #holderOfValue(value: Value, variable: Variable): Holder | undefined {
    const { prepared } = this.region.facts;
    if (value.kind === "global")
      return holderOfGlobal(value, prepared, this.viewpoint === "entry" ? this.loop : undefined);
    if (value.kind !== "argument" && value.kind !== "instruction") return undefined;
    // An application that was moved to another iteration is no longer the instruction that it came from.
    if (variable.definition.kind === "apply" && !this.region.domains.symbols.isFirstApplication(variable))
      return undefined;
    const held = prepared.localHolding(value, this.loop);
    const loose = this.viewpoint === "body" ? prepared.localOf(value) : undefined;
    const local = held ?? (loose !== undefined && isUsers(loose) ? loose : undefined);
    if (local !== undefined)
      return {
        ...holderOfLocal(local),
        isStale:
          held === undefined ? !local.inMemory && !this.#variesInLoop(variable) : this.#mayBeShadowed(held),
      };
    return this.hasDebugInfo ? undefined : { kind: "value", value, type: undefined, isObject: false };
  }

  #isHeld(value: Polynomial): boolean {
    for (const name of value.variables()) if (!this.#hasHolder(this.region.terms.get(name))) return false;
    return true;
  }

  /** Whether a variable has a good holder, or is a formula of some that have. */
  #hasHolder(variable: Variable): boolean {
    if (this.#held.has(variable)) return true;
    const holder = this.holderOf(variable);
    if (holder === undefined || holder.isStale || startOfVector(holder) !== undefined) {
      if (!isFormula(variable)) return false;
      for (const input of variable.inputs) if (!this.#hasHolder(input)) return false;
    }
    this.#held.add(variable);
    return true;
  }

  #eliminate(): Elimination {
    const { region, loop } = this;
    const elimination = new Elimination(region.domains.symbols, (value) => this.#isHeld(value));
    this.#elimination = elimination;
    const add = (equation: Equation): void => {
      const symbol = elimination.add(equation);
      if (symbol === undefined) return;
      // An element that had no holder may have one now that its subscript has.
      for (const [name, holder] of this.#holders) if (holder === undefined) this.#holders.delete(name);
      this.#holders.set(symbol, equation.holder);
    };
    const isInBody = this.viewpoint === "body";
    heldOnEntry(region, loop, isInBody).forEach(add);
    if (this.hasDebugInfo) vectorSizes(region, loop, (variable) => this.holderOf(variable)).forEach(add);
    for (const equation of isInBody ? inductionsWithin(region, loop) : [])
      add({ ...equation, value: this.asWritten(equation.value) });
    return elimination;
  }
}
