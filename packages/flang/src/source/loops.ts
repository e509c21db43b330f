import { isAssignment, type Statement, skeletonOf } from "./statements";

/** A `do` construct. */
export interface DoConstruct {
  readonly kind: "counted" | "while" | "concurrent" | "endless";
  /** The `do` statement. */
  readonly start: Statement;
  /** Its `end do`, or the statement that has its label. Undefined if the source has neither. */
  readonly end: Statement | undefined;
  /** Of a counted loop, in lower case. */
  readonly variable: string | undefined;
  /** The name before the `do`, in lower case. */
  readonly name: string | undefined;
  /** The label after the `do`. Several loops may end on one statement that has it. */
  readonly label: number | undefined;
  readonly parent: DoConstruct | undefined;
}

const DO = /^(?:([\w$]+):)?do(\d+)?,?(?:(while|concurrent)\(\)[^=]*|([a-z_$][\w$]*)=[^=]+,[^=]+)?$/;

/** The `do` constructs among some statements, each before those inside it. */
export function findDoConstructs(statements: readonly Statement[]): DoConstruct[] {
  const constructs: DoConstruct[] = [];
  const open: (DoConstruct & { end: Statement | undefined })[] = [];
  for (const statement of statements) {
    if (statement.kind !== "code") continue;
    const skeleton = isAssignment(statement) ? "" : skeletonOf(statement.compact);
    const [found, name, label, keyword, variable] = DO.exec(skeleton) ?? [];
    if (found !== undefined) {
      open.push({
        kind: (keyword as "while" | "concurrent" | undefined) ?? (variable ? "counted" : "endless"),
        start: statement,
        end: undefined,
        variable,
        name,
        label: label === undefined ? undefined : Number(label),
        parent: open.at(-1),
      });
      constructs.push(open.at(-1)!);
    } else if (statement.label !== undefined && open.at(-1)?.label === statement.label) {
      while (open.at(-1)?.label === statement.label) open.pop()!.end = statement;
    } else if (/^enddo[\w$]*$/.test(skeleton) && open.length > 0) {
      open.pop()!.end = statement;
    } else if (/^end((subroutine|function|program|procedure)[\w$]*)?$/.test(skeleton)) {
      // The arms of an `#if` may each have opened a loop.
      open.length = 0;
    }
  }
  return constructs;
}
