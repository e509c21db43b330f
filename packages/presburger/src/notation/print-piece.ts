import { type Division, definitionOf, divisionsOf, remainderOf, unpinned } from "../pieces/divisions";
import { abs, divides, floorDiv, type Int, neg } from "../solver/int";
import { Row } from "../solver/row";
import { mapRows, plainlyImplies, type System, tidy, variablesOf } from "../solver/system";

/** Writes the forms and constraints of one piece, with divisions as `floor` and `mod`. */
export class PieceWriter {
  /** The value of each dimension that an equality gives in terms of earlier variables. */
  readonly values = new Map<number, Row>();
  readonly #system: System;
  readonly #divisions: readonly Division[];
  readonly #names: string[];
  readonly #existentials: string[] = [];
  /** Each division's remainder is written as a variable of its own, numbered from here. */
  readonly #firstRemainder: number;

  constructor(
    piece: System,
    names: readonly string[],
    firstDimension: number,
    fresh: (name: string) => string,
  ) {
    const width = names.length;
    let system = piece;
    for (let variable = width - 1; variable >= firstDimension; variable--) {
      const equality = system.equalities.find(
        (row) => row.last === variable && abs(row.coefficient(variable)) === 1,
      );
      if (equality === undefined) continue;
      const value = equality.without(variable).times(neg(equality.coefficient(variable)));
      for (const [later, row] of this.values) this.values.set(later, row.substitute(variable, value));
      this.values.set(variable, value);
      system = tidy(mapRows(system, (row) => row.substitute(variable, value)))!;
    }
    this.#system = system;
    this.#names = [...names];
    this.#divisions = divisionsOf(system, width);
    for (const variable of variablesOf([...system.equalities, ...system.inequalities]).filter(
      unpinned(this.#divisions, width),
    )) {
      this.#names[variable] = fresh(`e${this.#existentials.length}`);
      this.#existentials.push(this.#names[variable]);
    }
    this.#firstRemainder = Math.max(
      this.#names.length,
      ...this.#divisions.map(({ variable }) => variable + 1),
    );
    this.#divisions.forEach(({ variable, numerator, divisor }, k) => {
      const text = this.form(numerator);
      const operand = /^[A-Za-z_]\w*'*$/.test(text) ? text : `(${text})`;
      this.#names[variable] = `floor(${operand}/${divisor})`;
      this.#names[this.#firstRemainder + k] = `${operand} mod ${divisor}`;
    });
  }

  /** Positive terms come first, and the constant last unless it is the only positive one. */
  form({ variables, coefficients, constant }: Row): string {
    const terms = variables.map((variable, k): [Int, string] => [coefficients[k]!, this.#names[variable]!]);
    const ordered = [...terms.filter(([c]) => c > 0), ...terms.filter(([c]) => c < 0)];
    if (constant > 0 && terms.every(([c]) => c < 0)) ordered.unshift([constant, ""]);
    else if (constant !== 0 || terms.length === 0) ordered.push([constant, ""]);
    const texts = ordered.map(([c, name], k) => {
      const sign = k === 0 ? (c < 0 ? "-" : "") : c < 0 ? " - " : " + ";
      const factor = name.includes(" mod ") && !name.startsWith("floor(") && c !== 1 ? `(${name})` : name;
      if (name !== "" && abs(c) === 1) return sign + factor;
      return `${sign}${abs(c)}${factor.includes("(") ? "*" : ""}${factor}`;
    });
    return texts.join("");
  }

  /** The conjunction, or nothing if there is no constraint. */
  condition(): string {
    const defined: System = { equalities: [], inequalities: this.#divisions.flatMap(definitionOf) };
    const equalities = this.#system.equalities.map((row) => this.#withRemainders(row));
    const inequalities = this.#system.inequalities
      .filter((row) => !plainlyImplies(defined, row))
      .map((row) => this.#withRemainders(row));
    const texts = variablesOf([...equalities, ...inequalities]).flatMap((variable) => [
      ...equalities.filter((row) => row.last === variable).map((row) => this.#equation(row)),
      ...this.#chains(
        inequalities.filter((row) => row.last === variable),
        variable,
      ),
    ]);
    const text = texts.join(" and ");
    return this.#existentials.length === 0 ? text : `exists (${this.#existentials.join(", ")} : ${text})`;
  }

  /** Writes c·d·⌊f/d⌋ as c·f − c·(f mod d) where that leaves no more terms. */
  #withRemainders(start: Row): Row {
    return this.#divisions.reduceRight((row, division, k) => {
      const c = row.coefficient(division.variable);
      if (c === 0 || !divides(division.divisor, c)) return row;
      const identity = remainderOf(division).minus(Row.term(this.#firstRemainder + k));
      const rewritten = row.combine(1, identity, floorDiv(c, division.divisor));
      return rewritten.variables.length <= row.variables.length ? rewritten : row;
    }, start);
  }

  #equation(row: Row): string {
    const c = row.coefficient(row.last);
    return `${this.form(Row.term(row.last, abs(c)))} = ${this.form(row.without(row.last).times(c > 0 ? -1 : 1))}`;
  }

  /** Bounds on one variable, a lower and an upper one together where they fit: `0 <= i < n`. */
  #chains(rows: readonly Row[], variable: number): string[] {
    /** The bound, and whether it reads better as a strict one: `< n` for `<= n - 1`. */
    const bound = (row: Row): { text: string; operator: string } => {
      const lower = row.coefficient(variable) > 0;
      const strict = row.constant === -1;
      const rest = row.without(variable).shifted(strict ? 1 : 0);
      return { text: this.form(lower ? rest.negated() : rest), operator: strict ? "" : "=" };
    };
    const subject = (row: Row): string => this.form(Row.term(variable, abs(row.coefficient(variable))));
    const below = (row: Row): string => `<${bound(row).operator} ${bound(row).text}`;
    const uppers = rows.filter((row) => row.coefficient(variable) < 0);
    const texts = rows
      .filter((row) => row.coefficient(variable) > 0)
      .map((row) => {
        const { text, operator } = bound(row);
        const k = uppers.findIndex((upper) => neg(upper.coefficient(variable)) === row.coefficient(variable));
        return k < 0
          ? `${subject(row)} >${operator} ${text}`
          : `${text} <${operator} ${subject(row)} ${below(uppers.splice(k, 1)[0]!)}`;
      });
    return [...texts, ...uppers.map((row) => `${subject(row)} ${below(row)}`)];
  }
}
