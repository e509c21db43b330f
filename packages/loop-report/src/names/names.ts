import { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import {
  isInside,
  type Notation,
  printExactInteger,
  printInteger,
  type Rewrite,
  type Spelling,
  type Variable,
} from "@x/domain";
import type { Local, Loop, Value } from "@x/ir";
import { END_OF_VECTOR } from "./containers";
import { Elimination, isFormula } from "./elimination";
import { type Equation, heldOnEntry, inductionsWithin, vectorSizes } from "./equations";
import { rootOfGlobal } from "./globals";
import { classOf, type RecordType } from "./members";
import { type Element, elementOf, findPath, type Path, printPath, type Root, rootOfLocal } from "./path";
import { Speller, type Viewpoint } from "./speller";
import { variableStrides } from "./strides";

/** Whether a path's text still has a member that the function cannot name. A container's own are written otherwise. */
function hides({ hidden }: Path, text: string): boolean {
  return hidden.some((name) => text.includes(`.${name}`) || text.includes(`->${name}`));
}

/** The variables of a region's polynomials, in the source's names. */
export class Names {
  /** From the `entry` viewpoint, what it spells compiles. */
  readonly notation: Notation;
  readonly viewpoint: Viewpoint;
  readonly hasDebugInfo: boolean;
  readonly #roots = new Map<string, Root | undefined>();
  readonly #named = new Set<Variable>();
  readonly #speller: Speller;
  readonly #forReaders: Notation;
  readonly #self: RecordType | undefined;
  #elimination: Elimination | undefined;

  constructor(
    readonly region: IrRegion,
    readonly loop: Loop,
    /** Given for the `entry` viewpoint. */
    readonly inBody?: Names,
  ) {
    this.viewpoint = inBody === undefined ? "body" : "entry";
    const { prepared } = region.facts;
    this.hasDebugInfo = prepared.body.function.subprogram() !== undefined;
    this.#speller = new Speller(region, this.viewpoint);
    const notation = (rootOf: (variable: Variable) => Root | undefined): Notation => {
      let spellings: Map<Variable, Spelling> | undefined;
      const spell = (variable: Variable): Spelling | undefined => {
        let spelling = spellings?.get(variable);
        const root = spelling === undefined ? rootOf(variable) : undefined;
        if (root === undefined) return spelling;
        spelling = this.#speller.spell(variable, root, this.#elimination?.introduced(variable.name) === true);
        spellings ??= new Map();
        if (spelling !== undefined) spellings.set(variable, spelling);
        return spelling;
      };
      return { wideTypes: this.#speller.wideTypes, spell };
    };
    this.#forReaders = notation((variable) => this.rootOf(variable));
    this.notation =
      inBody === undefined ? this.#forReaders : notation((variable) => this.#rootInCode(variable));
    this.#self = inBody === undefined ? classOf(prepared) : inBody.#self;
  }

  /** The same value, with whatever has no name expressed through variables that have one. */
  readonly rewrite: Rewrite = (value) =>
    this.#isNamed(value) ? value : (this.#elimination ?? this.#eliminate()).forwards(value);

  /** The source leaves the wrap-around of its own arithmetic unwritten. */
  asWritten(value: Polynomial): Polynomial {
    if (value.degree === 0) return value;
    return this.region.terms.rewriter(({ definition }, rewrite) =>
      definition.kind === "wrap" && definition.width >= 32 ? rewrite(definition.operands[0]) : undefined,
    )(value);
  }

  /** A value for a person to read. Undefined also where one name would stand for two values, as its first and its current. */
  print(value: Polynomial): string | undefined {
    if (value.degree === 0) return `${value.constantTerm}`;
    const named = this.rewrite(value);
    return this.#isAmbiguous(named) ? undefined : printInteger(this.region.terms, named, this.#forReaders);
  }

  #isAmbiguous(named: Polynomial): boolean {
    if (this.viewpoint === "entry" || this.region.terms.sizeOf(named) < 2 || !this.hasDebugInfo) return false;
    const texts = this.region.terms
      .support([named], (variable) => this.rootOf(variable) === undefined)
      .flatMap((variable) => this.rootOf(variable)?.text ?? []);
    return new Set(texts).size < texts.length;
  }

  /** The way to `base + offset`. `subscript` writes those within the base's own name, such as the `k` of `rows[k]`. */
  path(
    base: Polynomial,
    offset: Polynomial,
    element: Element,
    subscript?: (index: Polynomial) => string | undefined,
  ): Path | undefined {
    const { terms } = this.region;
    const own = base.degree === 0 ? undefined : terms.get(base.variables()[0]!);
    let root = own && (subscript === undefined ? this.rootOf(own) : this.#findRoot(own, subscript));
    let rest = offset;
    if (own !== undefined && (root === undefined || (root.isStale && subscript === undefined))) {
      const address = this.rewrite(base.plus(offset));
      const pointer = address
        .variables()
        .find((name) => this.rootOf(terms.get(name))?.type?.kind === "pointer");
      root = pointer === undefined ? root : this.rootOf(terms.get(pointer));
      rest = pointer === undefined ? offset : this.#restore(address.minus(Polynomial.variable(pointer)));
    }
    return root && this.pathFrom(root, rest, element, variableStrides(this.region, base, root.type));
  }

  /** The way to an offset from a root. `strides` are those of its dimensions whose length is a variable. */
  pathFrom(root: Root, offset: Polynomial, element: Element, strides: readonly Polynomial[] = []): Path {
    // Without a type there is one subscript, whatever the variables.
    const isFlat = root.type === undefined && offset.content % (element.bytes || 1n) === 0n;
    if (strides.length === 0 && (isFlat || offset.degree === 0))
      return findPath(root, offset, element, strides, this.#self);
    // In the source's variables, each subscript is a multiple of its stride alone.
    const names = this.inBody ?? this;
    // An array's length is positive, so its conversion to an unsigned type changes nothing.
    const lengths = new Set(strides.flatMap((stride) => stride.variables()));
    const plain = (value: Polynomial): Polynomial =>
      names.rewrite(
        value.substitute((name) =>
          lengths.has(name) ? this.asWritten(Polynomial.variable(name)) : undefined,
        ),
      );
    const path = findPath(root, plain(offset), element, strides.map(plain), this.#self);
    return {
      ...path,
      steps: path.steps.map((step) => (typeof step === "string" ? step : names.#restore(step))),
    };
  }

  /** The inverse of {@link Names.rewrite}. */
  #restore(value: Polynomial): Polynomial {
    return this.#elimination?.backwards(value) ?? value;
  }

  /** The source's variable or element that a variable stands for. */
  rootOf(variable: Variable): Root | undefined {
    const { name, definition } = variable;
    if (definition.kind !== "symbol" && definition.kind !== "apply") return undefined;
    let root = this.#roots.get(name);
    if (root === undefined && !this.#roots.has(name)) {
      this.#roots.set(name, undefined);
      root = this.#findRoot(variable, this.#printSubscript);
      this.#roots.set(name, root);
    }
    return root;
  }

  readonly #printSubscript = (index: Polynomial): string | undefined => this.print(index);

  /** Whether {@link Names.print} would write a member that the function cannot name. */
  isHidden(value: Polynomial): boolean {
    return this.region.terms
      .support([this.rewrite(value)], (variable) => this.rootOf(variable) === undefined)
      .map((variable) => this.rootOf(variable))
      .some((root) => root !== undefined && (root.inCode ?? this.#pieceInCode(root)) !== undefined);
  }

  /** An argument by its parameter's name, whatever has been assigned to that since. */
  parameter(value: Value): Root | undefined {
    const local = value.kind === "argument" ? this.region.facts.prepared.localOf(value) : undefined;
    return local && rootOfLocal(local);
  }

  #findRoot(variable: Variable, subscript: (index: Polynomial) => string | undefined): Root | undefined {
    const origin = this.region.domains.symbols.originOf(variable);
    if (origin === undefined || origin.kind === "branch") return this.#roots.get(variable.name);
    const { definition } = variable;
    const { value } = origin;
    if (this.viewpoint === "entry" && this.#variesInLoop(variable)) return undefined;
    if (origin.kind !== "content" || definition.kind !== "apply") return this.#rootOfValue(value, variable);
    const path = this.path(
      definition.operands[0]!,
      definition.operands[1]!,
      elementOf(value.type),
      subscript,
    );
    const text = path && printPath(path, subscript);
    const isTyped = path?.type?.bytes === Number(value.type.storeSize) && path.type.kind !== "struct";
    if (text === undefined || (!isTyped && this.hasDebugInfo)) return this.#rootOfValue(value, variable);
    const root = { text, type: path!.type, isObject: false };
    const address = definition.operands[0]!.plus(definition.operands[1]!);
    if (this.viewpoint === "body" || !(hides(path!, text) || this.isHidden(address))) return root;
    const inCode = (): string | undefined => {
      const place = this.#printCode(this.rewrite(address));
      return place && this.#speller.load(root, place);
    };
    return { ...root, inCode };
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

  #rootOfValue(value: Value, variable: Variable): Root | undefined {
    const { prepared } = this.region.facts;
    if (value.kind === "global")
      return rootOfGlobal(value, prepared, this.viewpoint === "entry" ? this.loop : undefined);
    if (value.kind !== "argument" && value.kind !== "instruction") return undefined;
    // An application that was moved to another iteration is no longer the instruction that it came from.
    if (variable.definition.kind === "apply" && !this.region.domains.symbols.isFirstApplication(variable))
      return undefined;
    const held = prepared.localHolding(value, this.loop);
    const loose = this.viewpoint === "body" ? prepared.localOf(value) : undefined;
    const local = held ?? (loose?.artificial === false && !loose.inlined ? loose : undefined);
    if (local !== undefined)
      return {
        ...rootOfLocal(local),
        isStale:
          held === undefined ? !local.inMemory && !this.#variesInLoop(variable) : this.#mayBeShadowed(held),
      };
    return this.hasDebugInfo ? undefined : { text: `%${value.name}`, type: undefined, isObject: false };
  }

  /** A root that compiles. */
  #rootInCode(variable: Variable): Root | undefined {
    const root = this.rootOf(variable);
    const inCode = root?.inCode ?? (root && this.#pieceInCode(root));
    if (inCode === undefined) return root;
    const text = inCode();
    return text === undefined ? undefined : { ...root!, text };
  }

  #pieceInCode(root: Root): Root["inCode"] {
    if (root.piece === undefined) return undefined;
    const { whole, offset } = root.piece;
    const bytes = BigInt(root.type?.bytes ?? 1);
    const path = findPath(whole, Polynomial.of(BigInt(offset)), { bytes }, [], this.#self);
    return hides(path, root.text)
      ? () => this.#speller.load(root, `(char *)&${whole.text} + ${offset}`)
      : undefined;
  }

  #printCode(value: Polynomial): string | undefined {
    return printExactInteger(this.region.terms, value, this.notation);
  }

  #isNamed(value: Polynomial): boolean {
    for (const name of value.variables()) if (!this.#hasName(this.region.terms.get(name))) return false;
    return true;
  }

  /** Whether a variable has a good name, or is a formula of some that have. */
  #hasName(variable: Variable): boolean {
    if (this.#named.has(variable)) return true;
    const root = this.rootOf(variable);
    if (root === undefined || root.isStale || (root.type !== undefined && END_OF_VECTOR.test(root.text))) {
      if (!isFormula(variable)) return false;
      for (const input of variable.inputs) if (!this.#hasName(input)) return false;
    }
    this.#named.add(variable);
    return true;
  }

  #eliminate(): Elimination {
    const { region, loop } = this;
    const elimination = new Elimination(region.domains.symbols, (value) => this.#isNamed(value));
    this.#elimination = elimination;
    const add = (equation: Equation): void => {
      const symbol = elimination.add(equation);
      if (symbol === undefined) return;
      // An element that had no name may have one now that its subscript has.
      for (const [name, root] of this.#roots) if (root === undefined) this.#roots.delete(name);
      this.#roots.set(symbol, equation.root);
    };
    const isInBody = this.viewpoint === "body";
    heldOnEntry(region, loop, isInBody).forEach(add);
    if (this.hasDebugInfo)
      vectorSizes(
        region,
        loop,
        (variable) => this.rootOf(variable),
        (value) => this.#printCode(value),
      ).forEach(add);
    for (const equation of isInBody ? inductionsWithin(region, loop) : [])
      add({ ...equation, value: this.asWritten(equation.value) });
    return elimination;
  }
}
