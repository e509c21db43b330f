// What a nest takes for granted: the integers and pointers that it doesn't change, and that they don't wrap around.

import { entryOf, Polynomial } from "@x/base";
import type { Type } from "@x/source";
import { decline } from "../../refusal";
import type { Access } from "../nest";
import type { Host } from "./host";
import { indicesOf, type Place, PlaceKeys, type Root } from "./places";
import type { Scope } from "./scope";

/** A parameter, before it is known whether the generated code needs it. */
export interface Input {
  readonly name: string;
  text: string | undefined;
  /** The memory that evaluating it reads. */
  readonly cells: readonly Place[];
  /** If evaluating it could trap for another reason, the places where the nest does so. */
  readonly scopes: Scope[] | undefined;
}

/** A use of a place, and where it happens. */
export interface Use {
  readonly place: Place;
  readonly scope: Scope;
  /** Missing if it only reads a bound, an index or an address. */
  readonly access?: Access;
}

/** An access to memory. Its subscripts, and which array it counts as, are settled once the array's shape is known. */
export interface MemoryUse extends Use {
  readonly access: Access & { subscripts: readonly Polynomial[]; array: Access["array"] };
}

/** A form that must be a value of a type, wherever it is evaluated. */
export interface Obligation {
  readonly form: Polynomial;
  readonly type: Type;
  readonly scope: Scope;
}

/** That a row of a vector of vectors has a size. */
export interface RowSize {
  /** C for the outer vector. */
  readonly table: string;
  readonly index: Polynomial;
  readonly size: Polynomial;
  readonly scope: Scope;
}

export class Inputs {
  readonly keys: PlaceKeys = new PlaceKeys();
  readonly counters = new Set<string>();
  readonly parameters = new Map<string, Input>();
  /** The memory that parameters and roots are loaded from. */
  readonly cells: Use[] = [];
  readonly obligations: Obligation[] = [];
  readonly rowSizes: RowSize[] = [];
  /** What the text of statements computes from counters and parameters, where the source did not. */
  readonly spelled: Polynomial[] = [];
  readonly #roots = new Map<string, Root>();

  constructor(private readonly host: Host) {}

  varies(form: Polynomial): boolean {
    return form.mentions((name) => this.counters.has(name));
  }

  isFixed(place: Place): boolean {
    return !indicesOf(place).some((index) => this.varies(index));
  }

  spell(form: Polynomial): void {
    for (const { name, text } of this.parameters.values())
      if (text === undefined && form.variables().includes(name))
        decline(`the new code needs ${name}, which is private`);
    this.spelled.push(form);
  }

  root(key: string, create: () => Root): Root {
    return entryOf(this.#roots, key, create);
  }

  /** A variable of type `int` that is only reached by its name stands for itself. */
  plain(key: string, name: string): Polynomial {
    entryOf(this.parameters, key, () => ({ name, text: name, cells: [], scopes: undefined }));
    return Polynomial.variable(name);
  }

  /** @param trapsIn Where it is evaluated, if that could trap. */
  copied(
    key: string,
    label: string,
    text: string | undefined,
    cells: readonly Place[],
    trapsIn?: Scope,
  ): Polynomial {
    const input = entryOf(this.parameters, key, () => ({
      name: this.host.freshName(label),
      text,
      cells,
      scopes: trapsIn && [],
    }));
    input.text ??= text;
    if (trapsIn !== undefined) input.scopes!.push(trapsIn);
    return Polynomial.variable(input.name);
  }

  /** C for an index that is a constant, or one parameter plus a constant. */
  readonly spellIndex = (index: Polynomial): string | undefined => {
    if (index.constant !== undefined) return `${index}`;
    const input = [...this.parameters.values()].find(
      ({ name }) => index.minus(Polynomial.variable(name)).degree === 0,
    );
    const offset = index.constantTerm;
    if (input?.text === undefined || offset === 0n) return input?.text;
    return `(${input.text}) ${offset < 0n ? `- ${-offset}` : `+ ${offset}`}`;
  };
}
