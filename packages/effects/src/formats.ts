import {
  calledFunction,
  type GlobalVariable,
  type Instruction,
  isCall,
  type Module,
  type Value,
} from "@x/ir";

/** The functions that take a format and then its arguments, and the format's position. */
const PRINTERS: ReadonlyMap<string, number> = new Map([
  ...["printf", "wprintf", "warnx"].map((name) => [name, 0] as const),
  ...["fprintf", "fwprintf", "dprintf", "sprintf", "asprintf", "syslog", "errx"].map(
    (name) => [name, 1] as const,
  ),
  ...["snprintf", "swprintf", "error"].map((name) => [name, 2] as const),
  ["__printf_chk", 1],
  ...["__fprintf_chk", "__dprintf_chk", "__asprintf_chk", "__syslog_chk"].map((name) => [name, 2] as const),
  ["__sprintf_chk", 3],
  ["__snprintf_chk", 4],
]);

/** In their formats, `%m` is a month or asks for an allocation. */
const OTHER_FORMATS = /(str|wcs)[fp]time|scanf/;

const COPIERS = /mem(p?cpy|move)|(st[rp]|wcs)n?(cpy|cat|dup)/;

/** One conversion: its flags, width, precision and length, and then its letter or a second `%`. */
const CONVERSION = /%[-+ #'I\d$*.hlLqjzZt]*(.)/g;

/** Finds the formats with glibc's `%m`, which prints the message for `errno`. */
export class Formats {
  readonly #known = new Map<GlobalVariable, boolean>();

  /** False only if no instruction of the module mentions `errno` in a format, or has an unknown one. */
  mayOccurIn(module: Module): boolean {
    return (
      [...PRINTERS.keys()].some((name) => module.symbol(name)) ||
      module.globals().some((global) => this.#leadsToConversion(global))
    );
  }

  /** Whether an operand is such a format. Whoever is given it is taken to print it. */
  mentionsErrno(instruction: Instruction): boolean {
    return (
      instruction.operands.some((operand) => this.#leadsToConversion(operand)) &&
      !OTHER_FORMATS.test(calleeOf(instruction))
    );
  }

  /** Whether the instruction stores or copies such a format, for any later call to print. */
  isSavedBy(instruction: Instruction): boolean {
    const isCopy = instruction.op === "store" || COPIERS.test(calleeOf(instruction));
    return isCopy && this.mentionsErrno(instruction);
  }

  /** Whether the instruction prints with a format that is no constant. */
  isUnknownIn(instruction: Instruction): boolean {
    const position = PRINTERS.get(calleeOf(instruction));
    let format = position === undefined ? undefined : instruction.operands[position + 1];
    while (format?.kind === "expression") format = format.operands[0];
    return (
      format?.type.kind === "pointer" && !(format.kind === "global" && format.constant && format.defined)
    );
  }

  #leadsToConversion(value: Value): boolean {
    if (value.kind === "expression")
      return value.operands.some((operand) => this.#leadsToConversion(operand));
    if (value.kind === "aggregate") {
      if (value.elements[0]?.kind !== "int" || value.type.kind !== "array")
        return value.elements.some((element) => this.#leadsToConversion(element));
      const text = value.elements.map((each) =>
        String.fromCharCode(each.kind === "int" ? Number(each.value) : 0),
      );
      return [...text.join("").matchAll(CONVERSION)].some(([, letter]) => letter === "m");
    }
    if (value.kind !== "global") return false;
    if (!this.#known.has(value)) {
      this.#known.set(value, false);
      const contents = value.initializer();
      this.#known.set(value, contents !== undefined && this.#leadsToConversion(contents));
    }
    return this.#known.get(value)!;
  }
}

function calleeOf(instruction: Instruction): string {
  return (isCall(instruction) && calledFunction(instruction)?.name) || "";
}
