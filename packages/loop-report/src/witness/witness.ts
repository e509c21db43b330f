import type { IrAccess, LoopModel } from "@x/dependence/ir";
import { type Domain, equal, intersect, rewriteDomain, TRUE, type Valuation } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import type { Names } from "../names/names";
import { elementAt, printPath } from "../names/path";
import type { Places } from "../places";
import type { Content, Witness } from "../report";
import { Corrector } from "./corrections";
import { type Inputs, InputWriter } from "./inputs";
import { Instance } from "./instances";
import { IterationWriter } from "./iterations";
import type { Relevance } from "./relevance";

/** A point that is a real input, and the witness that was last made of it. */
interface Settled {
  readonly relevance: Relevance;
  readonly inputs: Inputs;
  last?: { readonly source: Block; readonly sink: Block; readonly witness: Witness };
}

/** Turns the solver's points into witnesses. Each method gives undefined if the point is no real input. */
export class WitnessWriter {
  readonly #ofPoints = new Map<Valuation, Witness | undefined>();
  readonly #settled = new Map<Valuation, Settled | undefined>();
  readonly #source: Instance;
  readonly #sink: Instance;
  readonly #corrector: Corrector;
  readonly #inputs: InputWriter;
  readonly #iterations: IterationWriter;

  constructor(
    readonly model: LoopModel,
    readonly names: Names,
    readonly places: Places,
  ) {
    this.#source = new Instance(model.region);
    this.#sink = new Instance(model.region, this.#source);
    this.#corrector = new Corrector(this.#source);
    this.#inputs = new InputWriter(names, places);
    this.#iterations = new IterationWriter(model.region);
  }

  ofMemory(source: IrAccess, sink: IrAccess, values: Valuation): Witness | undefined {
    if (!this.#ofPoints.has(values)) this.#ofPoints.set(values, this.#ofMemory(source, sink, values));
    return this.#ofPoints.get(values);
  }

  /** For a scalar or an exit. `pairs` mentions both instances, and is the same whenever `values` is. */
  ofPairs(
    source: Block,
    sink: Block,
    pairs: Domain,
    values: Valuation,
    element: string | null,
  ): Witness | undefined {
    if (!this.#settled.has(values)) {
      const relevance = this.#corrector.settle(
        values,
        () => pairs,
        (each) => each.domain(pairs, this.#source),
      );
      const inputs = relevance && this.#inputs.write(relevance);
      this.#settled.set(values, inputs && { relevance: relevance!, inputs, last: undefined });
    }
    const settled = this.#settled.get(values);
    if (settled === undefined) return undefined;
    const { last, relevance, inputs } = settled;
    if (last?.source === source && last.sink === sink)
      return last.witness.element === element ? last.witness : { ...last.witness, element };
    const witness = this.#finish(relevance, inputs, source, sink, element, 1n);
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
    const sameBytes = (): Domain =>
      intersect(
        startsIteration ? passes : TRUE,
        ...ends.flatMap(({ access: { domain, base, offset, bytes }, instance }) => [
          rewriteDomain(domain, instance.rename),
          ...(isOneBase ? [offset, bytes!] : [base, offset, bytes!])
            .map(instance.rename)
            .map((part) => equal(part, found.of(part))),
        ]),
      );
    const relevance = this.#corrector.settle(found, sameBytes, (each) => {
      if (startsIteration) each.condition(nest.body.condition, this.#sink);
      for (const { access, instance } of ends) {
        each.domain(access.domain, instance);
        each.value(access.offset, instance);
        each.value(access.bytes!, instance);
        each.base(access.base, instance);
      }
    });
    if (relevance === undefined) return undefined;
    const { values } = relevance;
    if (!isOneBase)
      relevance.ties.push(bases.flatMap((base) => base.variables().map((name) => region.terms.get(name))));
    const inputs = this.#inputs.write(relevance);
    if (inputs === undefined) return undefined;
    // Contents that the loop overwrites through the overlap would not be there when they are needed.
    const overlaps = ({ base }: Content): boolean =>
      inputs.pointers.some((each) => each.pointer === base || each.base === base);
    if (!isOneBase && inputs.memory.some(overlaps)) return undefined;
    const subscript = (index: IrAccess["offset"]): string => `${values.of(index)}`;
    const path = this.names.path(source.base, source.offset, elementAt(source), subscript);
    const element =
      path === undefined ? `byte ${subscript(source.offset)} of the object` : printPath(path, subscript)!;
    return this.#finish(relevance, inputs, source.instruction.block, sink.instruction.block, element, 0n);
  }

  /** @param shown The iteration of the judged loop up to which the solver has followed its exits on data. */
  #finish(
    relevance: Relevance,
    inputs: Inputs,
    source: Block,
    sink: Block,
    element: string | null,
    shown: bigint,
  ): Witness {
    const { region, nest } = this.model;
    const { values } = relevance;
    const { rename } = this.#sink;
    const isLastTest =
      shown === 0n &&
      values.of(rename(region.terms.get(nest.loop.counter).self)) > 0n &&
      !values.satisfies(this.#sink.moved(nest.body.condition));
    const unshown: Loop[] = relevance.isCutShort ? [region.irLoop!] : [];
    const note = (loop: Loop, number: bigint): void => {
      const isLater = number > (loop === region.irLoop ? shown : 0n);
      if (isLater && !unshown.includes(loop) && region.domains.iterations(loop).ignored.length > 0)
        unshown.push(loop);
    };
    const from = this.#iterations.around(source, this.#source, values, false, note);
    const to = this.#iterations.around(sink, this.#sink, values, isLastTest, note);
    const exits = unshown.map((loop) => ({
      ...(this.places.of(loop.position) ?? this.places.start),
      text: "no earlier iteration leaves this loop",
    }));
    return {
      values: inputs.values,
      source: from.numbers,
      sink: to.numbers,
      sourceIteration: from.text,
      sinkIteration: to.text,
      element,
      pointers: inputs.pointers,
      memory: inputs.memory,
      assumes: exits.length === 0 ? inputs.assumes : inputs.assumes.concat(exits),
    };
  }
}
