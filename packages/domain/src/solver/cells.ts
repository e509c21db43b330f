import { entryOf, nearestToZero, type Polynomial } from "@x/base";
import type { Domain, Prefix } from "../domain";
import { type Atom, conjuncts, type Formula, isAtom } from "../formula";
import type { Terms } from "../terms";
import type { Definition, Variable } from "../variable";
import { axiomInRange } from "./axioms";
import { linearize } from "./linearize";

/** An exact integer: a `number` if and only if it is a safe integer, so `===` compares values. */
export type Value = number | bigint;

export function toValue(integer: bigint): Value {
  const rounded = Number(integer);
  return Math.abs(rounded) <= Number.MAX_SAFE_INTEGER ? rounded : integer;
}

/**
 * The case splits that something rests on, with a bit for each depth of the search. With none, it follows from
 * the question and the facts.
 */
export type Reasons = number;

/** Bounds and coefficients up to this are reasoned about in doubles. Sums of `MAX_TERMS` such products are exact. */
export const MODEST: number = 2 ** 44;
const MAX_TERMS = 255;

/** The integer solver is told bounds up to this at once. Those of wide types wait until a point breaks them. */
export const SMALL_BOUND: number = 2 ** 16;

/** A linear form over cells. */
export class Line {
  readonly cells: Cell[] = [];
  /** Rounded if they are not safe integers, as is the constant. */
  readonly coefficients: number[] = [];
  readonly constant: number;
  isModest: boolean;
  /** Whether every coefficient is ±1. */
  isUnit = true;

  constructor(
    /** Of degree at most 1. */
    readonly form: Polynomial,
    cells: Cells,
  ) {
    this.constant = Number(form.constantTerm);
    this.isModest = Math.abs(this.constant) <= MODEST && form.monomials.length <= MAX_TERMS;
    for (let k = 0; k < form.monomials.length; k++) {
      const { coefficient, factors } = form.monomials[k]!;
      if (factors.length === 0) break;
      const rounded = Number(coefficient);
      this.cells.push(cells.get(factors[0]!));
      this.coefficients.push(rounded);
      this.isUnit &&= rounded === 1 || rounded === -1;
      this.isModest &&= Math.abs(rounded) <= MODEST;
    }
  }
}

/** A formula, with its atoms as lines. */
export class Clause {
  readonly kind: Formula["kind"];
  /** Of a junction; of `form ≠ 0`, its two signs. Filled in by {@link Cells.partOf}. */
  readonly parts: Clause[] = [];
  readonly count: number;
  support: Support | undefined = undefined;

  constructor(
    readonly formula: Formula,
    /** Of an atom. */
    readonly line: Line | undefined,
  ) {
    this.kind = formula.kind;
    this.count = isAtom(formula) ? (formula.kind === "nonzero" ? 2 : 0) : formula.parts.length;
  }
}

/** What a search is to satisfy. */
export interface Question {
  readonly conditions: readonly Clause[];
  readonly prefixes: readonly Prefix[];
}

/** What a clause or a cell rests on, through definitions. */
export interface Support {
  /** Counters, symbols and uninterpreted applications. */
  readonly leaves: readonly Cell[];
  /** Products of variables, and divisions by one, as text. */
  readonly products: readonly string[];
}

/** `line = 0` or `line ≥ 0`, as assumed in one case of a search. */
export interface Constraint {
  readonly kind: "zero" | "nonnegative";
  readonly line: Line;
  readonly reasons: Reasons;
  /** When it was last queued or visited. */
  stamp: number;
}

/** The applications of one operator that have been given a value at the present point. */
export interface Applications {
  stamp: number;
  readonly cells: Cell[];
}

/** A variable, and its state in the search. */
export class Cell {
  readonly kind: Definition["kind"];
  /** Whether it is a symbol or a counter. */
  readonly isLeaf: boolean;
  /** Whether a constraint mentions it. The search chooses the values of those, and the others follow. */
  isActive = false;
  /** The search's choice, which starts as near 0 as its range allows. */
  value: Value;
  /** Bounds that follow from its range and the constraints. */
  low: number;
  high: number;
  lowReasons: Reasons = 0;
  highReasons: Reasons = 0;
  /** How many lemmas it has had on the way to this case: those that split cases, and those from bounds. */
  lemmas = 0;
  envelopes = 0;
  /** Those that mention it, less the ones that are just its bounds. */
  readonly constraints: Constraint[] = [];
  /** The value that its definition gave at the point with this stamp. */
  derived: Value = 0;
  derivedStamp = 0;
  /** When its state was last saved. */
  savedStamp = 0;
  /** When it was last moved or visited. */
  stamp = 0;
  operands: readonly Line[] | undefined = undefined;
  /** Of an application, when it was last given a value. */
  readonly operandValues: Value[] = [];
  support: Support | undefined = undefined;
  /** Whether the integer solver is told these bounds even if they are large, as it has overstepped them before. */
  needsLow = false;
  needsHigh = false;
  /** Its number in the latest system that the integer solver was given. */
  column = 0;
  /** The clause that defines it, once that has been needed. */
  axiom: Clause | undefined = undefined;

  constructor(
    readonly variable: Variable,
    /** For an application. */
    readonly siblings: Applications | undefined,
  ) {
    const { definition, range } = variable;
    this.kind = definition.kind;
    this.isLeaf = this.kind === "symbol" || this.kind === "counter";
    this.value = toValue(nearestToZero(range));
    const low = range.min === undefined ? -Infinity : Number(range.min);
    const high = range.max === undefined ? Infinity : Number(range.max);
    this.low = low < -MODEST ? -Infinity : Math.min(low, MODEST);
    this.high = high > MODEST ? Infinity : Math.max(high, -MODEST);
  }
}

/** Variables and formulas in the form that the search works on. They are converted once, for all questions. */
export class Cells {
  /** For a pair of products, by their names: their difference as one product, if it is one. */
  readonly differences = new Map<string, Polynomial | undefined>();
  readonly #cells = new Map<string, Cell>();
  readonly #lines = new Map<Polynomial, Line>();
  readonly #clauses = new Map<Formula, Clause>();
  readonly #lists = new Map<readonly Formula[], readonly Clause[]>();
  readonly #operators = new Map<string, Applications>();

  constructor(readonly terms: Terms) {}

  get(name: string): Cell {
    let cell = this.#cells.get(name);
    if (cell === undefined) {
      const variable = this.terms.get(name);
      const { definition } = variable;
      cell = new Cell(
        variable,
        definition.kind === "apply" ? this.#siblings(definition.operator.name) : undefined,
      );
      this.#cells.set(name, cell);
    }
    return cell;
  }

  /** Products become cells of their own. */
  line(form: Polynomial): Line {
    if (form.degree <= 1) return new Line(form, this);
    let line = this.#lines.get(form);
    if (line === undefined) {
      line = new Line(linearize(this.terms, form), this);
      this.#lines.set(form, line);
    }
    return line;
  }

  clause(formula: Formula): Clause {
    let clause = this.#clauses.get(formula);
    if (clause === undefined) {
      clause = new Clause(formula, isAtom(formula) ? this.line(formula.form) : undefined);
      this.#clauses.set(formula, clause);
    }
    return clause;
  }

  /** Precondition: the list never changes. */
  clauses(formulas: readonly Formula[]): readonly Clause[] {
    return entryOf(this.#lists, formulas, () => formulas.map((formula) => this.clause(formula)));
  }

  /** The intersection of the parts. */
  question(parts: readonly (Domain | Formula)[]): Question {
    const conditions: Clause[] = [];
    const prefixes: Prefix[] = [];
    for (let k = 0; k < parts.length; k++) {
      const part = parts[k]!;
      const formulas = conjuncts("kind" in part ? part : part.condition);
      if (!("kind" in part) && part.prefixes.length > 0) prefixes.push(...part.prefixes);
      for (let f = 0; f < formulas.length; f++) {
        const clause = this.clause(formulas[f]!);
        if (!conditions.includes(clause)) conditions.push(clause);
      }
    }
    return { conditions, prefixes };
  }

  partOf(clause: Clause, index: number): Clause {
    const { formula, line, parts } = clause;
    while (parts.length <= index) {
      if (!isAtom(formula)) parts.push(this.clause(formula.parts[parts.length]!));
      else
        parts.push(
          this.atom("nonnegative", (parts.length === 0 ? line!.form : line!.form.negated()).minus(1n)),
        );
    }
    return parts[index]!;
  }

  /** Precondition: the form is not constant. */
  atom(kind: Atom["kind"], form: Polynomial): Clause {
    return new Clause({ kind, form }, this.line(form));
  }

  /** Precondition: the clause is an atom. */
  negation({ kind, line }: Clause): Clause {
    if (kind === "nonnegative") return this.atom(kind, line!.form.negated().minus(1n));
    return new Clause({ kind: kind === "zero" ? "nonzero" : "zero", form: line!.form }, line);
  }

  /** Precondition: the cell has a linear definition. */
  axiomOf(cell: Cell): Clause {
    cell.axiom ??= this.clause(axiomInRange(this.terms, cell.variable)!);
    return cell.axiom;
  }

  operandsOf(cell: Cell): readonly Line[] {
    const { definition } = cell.variable;
    cell.operands ??=
      "operands" in definition ? definition.operands.map((operand) => this.line(operand)) : [];
    return cell.operands;
  }

  #siblings(operator: string): Applications {
    return entryOf(this.#operators, operator, () => ({ stamp: 0, cells: [] }));
  }
}
