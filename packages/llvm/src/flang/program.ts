import { InputError } from "@x/base";
import { type Annex, annexOf } from "@x/flang";
import type { Source } from "../source";

/** What is known of a module that flang has compiled, beyond its IR. */
export class FortranProgram {
  /** Undefined for IR that the user has made. */
  readonly annex: Annex | undefined;

  constructor({ text, file }: Source) {
    try {
      this.annex = annexOf(text);
    } catch {
      throw new InputError({ file, message: "its last line is damaged; is the file cut short?" });
    }
  }
}
