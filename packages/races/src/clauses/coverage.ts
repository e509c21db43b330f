// Which bytes of a copy in memory a thread is sure to have written, as array privatisation asks of a serial loop.

import { Polynomial } from "@x/base";
import type { Access } from "@x/dependence";
import { atSecond, factsOf, inDeclaredBounds, second, whenWritten } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import {
  all,
  any,
  between,
  conjuncts,
  type Domain,
  type Formula,
  less,
  mapForms,
  not,
  type Terms,
  TRUE,
} from "@x/domain";
import { type Loop, type Type, terminator } from "@x/ir";
import { chainOf } from "../lower/constructs";
import type { Point, Site, Team } from "../model/team";

/** The bytes of a copy. */
export interface Span extends Pick<IrAccess, "base" | "offset"> {
  readonly bytes: Polynomial | undefined;
  /** Of the whole copy. It tells the padding, which needs no value. */
  readonly type?: Type;
}

/** That the byte at an offset in an object is not padding. */
function holdsData(terms: Terms, type: Type, offset: Polynomial): Formula {
  if (type.kind === "array" && type.element.size > 0n)
    return holdsData(terms, type.element, terms.modulo(offset, type.element.size));
  if (type.kind !== "struct") return type.storeSize < type.size ? less(offset, type.storeSize) : TRUE;
  const fields = type.fields.map((field, k) => ({ field, start: type.offsets[k]! }));
  return any(
    ...fields.map(({ field, start }) =>
      all(between(start, offset, start + field.size - 1n), holdsData(terms, field, offset.minus(start))),
    ),
  );
}

export class Coverage {
  /** @param loop Only what is written in the current iteration of this loop counts. */
  constructor(
    readonly model: Team,
    readonly loop: Loop,
    readonly span: Span,
    readonly writes: readonly Site[],
  ) {}

  /** Whether all that a read may touch was written before it. */
  covers(read: Site): boolean {
    const access = read.access!;
    const { base, offset, bytes } = this.span;
    const isInside =
      bytes !== undefined && access.base.equals(base) && access.bytes !== undefined && !access.isUncertain
        ? between(offset, access.offset, offset.plus(bytes).minus(access.bytes))
        : TRUE;
    const defined = all(
      ...factsOf(access),
      isInside,
      access.keepsItsBounds ? inDeclaredBounds(access) : TRUE,
    );
    return (
      (access.bytes?.constant !== undefined &&
        this.#excludes(access.domain, all(defined, this.whenExposed(read)))) ||
      (access.bytes !== undefined && this.#coversEach(read, access, access.bytes, defined)) ||
      this.isFullAt(read, defined)
    );
  }

  /** Products of extents are compared only once their clamps to zero are gone. */
  #excludes(domain: Domain, formula: Formula): boolean {
    const { prover } = this.model.region;
    return prover.excludes(domain, mapForms(formula, prover.simplifier(domain)));
  }

  /** The instances of a read that no one earlier write is known to cover. */
  whenExposed(read: Site): Formula {
    return read.access!.bytes === undefined ? TRUE : not(this.#whenWritten(read, read.access!));
  }

  /** Whether the whole copy was written before a point. */
  isFullAt(point: Point, when: Formula = TRUE): boolean {
    const { span } = this;
    return span.bytes !== undefined && this.#coversEach(point, this.#placeAt(point, span), span.bytes, when);
  }

  /** Whether the bytes of a write, in any iteration, are also written before a point. */
  rewrites({ access }: Site, point: Point, when: Formula): boolean {
    if (access!.bytes === undefined) return false;
    const rename = second(this.model.region);
    const place = this.#placeAt(point, { base: access!.base, offset: rename(access!.offset) });
    const runs = atSecond(this.model.region, access!.domain.condition);
    return this.#coversEach(point, place, rename(access!.bytes), all(when, runs));
  }

  #placeAt({ order, loops, instruction }: Point, { base, offset }: Pick<Span, "base" | "offset">): Access {
    const { model } = this;
    const domain = model.region.domains.domainOf(instruction.block, model.loop);
    return {
      kind: "read",
      base,
      offset,
      bytes: undefined,
      order,
      scope: model.scopeOf(loops.at(-1)!),
      domain,
    };
  }

  /** Several writes may cover a range together, so this asks about any one byte of it. */
  #coversEach(point: Point, range: Access, bytes: Polynomial, given: Formula): boolean {
    const { terms } = this.model.region;
    const { base, type } = this.span;
    const offset = terms.symbol("byte");
    const byte = { ...range, offset, bytes: Polynomial.of(1n) };
    return this.#excludes(
      range.domain,
      all(
        given,
        between(range.offset, offset, range.offset.plus(bytes).minus(1n)),
        type !== undefined && range.base.equals(base) ? holdsData(terms, type, offset) : TRUE,
        not(this.#whenWritten(point, byte)),
      ),
    );
  }

  #whenWritten(point: Point, read: Access): Formula {
    const { terms } = this.model.region;
    const writes = this.writes.flatMap((write) =>
      write.access!.base.equals(read.base) ? (this.#asSeenFrom(point, write) ?? []) : [],
    );
    return whenWritten({ terms, loop: this.model.scopeOf(this.loop) }, writes, read);
  }

  /** A write with the instances that it is sure to have. Undefined if those, or their bytes, are not known. */
  #asSeenFrom(point: Point, write: Site): IrAccess | undefined {
    const { model } = this;
    const { domains, terms } = model.region;
    const access = write.access!;
    const own = write.loops.filter((loop) => !point.loops.includes(loop));
    const isCounted = (loop: Loop) =>
      domains.iterations(loop).ignored.length + domains.iterations(loop).prefixes.length === 0;
    // The writes of a loop count together, and so must go to one object.
    const repeating = own[0] ?? write.loops.at(-1)!;
    if (repeating !== this.loop && terms.variesIn(access.base, model.scopeOf(repeating))) return undefined;
    if (access.isUncertain || access.bytes === undefined || !own.every(isCounted)) return undefined;

    // A `simd` loop or a `taskloop` that is over has run all its iterations for this thread.
    const taken = chainOf(write.construct)
      .filter(
        (each) =>
          each.kind === "iteration" && each.teams!.length === 0 && own.includes(model.loopAround(each)!),
      )
      .flatMap((each) => {
        const guard = model.tree.enterOf(each).block.predecessors[0]!;
        return terminator(guard).operands.map((choice) => domains.values.conditions.of(choice, guard));
      });
    if (taken.length === 0) return access;
    const choices = new Set(terms.support(taken));
    const isGuard = (part: Formula) => terms.support([part]).every((each) => choices.has(each));
    const condition = all(...conjuncts(access.domain.condition).filter((part) => !isGuard(part)));
    return { ...access, domain: { ...access.domain, condition } };
  }
}
