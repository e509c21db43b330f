import { Polynomial } from "@x/base";
import { second } from "@x/dependence";
import { closedForm, type IrAccess, type LoopModel } from "@x/dependence/ir";
import {
  all,
  type Domain,
  equal,
  type Formula,
  intersect,
  isInside,
  mapForms,
  type Rewrite,
  rewriteDomain,
  type Scope,
  type Solution,
  TRUE,
  type Valuation,
} from "@x/domain";
import { type Block, type Loop, phisOf } from "@x/ir";
import { isTestedByExit } from "../inductions";
import type { Names } from "../names/names";
import { elementAt, printPath, variableOf } from "../names/path";
import { isWritten, type Places } from "../places";
import type { Witness } from "../report";
import { obeys } from "./forced";
import { InputWriter } from "./inputs";
import { Relevance, unchanged } from "./relevance";

/** How often a point is replaced because the function would not give its variables those values. */
const MAX_CORRECTIONS = 4;

/** Turns the solver's points into witnesses. Each method gives undefined if the point is no real input. */
export class WitnessWriter {
  readonly #written = new Map<Valuation, Witness | undefined>();

  constructor(
    readonly model: LoopModel,
    readonly names: Names,
    readonly places: Places,
  ) {}

  ofMemory(source: IrAccess, sink: IrAccess, values: Valuation): Witness | undefined {
    if (!this.#written.has(values)) this.#written.set(values, this.#ofMemory(source, sink, values));
    return this.#written.get(values);
  }

  /** For a scalar or an exit. `pairs` mentions both instances. */
  ofPairs(
    source: Block,
    sink: Block,
    pairs: Domain,
    values: Valuation,
    element: string | null,
  ): Witness | undefined {
    if (!this.#written.has(values)) {
      const relevance = this.#settle(
        values,
        () => pairs,
        (each) => each.domain(pairs, unchanged),
      );
      this.#written.set(
        values,
        relevance &&
          this.#finish(new InputWriter(relevance, this.names, this.places), source, sink, element, 1n),
      );
    }
    return this.#written.get(values);
  }

  #ofMemory(source: IrAccess, sink: IrAccess, found: Valuation): Witness | undefined {
    const { region, nest } = this.model;
    const rename = second(region);
    const ends = [
      [source, unchanged],
      [sink, rename],
    ] as const;
    // An exit test that passes starts a new iteration; one that fails still belongs to the iteration before it.
    const passes = mapForms(nest.body.condition, rename);
    const startsIteration = sink.isInExitTest === true && found.satisfies(passes);
    const sameBytes = (): Domain =>
      intersect(
        startsIteration ? passes : TRUE,
        ...ends.flatMap(([{ domain, base, offset, bytes }, instance]) => [
          rewriteDomain(domain, instance),
          ...[base, offset, bytes!].map(instance).map((part) => equal(part, found.of(part))),
        ]),
      );
    const relevance = this.#settle(found, sameBytes, (each) => {
      if (startsIteration) each.condition(nest.body.condition, rename);
      for (const [access, instance] of ends) {
        each.domain(access.domain, instance);
        for (const part of [access.offset, access.bytes!]) each.value(part, instance);
        for (const name of access.base.variables()) each.variable(region.terms.get(name), instance);
      }
    });
    if (relevance === undefined) return undefined;
    const { values } = relevance;
    const isOneBase = source.base.equals(rename(sink.base));
    if (!isOneBase)
      relevance.ties.push(
        [source.base, rename(sink.base)].flatMap((base) =>
          base.variables().map((name) => region.terms.get(name)),
        ),
      );
    const writer = new InputWriter(relevance, this.names, this.places);
    const path = this.names.path(source.base, source.offset, elementAt(source), writer.subscript);
    const element =
      path === undefined
        ? `byte ${values.of(source.offset)} of the object`
        : printPath(path, writer.subscript)!;
    const witness = this.#finish(writer, source.instruction.block, sink.instruction.block, element, 0n);
    // Contents that the loop overwrites through the overlap would not be there when they are needed.
    const overlapping = witness?.pointers.flatMap(({ pointer, base }) => [pointer, base]) ?? [];
    return !isOneBase && witness?.memory.some(({ base }) => overlapping.includes(base)) ? undefined : witness;
  }

  /**
   * What a point depends on. If it gives some variable a value that the function would not, a point at the same
   * iterations takes its place; undefined if there is none.
   * @param conditions What the other point must satisfy.
   */
  #settle(
    found: Valuation,
    conditions: () => Domain,
    collect: (relevance: Relevance) => void,
  ): Relevance | undefined {
    const { region } = this.model;
    const entry = region.domains.entryOf(region.irLoop!);
    const lessons: Formula[] = [];
    let values = found;
    for (let round = 0; round <= MAX_CORRECTIONS; round++) {
      const relevance = new Relevance(region, values);
      relevance.domain(entry, unchanged);
      collect(relevance);
      const facts = [...relevance.forced].map((forced) => obeys(...forced));
      if (facts.every((fact) => values.satisfies(fact))) return relevance;
      lessons.push(...facts);
      const search = (loop: Scope | undefined): Solution =>
        region.prover.find(conditions(), entry, this.#sameIterations(found, loop), ...lessons);
      // The loops around the judged one may have to move on to a later iteration.
      const near = search(undefined);
      const next = near.kind === "none" && region.loop!.depth > 1 ? search(region.loop) : near;
      if (next.kind !== "solution") break;
      values = next.values;
    }
    return undefined;
  }

  /** That a loop and those inside it, or else all loops, are at the iterations that they have in a point. */
  #sameIterations(point: Valuation, loop: Scope | undefined): Formula {
    const { terms, loop: judged } = this.model.region;
    const names = new Set(point.given.keys());
    for (let around = judged; around !== undefined; around = around.parent) names.add(around.counter);
    const counters = [...names]
      .map((name) => terms.get(name))
      .filter(({ definition, scope }) => definition.kind === "counter" && isInside(scope, loop));
    return all(...counters.map(({ name }) => equal(Polynomial.variable(name), point.value(name))));
  }

  /** @param shown The iteration of the judged loop up to which the solver has followed its exits on data. */
  #finish(
    writer: InputWriter,
    source: Block,
    sink: Block,
    element: string | null,
    shown: bigint,
  ): Witness | undefined {
    const inputs = writer.write();
    if (inputs === undefined) return undefined;
    const [from, to] = [
      this.#iteration(source, unchanged, writer, false),
      this.#iteration(sink, second(this.model.region), writer, shown === 0n),
    ];
    const { region } = this.model;
    const passed = [...from.reached, ...to.reached].filter(
      ([loop, number]) =>
        number > (loop === region.irLoop ? shown : 0n) && region.domains.iterations(loop).ignored.length > 0,
    );
    const unshown = [...new Set(passed.map(([loop]) => loop))].map((loop) => ({
      ...(this.places.of(loop.position) ?? this.places.start),
      text: "no earlier iteration leaves this loop",
    }));
    const { values, ...rest } = { ...inputs, assumes: [...inputs.assumes, ...unshown] };
    return {
      values,
      source: from.numbers,
      sink: to.numbers,
      sourceIteration: from.text,
      sinkIteration: to.text,
      element,
      ...rest,
    };
  }

  #iteration(
    block: Block,
    instance: Rewrite,
    { values }: InputWriter,
    mayBeLastTest: boolean,
  ): { numbers: string[]; text: string; reached: (readonly [Loop, bigint])[] } {
    const { region, nest } = this.model;
    const { prepared } = region.facts;
    const loops: Loop[] = [];
    for (let loop = prepared.loops.loopOf(block); loop !== undefined; loop = loop.parent)
      if (isWritten(loop)) loops.unshift(loop);
    const steps = loops.map((loop) => {
      const scope = region.domains.symbols.scopeOf(loop);
      const counter = Polynomial.variable(scope.counter);
      const reached = values.of(instance(counter));
      const isLastTest =
        mayBeLastTest &&
        loop === region.irLoop &&
        reached > 0n &&
        !values.satisfies(mapForms(nest.body.condition, instance));
      const number = isLastTest ? reached - 1n : reached;
      const at = region.terms.rewriter(({ name }) =>
        name === scope.counter && isLastTest ? counter.minus(1n) : undefined,
      );
      const named = phisOf(loop.header).flatMap((phi) => {
        const local = variableOf(prepared, phi);
        const form =
          local?.artificial === false && phi.type.kind === "int"
            ? closedForm(region.domains, loop, phi)
            : undefined;
        const isKnown = form !== undefined && region.terms.variesIn(form, scope);
        return isKnown
          ? [
              {
                isTested: isTestedByExit(loop, phi),
                text: `${local!.name} = ${values.of(instance(at(form)))}`,
              },
            ]
          : [];
      });
      return {
        number: `${number}`,
        text: (named.find(({ isTested }) => isTested) ?? named[0])?.text ?? `#${number}`,
      };
    });
    return {
      reached: loops.map((loop, depth) => [loop, BigInt(steps[depth]!.number)] as const),
      numbers: steps.map(({ number }) => number),
      text: steps.map(({ text }) => text).join(", "),
    };
  }
}
