import { entryOf } from "@x/base";
import { outermostPosition, type SourcePosition } from "@x/ir";
import type { LoopContext } from "@x/loop-analysis";
import type { End, Finding, Fix, MarkedFortran, MarkedUnit, Moment } from "@x/races";
import { Describer } from "../describer";
import { describeFact, type WrittenFact, writeFact } from "../facts";
import { printPath } from "../names/path";
import type { Position } from "../report";
import { type DirectiveEditor, describeFix, type LineReader } from "./fixes";
import { FortranEditor } from "./fortran-edits";
import { PragmaEditor } from "./pragma-edits";
import type { RaceAccess, RaceFinding, RaceRequirement } from "./report";
import { describeCause, describeDoubt, describeFault, describeGap, describeMap } from "./sentences";

/** A finding in words, with what it requires. Every position has its file. */
export interface Worded {
  readonly finding: RaceFinding;
  readonly requirement?: RaceRequirement;
}

const VERBS = {
  read: "reads",
  write: "writes",
  expiry: "ends the life of",
  clause: "updates, for its clause,",
} as const;

/** A name with a gap in it, or one that the compiler made up. */
const UNNAMED = /…|@|\.tmp|^the /;

const LVALUE = String.raw`\*?[\p{L}_][\p{L}\w]*(?:(?:\.|->|::|%)\w+|\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\((?:[^()]|\([^()]*\))*\))*`;

/** The access as it is written. An assignment has the place of its operator. */
function accessAt(line: string | undefined, column: number): string | undefined {
  const [before, after] = [line?.slice(0, column - 1) ?? "", line?.slice(column - 1) ?? ""];
  const isOperator = /^([-+*/%&|^]?=|<<=|>>=|\+\+|--)/.test(after) && /[\w\])]\s*$/.test(before);
  return (
    isOperator
      ? new RegExp(`(${LVALUE})\\s*$`, "u").exec(before)
      : new RegExp(`^(${LVALUE})`, "u").exec(after)
  )?.[1];
}

/** Puts findings into the source's names. */
export class FindingWriter {
  readonly #describers = new Map<LoopContext, Describer>();
  readonly #worded = new Map<Finding, Worded>();
  readonly #editor: DirectiveEditor;

  /** @param isGranted Whether the user vouches for a fact, where it is needed. */
  constructor(
    readonly marked: MarkedUnit | MarkedFortran,
    readonly lineAt: LineReader,
    readonly isGranted: (fact: WrittenFact, finding: Finding) => boolean,
  ) {
    this.#editor = "form" in marked ? new FortranEditor(lineAt, marked.form) : new PragmaEditor(lineAt);
  }

  write(finding: Finding): Worded {
    return entryOf(this.#worded, finding, () => this.#write(finding));
  }

  /** A place in the marked text, as one in the user's. */
  locate(file: string, line: number, column: number): Required<Position> {
    const written = this.lineAt(file, line);
    return {
      file,
      line,
      column:
        written === undefined || "form" in this.marked
          ? column
          : this.marked.columnIn(written, { file, line, column }),
    };
  }

  #at(position: SourcePosition | undefined, { constructs }: Finding): Position {
    const own = position && outermostPosition(position);
    const { file, line, column } = constructs[0]!.directive;
    return own === undefined || own.line === 0
      ? this.locate(file, line, column)
      : this.locate(own.file.name, own.line, own.column);
  }

  #describer({ context }: Finding): Describer {
    return entryOf(this.#describers, context!, () => new Describer(context!));
  }

  #access({ access, position, action }: End, finding: Finding): RaceAccess {
    const { accesses } = this.#describer(finding);
    const own = access?.direct ?? access;
    const text =
      own &&
      (action === "expiry" || own.bytes === undefined
        ? accesses.array(own)
        : (accesses.text(own) ?? accesses.array(own)));
    const at = this.#at(position, finding);
    const best =
      text !== undefined && UNNAMED.test(text)
        ? (accessAt(this.lineAt(at.file!, at.line), at.column) ?? text)
        : text;
    return { ...at, kind: action === "read" ? "read" : "write", ...(best !== undefined && { text: best }) };
  }

  #arrayOf(end: End, finding: Finding): string {
    const name = this.#describer(finding).accesses.array(end.access!.direct ?? end.access!);
    return UNNAMED.test(name) ? (this.#access(end, finding).text?.replace(/\[.*/, "") ?? name) : name;
  }

  #withFix(finding: RaceFinding, fix: Fix | undefined): RaceFinding {
    // `do concurrent` has no clause that keeps a last value.
    if (fix === undefined || (fix.kind === "clause" && fix.directive.isConcurrent && /^l/.test(fix.clause)))
      return finding;
    const described = describeFix(fix, this.#editor);
    const clause = fix.kind === "clause" && { clause: this.#editor.clauseText(fix) };
    return { ...finding, message: `${finding.message}: ${described.description}`, ...clause, fix: described };
  }

  #write(finding: Finding): Worded {
    const plain = (
      kind: RaceFinding["kind"],
      position: SourcePosition | undefined,
      message: string,
    ): Worded => ({
      finding: { kind, ...this.#at(position, finding), message },
    });
    switch (finding.kind) {
      case "race":
        return { finding: this.#race(finding) };
      case "clause": {
        const worded = plain(
          finding.isSure ? "clause" : "unknown",
          finding.position,
          describeFault(finding, (operator) => this.#editor.operatorText(operator, finding.copy.isLogical)),
        ).finding;
        return {
          finding: this.#withFix(
            { ...worded, variable: finding.copy.name },
            finding.isSure ? finding.fix : undefined,
          ),
        };
      }
      case "map":
        return plain(finding.isSure ? "clause" : "unknown", finding.position, describeMap(finding));
      case "requirement":
        return this.#requirement(finding);
      case "doubt": {
        const accesses = finding.ends.map((end) => this.#access(end, finding));
        const message = describeDoubt(finding.doubt, accesses[0]!.text!, accesses[1]!.text!, finding.detail);
        return {
          finding: {
            ...plain("unknown", finding.ends[0].position, message).finding,
            ...(finding.doubt !== "call" && { accesses }),
          },
        };
      }
      case "gap":
        return plain("unknown", finding.position, describeGap(finding));
      case "assumed-team":
        return plain(
          "remark",
          undefined,
          "no parallel region of this file leads here, so it is checked by itself, with the same arguments in all threads",
        );
      case "false-sharing": {
        const { text } = this.#access(finding.end, finding);
        const apart = `${finding.stride} byte${finding.stride === 1n ? "" : "s"} apart`;
        return plain(
          "performance",
          finding.end.position,
          `the threads write ${text} ${apart}, in one cache line (false sharing): use a reduction or a local variable`,
        );
      }
      case "locked-call":
        return plain(
          "performance",
          finding.position,
          `${finding.callee} takes a lock that all threads share: give each thread a generator of its own, such as rand_r`,
        );
    }
  }

  #race(finding: Finding & { kind: "race" }): RaceFinding {
    const { ends, between, element, values, cause, fix } = finding;
    const { inBody } = this.#describer(finding);
    const iterations = ends.map(({ iteration }) =>
      iteration.map(({ local, value }) => `${local.name} = ${value}`).join(", "),
    );
    const isByIteration =
      (cause.kind === "iterations" || cause.kind === "lanes") && iterations[0] !== iterations[1];
    const who = ({ thread }: Moment, at: number): string => {
      if (isByIteration) return `iteration ${iterations[at]}`;
      const unit =
        between === "lanes"
          ? at === 0
            ? "one lane"
            : "another"
          : `${between === "teams" ? "team" : "thread"} ${thread}`;
      return iterations[at] === "" ? unit : `${unit} (${iterations[at]})`;
    };
    const accesses = ends.map((end, at) => ({ ...this.#access(end, finding), by: who(end, at) })) as [
      RaceAccess,
      RaceAccess,
    ];
    const [first, second] = accesses;
    const variable = this.#arrayOf(ends[0], finding);
    const path = element && inBody.named(element);
    const exact = path && printPath(path, inBody.print);
    const written = first.text ?? variable;
    const place = finding.isBitField
      ? `the word that holds ${written}`
      : exact === undefined || UNNAMED.test(exact)
        ? written
        : exact;
    const elsewhere =
      second.line === first.line && second.file === first.file ? "" : ` on line ${second.line}`;
    const inputs = values.flatMap(({ holder, value }) =>
      inBody.text(holder) === undefined ? [] : `${inBody.text(holder)} = ${value}`,
    );
    const given = [
      ...(inputs.length > 0 ? [`with ${inputs.join(", ")}`] : []),
      ...(finding.assumesBranches ? ["on data that lead there"] : []),
    ];
    const message = `${first.by} ${VERBS[ends[0].action]} ${place}, and ${second.by} ${ends[1].action === "clause" ? "updates" : VERBS[ends[1].action]} it${elsewhere}${given.length > 0 ? ` (${given.join(", ")})` : ""}; ${finding.isBitField ? "neighbouring bits share a word" : describeCause(cause, finding.constructs)}`;
    const { file, line, column } = first;
    return this.#withFix(
      {
        kind: fix?.kind === "clause" ? "clause" : "conflict",
        file,
        line,
        column,
        message,
        variable,
        accesses,
      },
      fix,
    );
  }

  #requirement(finding: Finding & { kind: "requirement" }): Worded {
    const { requirement: needed, ends, fix } = finding;
    const describer = this.#describer(finding);
    const accesses = ends.map((end) => this.#access(end, finding));
    const [first, second] = accesses as [RaceAccess, RaceAccess];
    const both =
      first.text === second.text ? `two threads' uses of ${first.text}` : `${first.text} and ${second.text}`;
    const worded = (kind: RaceFinding["kind"], message: string): RaceFinding => ({
      kind,
      file: first.file,
      line: first.line,
      column: first.column,
      message,
      accesses,
    });
    if (needed.kind === "schedule") {
      const { line } = (fix as Fix & { kind: "static-schedule" }).directive;
      const message = `${both} stay with one thread only if the default schedule is static`;
      return {
        finding: this.#withFix(worded("note", message), fix),
        requirement: { kind: "clause", clause: "schedule(static)", line },
      };
    }
    const arrays = ends.map((end) => this.#arrayOf(end, finding));
    const written: WrittenFact | undefined =
      needed.kind === "distinct"
        ? { kind: "distinct", operands: arrays }
        : needed.kind === "fact"
          ? writeFact(needed, describer.inBody)
          : undefined;
    const isNamed =
      needed.kind !== "distinct" || (arrays[0] !== arrays[1] && arrays.every((name) => !UNNAMED.test(name)));
    const requirement =
      needed.kind === "check"
        ? describer.requirement(needed)
        : written &&
          describeFact(written, this.isGranted(written, finding), describer.inBody.values.language);
    if (!isNamed || (requirement?.kind !== "check" && requirement?.kind !== "fact"))
      return {
        finding: worded(
          "unknown",
          describeDoubt(
            needed.kind === "distinct" ? "alias" : "subscript",
            first.text!,
            second.text!,
            undefined,
          ),
        ),
      };
    const unless =
      requirement.kind === "check" ? requirement.expression : `${requirement.meaning}: ${requirement.fact}`;
    const isGranted = requirement.kind === "fact" && requirement.granted;
    const message = isGranted
      ? `relies on ${requirement.fact}, which is granted`
      : `${both} may overlap, unless ${unless}`;
    return {
      finding: { ...worded(isGranted ? "remark" : "note", message), variable: arrays[0] },
      requirement,
    };
  }
}
