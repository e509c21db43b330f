import { Polynomial } from "@x/base";
import type { IrAccess, LoopModel } from "@x/dependence/ir";
import { type Domain, equal, intersect, rewriteDomain, TRUE, type Valuation } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import type { Places } from "../places";
import { elementAt } from "../variables/access-path";
import { identityOf, pathAt } from "../variables/holder";
import type { SourceValues } from "../variables/source-values";
import { InputCollector, type Inputs } from "./inputs";
import { Instance } from "./instances";
import { IterationLocator } from "./iterations";
import { Refiner } from "./refinement";
import type { Relevance } from "./relevance";
import type { Content, Witness } from "./types";

/** A point that is a real input, and the witness that was last made of it. */
interface Settled {
  readonly relevance: Relevance;
  readonly inputs: Inputs;
  last?: { readonly source: Block; readonly sink: Block; readonly witness: Witness };
}

/** Turns the solver's points into witnesses. Each method gives undefined if the point is no real input. */
export class WitnessFinder {
  readonly #ofPoints = new Map<Valuation, Witness | undefined>();
  readonly #settled = new Map<Valuation, Settled | undefined>();
  readonly #source: Instance;
  readonly #sink: Instance;
  readonly #refiner: Refiner;
  readonly #inputs: InputCollector;
  readonly #iterations: IterationLocator;

  constructor(
    readonly model: LoopModel,
    readonly values: SourceValues,
    readonly places: Places,
  ) {
    this.#source = new Instance(model.region);
    this.#sink = new Instance(model.region, this.#source);
    this.#refiner = new Refiner(this.#source, values);
    this.#inputs = new InputCollector(values, places);
    this.#iterations = new IterationLocator(model.region);
  }

  ofMemory(source: IrAccess, sink: IrAccess, values: Valuation): Witness | undefined {
    if (!this.#ofPoints.has(values)) this.#ofPoints.set(values, this.#ofMemory(source, sink, values));
    return this.#ofPoints.get(values);
  }

  /** For a scalar or an exit. `pairs` mentions both instances, and is the same whenever `values` is. */
  ofPairs(source: Block, sink: Block, pairs: Domain, values: Valuation): Witness | undefined {
    if (!this.#settled.has(values)) {
      const relevance = this.#refiner.settle(
        values,
        () => pairs,
        (each) => each.domain(pairs, this.#source),
      );
      const inputs = relevance && this.#inputs.collect(relevance);
      this.#settled.set(values, inputs && { relevance: relevance!, inputs, last: undefined });
    }
    const settled = this.#settled.get(values);
    if (settled === undefined) return undefined;
    const { last, relevance, inputs } = settled;
    if (last?.source === source && last.sink === sink) return last.witness;
    const witness = this.#finish(relevance, inputs, source, sink, undefined, 1n);
    settled.last = { source, sink, witness };
    return witness;
  }

  #ofMemory(source: IrAccess, sink: IrAccess, found: Valuation): Witness | undefined {
    const { region, nest } = this.model;
    const { rename } = this.#sink;
    const ends = [
      { access: source, instance: this.#source },
      { access: sink, instance: this.#sink },
    ];
    // An exit test that passes starts a new iteration; one that fails still belongs to the iteration before it.
    const passes = sink.isInExitTest ? this.#sink.moved(nest.body.condition) : undefined;
    const startsIteration = passes !== undefined && found.satisfies(passes);
    const bases = [source.base, rename(sink.base)] as const;
    const isOneBase = bases[0].equals(bases[1]);
    // In an array that has a descriptor, the indices tell the element whatever the strides are.
    const placeOf = ({ coordinates, offset }: IrAccess): Polynomial[] =>
      coordinates?.offset === offset ? [...coordinates.indices, coordinates.inner] : [offset];
    const sameBytes = (): Domain =>
      intersect(
        startsIteration ? passes : TRUE,
        ...ends.flatMap(({ access, instance }) => [
          rewriteDomain(access.domain, instance.rename),
          ...[...(isOneBase ? (access.rows ?? []) : [access.base]), ...placeOf(access), access.bytes!]
            .map(instance.rename)
            .map((part) => equal(part, found.of(part))),
        ]),
      );
    const relevance = this.#refiner.settle(found, sameBytes, (each) => {
      if (startsIteration) each.condition(nest.body.condition, this.#sink);
      for (const { access, instance } of ends) {
        each.domain(access.domain, instance);
        for (const part of [...(access.rows ?? []), ...placeOf(access)]) each.value(part, instance);
        each.value(access.bytes!, instance);
        each.base(access.base, instance);
      }
    });
    if (relevance === undefined) return undefined;
    const { values } = relevance;
    if (!isOneBase)
      relevance.ties.push(bases.flatMap((base) => base.variables().map((name) => region.terms.get(name))));
    const inputs = this.#inputs.collect(relevance);
    if (inputs === undefined) return undefined;
    // Contents that the loop overwrites through the overlap would not be there when they are needed.
    const overlaps = ({ base }: Content): boolean =>
      inputs.pointers.some((each) => [each.pointer, each.base].map(identityOf).includes(identityOf(base)));
    if (!isOneBase && inputs.memory.some(overlaps)) return undefined;
    const { base } = source.direct ?? source;
    const pathTo = (offset: Polynomial) => this.values.path(base, offset, elementAt(source), () => true);
    // The lengths of variable-length rows show only in the symbolic offset, and wrap-around in it hides the elements.
    const symbolic = pathTo(source.offset);
    const path = symbolic?.cast === undefined ? symbolic : pathTo(Polynomial.of(values.of(source.offset)));
    const element = path && pathAt(path, values);
    return this.#finish(relevance, inputs, source.instruction.block, sink.instruction.block, element, 0n);
  }

  /** @param shown The iteration of the judged loop up to which the solver has followed its exits on data. */
  #finish(
    relevance: Relevance,
    inputs: Inputs,
    source: Block,
    sink: Block,
    element: Witness["element"],
    shown: bigint,
  ): Witness {
    const { region, nest } = this.model;
    const { values } = relevance;
    const { rename } = this.#sink;
    const isLastTest =
      shown === 0n &&
      values.of(rename(region.terms.get(nest.loop.counter).self)) > 0n &&
      !values.satisfies(this.#sink.moved(nest.body.condition));
    const from = this.#iterations.around(source, this.#source, values, false);
    const to = this.#iterations.around(sink, this.#sink, values, isLastTest);
    const unshown = new Set<Loop>(relevance.isCutShort ? [region.irLoop!] : []);
    for (const { loop, number } of [...from, ...to]) {
      const isLater = number > (loop === region.irLoop ? shown : 0n);
      if (isLater && region.domains.iterations(loop).ignored.length > 0) unshown.add(loop);
    }
    const exits = [...unshown].map((loop) => ({
      kind: "no-exit" as const,
      position: this.places.of(loop.position) ?? this.places.start,
    }));
    return { ...inputs, source: from, sink: to, element, assumes: [...inputs.assumes, ...exits] };
  }
}
