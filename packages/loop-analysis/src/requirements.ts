import { entryOf } from "@x/base";
import type { Hypothesis, Remedy, Separation, Update } from "@x/dependence";
import type { IrAccess, ScalarDependence, ScalarReduction } from "@x/dependence/ir";
import { between, type Formula } from "@x/domain";
import type { DebugType, Instruction, Local } from "@x/ir";
import type { LoopContext } from "./context";
import type { Hypotheses } from "./facts/hypotheses";
import type { Check, Requirement, ScalarStorage } from "./result";
import { GUESSED } from "./variables/globals";
import { findSection } from "./variables/sections";

/** `reduction(max: s)` computes in the declared type of `s`, which a cast in the loop may have overridden. */
function suits({ operator, isUnsigned, reorders, bytes }: Update, type: DebugType | undefined): boolean {
  if (type === undefined) return true;
  if (type.kind !== (reorders ? "float" : "integer") || type.bytes !== bytes) return false;
  return (
    (operator !== "min" && operator !== "max") ||
    type.kind !== "integer" ||
    (type.signed !== isUnsigned && type.name !== GUESSED)
  );
}

/** Ties remedies to the source's variables. A remedy that the source could not apply is no requirement. */
export class Requirements {
  readonly #ofRemedies = new Map<Remedy<IrAccess>, readonly Requirement[]>();
  readonly #ofScalars = new Map<ScalarReduction, Requirement | undefined>();
  /** Set once the loop is known to have only memory in its way. */
  hypotheses: Hypotheses | undefined;

  constructor(readonly context: LoopContext) {}

  check(condition: Formula, separation?: Separation<IrAccess>): Check | undefined {
    const onEntry = this.context.checks.guarded(condition);
    return onEntry && { kind: "check", condition, onEntry, separation };
  }

  /** One requirement, or two facts, or none if the remedy cannot be applied. */
  ofMemory(remedy: Remedy<IrAccess>): readonly Requirement[] {
    return entryOf(this.#ofRemedies, remedy, () =>
      remedy.kind === "hypothesis" ? this.hypotheses!.factsOf(remedy) : [this.#ofMemory(remedy) ?? []].flat(),
    );
  }

  ofScalar(dependence: ScalarDependence, storage: ScalarStorage): Requirement | undefined {
    const { remedy, local } = dependence;
    if (remedy?.kind === "reduction") return entryOf(this.#ofScalars, remedy, () => this.#reduction(remedy));
    if (remedy?.kind !== "search") return remedy && { kind: "private", last: true, storage };
    const { operator, keeps, compare } = remedy;
    return { kind: "reduction", operator, reorders: false, storage, type: local?.type, keeps, compare };
  }

  #reduction(remedy: ScalarReduction): Requirement | undefined {
    const { operator, reorders, phi, selection, speculated } = remedy;
    const { prepared } = this.context.model.region.facts;
    const localOf = (value: Instruction): Local | undefined =>
      prepared.scalarsOf(this.context.loop).find((use) => use.phi === value)?.local ??
      prepared.localOf(value);
    const local = localOf(phi);
    const places = selection?.places.map(localOf) ?? [];
    if (!this.#canReduce(remedy, local) || !places.every((place) => place !== undefined)) return undefined;
    return {
      kind: "reduction",
      operator,
      // With its ties settled, a search gives the same result in any order.
      reorders: reorders && selection === undefined,
      storage: { kind: "scalar", local, value: phi },
      type: local?.type ?? local?.whole?.type,
      ...(selection && { places, keeps: selection.keeps }),
      ...(!speculated.every((load) => this.#isInBounds(load)) && { speculates: true }),
    };
  }

  /** Whether a load stays inside an object of known size in every iteration, whatever it has been skipped for. */
  #isInBounds(load: Instruction): boolean {
    const { accesses, prover } = this.context.model.region;
    const own = accesses.filter(({ instruction }) => instruction === load);
    const isInside = ({ offset, bytes, extent, domain }: IrAccess): boolean =>
      extent !== undefined && prover.proves(between(0n, offset, bytes!.negated().plus(extent)), domain);
    return own.length > 0 && own.every(isInside);
  }

  #canReduce(update: Update, local: Local | undefined): boolean {
    if (local === undefined) return true;
    if (local.whole === undefined || local.type !== undefined) return suits(update, local.type);
    // The halves of a complex number have no names, so they are summed together or not at all.
    const { model, loop } = this.context;
    const halves = model.region.facts.prepared
      .scalarsOf(loop)
      .filter((use) => use.local.whole === local.whole);
    return update.operator === "+" && update.reorders && halves.every(({ phi }) => phi !== undefined);
  }

  #ofMemory(remedy: Exclude<Remedy<IrAccess>, Hypothesis>): Requirement | undefined {
    if (remedy.kind === "check") return this.check(remedy.condition, remedy.separation);
    const { model, atEntry } = this.context;
    const accesses = remedy.accesses.map((access) => access.direct ?? access);
    const isScattered = remedy.kind === "reduction" && remedy.isScattered;
    const hasOneBase = accesses.every(({ base }) => base.equals(accesses[0]!.base));
    const section =
      isScattered || !hasOneBase
        ? undefined
        : findSection(model, atEntry, accesses, remedy.kind === "private" && !remedy.last);
    const storage = section && { kind: "memory" as const, accesses, section };
    if (remedy.kind === "private") return storage && { kind: "private", last: remedy.last, storage };
    const { operator, reorders } = remedy;
    if (storage !== undefined && suits(remedy, storage.section.type))
      return { kind: "reduction", operator, reorders, storage, type: storage.section.type };
    const array = isScattered ? this.hypotheses?.arrayAt(remedy.accesses[0]!.base) : undefined;
    return (
      array && {
        kind: "reduction",
        operator,
        reorders,
        storage: { kind: "scattered", array, accesses },
        type: undefined,
      }
    );
  }
}
