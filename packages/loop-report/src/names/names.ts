import { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import {
  isInside,
  type Notation,
  printInteger,
  type Rewrite,
  type Spelling,
  typeRange,
  type Variable,
} from "@x/domain";
import type { Loop, Value } from "@x/ir";
import { Elimination, isFormula } from "./elimination";
import { END_OF_VECTOR, type Equation, heldOnEntry, inductionsWithin, vectorSizes } from "./equations";
import { GUESSED, rootOfGlobal } from "./globals";
import {
  type Element,
  elementOf,
  findPath,
  isClosure,
  type Path,
  printPath,
  type Root,
  rootOfLocal,
} from "./path";
import { variableStrides } from "./strides";

/**
 * `entry`: names that mean the right thing just before the loop, as a check needs.
 * `body`: the best name for a reader, with the loop's own variables too.
 */
export type Viewpoint = "entry" | "body";

/** Addresses are taken to fit in this many bits of a signed integer. */
const ADDRESS_BITS = 58;

/** The variables of a region's polynomials, in the source's names. */
export class Names {
  readonly notation: Notation;
  readonly viewpoint: Viewpoint;
  readonly #roots = new Map<string, Root | undefined>();
  #elimination: Elimination | undefined;

  constructor(
    readonly region: IrRegion,
    readonly loop: Loop,
    /** Given for the `entry` viewpoint. */
    readonly inBody?: Names,
  ) {
    this.viewpoint = inBody === undefined ? "body" : "entry";
    const { pointerBits, triple } = region.facts.prepared.body.function.module.target;
    const long = { name: pointerBits === 64 && !/windows/.test(triple) ? "long" : "long long", bits: 64 };
    this.notation = {
      spell: (variable) =>
        this.#spell(variable, pointerBits === 64 ? `(${long.name})` : "(long long)(unsigned long)"),
      wideTypes: pointerBits === 64 ? [long, { name: "__int128", bits: 128 }] : [long],
    };
  }

  /** The same value, with whatever has no name expressed through variables that have one. */
  readonly rewrite: Rewrite = (value) =>
    this.#isNamed(value) ? value : (this.#elimination ?? this.#eliminate()).forwards(value);

  /** The source leaves the wrap-around of its own arithmetic unwritten. */
  asWritten(value: Polynomial): Polynomial {
    return this.region.terms.rewriter(({ definition }, rewrite) =>
      definition.kind === "wrap" && definition.width >= 32 ? rewrite(definition.operands[0]) : undefined,
    )(value);
  }

  /** A value for a person to read. */
  print(value: Polynomial): string | undefined {
    return printInteger(this.region.terms, this.rewrite(value), this.notation);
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
    if (root === undefined) return undefined;
    // In the source's variables, each subscript is a multiple of its stride alone.
    const names = this.inBody ?? this;
    const strides = variableStrides(this.region, base, root.type);
    // An array's length is positive, so its conversion to an unsigned type changes nothing.
    const lengths = new Set(strides.flatMap((stride) => stride.variables()));
    const plain = (value: Polynomial): Polynomial =>
      names.rewrite(
        value.substitute((name) =>
          lengths.has(name) ? this.asWritten(Polynomial.variable(name)) : undefined,
        ),
      );
    const path = findPath(root, plain(rest), element, strides.map(plain));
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
    if (!this.#roots.has(variable.name)) {
      this.#roots.set(variable.name, undefined);
      this.#roots.set(
        variable.name,
        this.#findRoot(variable, (index) => this.print(index)),
      );
    }
    return this.#roots.get(variable.name);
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
    if (text !== undefined && (isTyped || !this.#hasDebugInfo))
      return { text, type: path?.type, isObject: false };
    return this.#rootOfValue(value, variable);
  }

  #variesInLoop({ scope }: Variable): boolean {
    return isInside(scope, this.region.domains.symbols.scopeOf(this.loop));
  }

  get #hasDebugInfo(): boolean {
    return this.region.facts.prepared.body.function.subprogram() !== undefined;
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
        isStale: held === undefined && !local.inMemory && !this.#variesInLoop(variable),
      };
    return this.#hasDebugInfo ? undefined : { text: `%${value.name}`, type: undefined, isObject: false };
  }

  #spell(variable: Variable, addressCast: string): Spelling | undefined {
    const root = this.rootOf(variable);
    if (root === undefined) return undefined;
    const { type, text, isObject } = root;
    if (isClosure(root)) return undefined;
    const origin = this.region.domains.symbols.originOf(variable);
    const irType = origin !== undefined && "value" in origin ? origin.value.type.kind : undefined;
    if (isObject || type?.kind === "pointer" || irType === "pointer") {
      const takesAddress = isObject ? type?.kind !== "array" : type?.kind === "pointer" && type.reference;
      const cast = this.viewpoint === "entry" ? addressCast : "";
      return {
        text: `${cast}${takesAddress ? "&" : ""}${text}`,
        range: typeRange(ADDRESS_BITS, "signed"),
        place: "first",
      };
    }
    if (irType === "float" || (type !== undefined && type.kind !== "integer")) return undefined;
    const { range } = variable;
    if (root.isSize) return { text, range, cast: `(${this.notation.wideTypes[0]!.name})` };
    const place =
      variable.scope !== undefined || this.#elimination?.introduced(variable.name)
        ? ("early" as const)
        : undefined;
    if (
      type === undefined ||
      (type.signed === range.min! < 0n && type.name !== GUESSED) ||
      this.viewpoint === "body" ||
      type.boolean
    )
      return { text, range, place };
    const name = { 1: "char", 2: "short", 4: "int", 8: this.notation.wideTypes[0]!.name }[type.bytes ?? 0];
    const cast = `(${range.min! < 0n ? (name === "char" ? "signed " : "") : "unsigned "}${name})`;
    return name === undefined ? undefined : { text, cast, range };
  }

  #isNamed(value: Polynomial): boolean {
    const isNamed = (variable: Variable): boolean => {
      const root = this.rootOf(variable);
      return root !== undefined && !root.isStale && !END_OF_VECTOR.test(root.text);
    };
    return this.region.terms
      .support([value], (variable) => !isNamed(variable))
      .every((variable) => isNamed(variable) || isFormula(variable));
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
    vectorSizes(region, loop, (variable) => this.rootOf(variable)).forEach(add);
    for (const equation of isInBody ? inductionsWithin(region, loop) : [])
      add({ ...equation, value: this.asWritten(equation.value) });
    return elimination;
  }
}
