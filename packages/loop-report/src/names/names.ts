import { Polynomial } from "@x/base";
import { closedForm, type IrRegion } from "@x/dependence/ir";
import {
  type Interval,
  isInside,
  type Notation,
  printInteger,
  type Rewrite,
  type Spelling,
  typeRange,
  type Variable,
} from "@x/domain";
import { type Local, type Loop, phisOf, type Value } from "@x/ir";
import { findPath, type Path, printPath, type Root, readable } from "./path";
import { variableStrides } from "./strides";

/**
 * `entry`: names that mean the right thing just before the loop, as a check needs.
 * `body`: the best name for a reader, with the loop's own variables too.
 */
export type Viewpoint = "entry" | "body";

/** A source variable that is known to equal a polynomial. */
interface Equation {
  readonly root: Root;
  readonly value: Polynomial;
  readonly range: Interval;
}

/** Addresses are taken to fit in this many bits of a signed integer. */
const ADDRESS_BITS = 58;
const END_OF_VECTOR = /(\.|->)(_M_impl\._M_finish|__end_)$/;

/** The variables of a region's polynomials, in the source's names. */
export class Names {
  readonly notation: Notation;
  readonly viewpoint: Viewpoint;
  /** What the symbols for source variables stand for. */
  readonly #meanings = new Map<string, Polynomial>();
  readonly #roots = new Map<string, Root | undefined>();
  readonly #solved = new Map<string, { multiple: Polynomial; divisor: Polynomial }>();
  #rewrite: Rewrite | undefined;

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
  readonly rewrite: Rewrite = (value) => {
    if (this.#isNamed(value)) return value;
    this.#rewrite ??= this.#eliminate();
    return this.#rewrite(value);
  };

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
    bytes: bigint | undefined,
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
    const path = findPath(root, plain(rest), bytes, strides.map(plain));
    return {
      ...path,
      steps: path.steps.map((step) => (typeof step === "string" ? step : names.#restore(step))),
    };
  }

  /** The inverse of {@link Names.rewrite}. */
  #restore(value: Polynomial): Polynomial {
    return this.region.terms.rewriter(({ name }) => this.#meanings.get(name))(value);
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
    const path = this.path(definition.operands[0]!, definition.operands[1]!, value.type.storeSize, subscript);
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
    if (value.kind === "global") {
      const declared = value.variable();
      const isHidden =
        this.viewpoint === "entry" && declared !== undefined && !prepared.isVisible(declared, this.loop);
      const isUsable =
        declared !== undefined || /^[\p{L}_][\p{L}\p{N}_]*$/u.test(value.name) || this.viewpoint === "body";
      return isHidden || !isUsable
        ? undefined
        : { text: declared?.name || value.name, type: declared?.type, isObject: true };
    }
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
    const place =
      variable.scope !== undefined || this.#meanings.has(variable.name) ? ("early" as const) : undefined;
    if (type === undefined || type.signed === range.min! < 0n || this.viewpoint === "body" || type.boolean)
      return { text, range, place };
    const name = { 1: "char", 2: "short", 4: "int", 8: this.notation.wideTypes[0]!.name }[type.bytes ?? 0];
    return name === undefined
      ? undefined
      : { text: `(${type.signed ? "unsigned" : "signed"} ${name})${text}`, range };
  }

  #isNamed(value: Polynomial): boolean {
    const isNamed = (variable: Variable): boolean => {
      const root = this.rootOf(variable);
      return root !== undefined && !root.isStale && !END_OF_VECTOR.test(root.text);
    };
    return this.region.terms
      .support([value], (variable) => !isNamed(variable))
      .every(
        (variable) =>
          isNamed(variable) || ("operands" in variable.definition && variable.definition.kind !== "apply"),
      );
  }

  /** Solves each equation `variable = polynomial` for one thing in it that has no name, as Gaussian elimination does. */
  #eliminate(): Rewrite {
    const { terms } = this.region;
    const expand = (value: Polynomial): Polynomial => {
      let result = value;
      for (const [name, { multiple, divisor }] of this.#solved) {
        const divideExactly = (form: Polynomial): Polynomial => {
          const line = form.linearIn(name);
          const slope = line?.slope.isZero === false ? line.slope.dividedBy(divisor) : undefined;
          return slope?.remainder.isZero ? line!.rest.plus(slope.quotient.times(multiple)) : form;
        };
        const sign = divisor.constantTerm < 0n ? -1n : 1n;
        const solve = (variable: Variable): Polynomial | undefined => {
          if (variable.name === name)
            return divisor.degree === 0
              ? terms.quotient(multiple.times(sign), divisor.times(sign))
              : undefined;
          // An element is named as a whole.
          return variable.definition.kind === "apply" ? Polynomial.variable(variable.name) : undefined;
        };
        result = terms.rewriter(solve, divideExactly)(result);
      }
      return result;
    };
    this.#rewrite = expand;
    for (const { root, value, range } of this.#equations()) {
      const known = expand(value);
      const unknowns = known.variables().flatMap((name) => {
        const line = known.linearIn(name);
        const divisor = line !== undefined && this.#isNamed(line.slope) ? line.slope : undefined;
        return divisor === undefined || this.#isNamed(Polynomial.variable(name))
          ? []
          : [{ name, divisor, rest: line!.rest }];
      });
      const rank = ({ name, divisor }: (typeof unknowns)[number]): number =>
        (this.region.domains.symbols.isPointer(terms.get(name)) ? 100 : 0) +
        (terms.get(name).scope?.depth ?? 0) +
        (divisor.degree > 0 ? -50 : divisor.content === 1n ? 0.5 : 0);
      const chosen = unknowns.sort((a, b) => rank(b) - rank(a))[0];
      if (chosen === undefined) continue;
      const symbol = terms.symbol(root.text, range);
      this.#roots.set(`${symbol}`, root);
      this.#meanings.set(`${symbol}`, value);
      // An element that had no name may have one now that its subscript has.
      for (const [name, known] of this.#roots) if (known === undefined) this.#roots.delete(name);
      this.#solved.set(chosen.name, { multiple: symbol.minus(chosen.rest), divisor: chosen.divisor });
    }
    return expand;
  }

  *#equations(): Generator<Equation> {
    const { domains, facts, accesses, terms } = this.region;
    const { prepared } = facts;
    const of = (local: Local, value: Polynomial): Equation[] => {
      const { type } = local;
      const range =
        type?.kind === "integer"
          ? typeRange(8 * (type.bytes ?? 8), type.signed ? "signed" : "unsigned")
          : typeRange(64, "signed");
      return local.artificial || local.inlined || local.inMemory || (local.whole && !type)
        ? []
        : [{ root: rootOfLocal(local), value, range }];
    };
    const isPointer = ({ root }: Equation): number => Number(root.type?.kind === "pointer");
    const around: Loop[] = [];
    for (let loop: Loop | undefined = this.loop; loop !== undefined; loop = loop.parent) around.unshift(loop);

    const held = [...new Set(around.flatMap((loop) => prepared.scalarsOf(loop).map(({ local }) => local)))];
    const changing = new Set(
      this.viewpoint === "body"
        ? prepared
            .scalarsOf(this.loop)
            .filter(({ phi }) => phi)
            .map(({ local }) => local)
        : [],
    );
    const before = this.loop.preheader;
    const atEntry = held.flatMap((local) => {
      const value =
        changing.has(local) || before === undefined ? undefined : prepared.valueOnEntry(local, this.loop);
      if (
        value === undefined ||
        (value.kind !== "argument" && value.kind !== "instruction") ||
        (local.variable && !prepared.isVisible(local.variable, this.loop))
      )
        return [];
      if (value.type.kind === "pointer") return of(local, domains.values.anyValue(value, before!));
      const isUnsigned = local.type?.kind === "integer" && !local.type.signed;
      return value.type.kind === "int"
        ? of(local, domains.values.integer(value, isUnsigned ? "unsigned" : "signed", before!))
        : [];
    });
    yield* atEntry.sort(
      (a, b) => isPointer(a) - isPointer(b) || a.value.monomials.length - b.value.monomials.length,
    );

    const loaded = terms.support([
      domains.continues(this.loop),
      ...accesses.flatMap(({ base, domain }) => [base, domain.condition]),
    ]);
    for (const end of loaded) {
      const { text, type } = this.rootOf(end) ?? { text: "", type: undefined };
      const start =
        END_OF_VECTOR.test(text) &&
        loaded.find((other) => this.rootOf(other)?.text === text.replace(END_OF_VECTOR, "$1data()"));
      const width = type?.kind === "pointer" ? type.pointee.bytes : undefined;
      if (!start || !width) continue;
      const size = terms.symbol("size", { min: 0n, max: (1n << BigInt(ADDRESS_BITS)) / BigInt(width) });
      this.#roots.set(`${size}`, {
        text: `${this.viewpoint === "entry" ? "(long)" : ""}${text.replace(END_OF_VECTOR, "$1size()")}`,
        type: undefined,
        isObject: false,
      });
      const bytes = Polynomial.variable(end.name).minus(Polynomial.variable(start.name));
      this.#meanings.set(`${size}`, terms.floor(bytes, BigInt(width)));
      this.#solved.set(end.name, {
        multiple: Polynomial.variable(start.name).plus(size.times(BigInt(width))),
        divisor: Polynomial.of(1n),
      });
    }

    if (this.viewpoint === "entry") return;
    for (const loop of prepared.loops.loops.filter((inner) => this.loop.containsLoop(inner))) {
      const inductions = phisOf(loop.header).flatMap((phi) => {
        const [local, form] = [prepared.localOf(phi), closedForm(domains, loop, phi)];
        return local === undefined || form === undefined ? [] : of(local, this.asWritten(form));
      });
      yield* inductions.sort((a, b) => isPointer(a) - isPointer(b));
    }
  }
}

function rootOfLocal({ name, type, inMemory }: Local): Root {
  return { text: /^\d/.test(name) ? `%${name}` : readable(name), type, isObject: inMemory };
}
