// Index-set splitting (Griebl, Feautrier and Lengauer, 2000). A loop that writes `a[i]` and reads `a[k]` carries a
// dependence only through iteration `k`, so the iterations before it and those after it are each parallel.

import { entryOf, type Polynomial } from "@x/base";
import {
  type Access,
  type Counter,
  type Definition,
  type Fragment,
  type Guard,
  type Loop,
  loopsOf,
  mentions,
  namesOf,
  type Reference,
  type Statement,
  variesWith,
} from "../nest";
import { coefficientOf } from "../polyhedra";
import { mapInner, privateScalarsOf } from "./restructure";
import type { Setting } from "./setting";

/** The same loop if neither it nor one inside it has a pivot. */
export function splitAtPivots(setting: Setting, loop: Loop, outer: readonly Loop[]): Loop[] {
  const changed = mapInner(loop, (inner) => splitAtPivots(setting, inner, [...outer, loop]));
  const { counter } = loop;
  const inside = namesOf(loopsOf(loop));
  const distances = setting.dependences.carriedBy(counter, loop.body, outer).map(({ source, sink }) => {
    const [moving, fixed] = variesWith(source.access, counter)
      ? [source.access, sink.access]
      : [sink.access, source.access];
    const index = moving.subscripts.findIndex((form) => mentions(form, counter));
    const distance =
      index < 0 || variesWith(fixed, counter)
        ? undefined
        : moving.subscripts[index]!.minus(fixed.subscripts[index]!);
    const isPivot =
      distance !== undefined &&
      coefficientOf(distance, counter.name) === 1n &&
      !distance.mentions((name) => name !== counter.name && inside.has(name));
    return isPivot ? distance : undefined;
  });
  const [distance] = distances;
  if (
    distance === undefined ||
    !distances.every((each) => each?.equals(distance)) ||
    privateScalarsOf(loop).length > 0
  )
    return [changed];
  const pieces = [[distance.negated().minus(1n)], [distance, distance.negated()], [distance.minus(1n)]];
  const known = setting.inside(outer);
  return (counter.isDescending ? pieces.toReversed() : pieces)
    .filter((forms) => known.admits([...loop.bounds, ...forms]))
    .map((forms, index) =>
      new Copier(forms, `_${index}`, loopsOf(changed)).loop({
        ...changed,
        bounds: known.irredundant([...loop.bounds, ...forms]),
      }),
    );
}

/** Copies a loop with counters of its own, for some of its iterations. */
class Copier {
  readonly #copies = new Map<object, object>();

  constructor(
    private readonly forms: readonly Polynomial[],
    private readonly suffix: string,
    loops: readonly Loop[],
  ) {
    for (const { counter } of loops) this.#copies.set(counter, { ...counter });
    for (const { counter } of loops)
      this.#counter(counter).variable = counter.variable && this.#definition(counter.variable);
  }

  loop(loop: Loop): Loop {
    return {
      ...loop,
      counter: this.#counter(loop.counter),
      body: loop.body.map((tree) => (tree.kind === "loop" ? this.loop(tree) : this.#statement(tree))),
    };
  }

  #statement(statement: Statement): Statement {
    return {
      ...statement,
      name: statement.name + this.suffix,
      counters: statement.counters.map((counter) => this.#counter(counter)),
      domain: [...statement.domain, ...this.forms],
      guards: statement.guards.map((guard) =>
        this.#once<Guard>(guard, () => ({ ...guard, condition: this.#fragment(guard.condition) })),
      ),
      code: this.#fragment(statement.code),
      accesses: statement.accesses.map((access) => this.#access(access)),
    };
  }

  #fragment({ text, references }: Fragment): Fragment {
    const copy = (target: Reference["target"]): Reference["target"] =>
      target.kind === "access"
        ? this.#access(target)
        : target.kind === "counter"
          ? this.#counter(target)
          : target.kind === "definition"
            ? this.#definition(target)
            : target;
    return {
      text,
      references: references.map((reference) => ({ ...reference, target: copy(reference.target) })),
    };
  }

  #access(access: Access): Access {
    return this.#once(access, () => ({ ...access, domain: [...access.domain, ...this.forms] }));
  }

  /** One that needs nothing of the loop is shared, so that it is declared once. */
  #definition(definition: Definition): Definition {
    const declaration = this.#fragment(definition.declaration);
    const isSame = declaration.references.every(
      ({ target }, index) => target === definition.declaration.references[index]!.target,
    );
    return isSame ? definition : this.#once(definition, () => ({ ...definition, declaration }));
  }

  #counter(counter: Counter): Counter {
    return (this.#copies.get(counter) as Counter | undefined) ?? counter;
  }

  #once<T extends object>(original: T, copy: () => T): T {
    return entryOf(this.#copies, original, copy) as T;
  }
}
