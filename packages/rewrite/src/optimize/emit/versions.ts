// The statement that replaces a nest: a check, the new loops if it passes, and the original otherwise.

import { Refusal, unlessRefused } from "../../refusal";
import { block, commentLines, roomAt, withElse, wrapped } from "../../text/lines";
import type { Nest } from "../nest";
import type { Plan, Version } from "../plan/plan";
import { CheckWriter } from "./checks";
import { LoopWriter } from "./loops";
import { ScheduleWriter } from "./scheduled";
import type { Writer } from "./writer";

/** Opens the comment of each rewritten nest. */
export const SIGNATURE: string = "Loopscope:";

/** A version's code, and the tests of the sizes that it is for. */
interface Branch {
  readonly sizes: readonly string[];
  readonly code: readonly string[];
}

/** @param original The nest's own lines. */
export function writeVersions(
  writer: Writer,
  plan: Version & Partial<Pick<Plan, "narrow">>,
  summary: string,
  original: readonly string[],
): string[] {
  const {
    style,
    setting: { nest },
  } = writer;
  const checks = new CheckWriter(writer);
  const branches = branchesOf(writer, checks, plan);
  const [main, narrow] = branches as [Branch, Branch?];
  const shared = narrow
    ? [...checks.conditionTests(), ...main.sizes.filter((test) => narrow.sizes.includes(test))]
    : main.sizes;
  const common = [...new Set(shared), ...nest.nonzero.map((form) => writer.differs(form))];
  const flag = writer.name("fast");
  const memory = checks.memoryTests(flag).flatMap((line) => wrapped(line, roomAt(style, 2)));
  const sentences = [
    `${SIGNATURE} ${summary}.`,
    ...(narrow ? ["Narrow sizes only get threads."] : []),
    ...fallbackSentence(nest, common.length > 0),
  ];
  const comment = commentLines(sentences.join(" "), roomAt(style, 1));
  if (common.length + memory.length === 0 && !narrow) return block("", [...comment, ...main.code], style);

  const test = common.join(" && ") || "1";
  const hasFlag = memory.length > 0 || narrow !== undefined;
  const prelude = [
    ...(hasFlag ? wrapped(`int ${flag} = ${test};`, roomAt(style, 1)) : []),
    ...(memory.length > 0 ? block(`if (${flag})`, memory, style) : []),
  ];
  const chain = branches
    .map(({ sizes, code }) => {
      const tests = [hasFlag ? flag : test, ...sizes.filter((each) => !common.includes(each))];
      return block(wrapped(`if (${tests.join(" && ")})`, roomAt(style, 1) - "} else  {".length), code, style);
    })
    .reduce((before, [head, ...rest]) => [...before.slice(0, -1), `} else ${head}`, ...rest]);
  return block("", [...comment, ...checks.copies(), ...prelude, ...withElse(chain, original, style)], style);
}

/** The narrow version is left out if the nest's constant sizes are too small for it. */
function branchesOf(
  writer: Writer,
  checks: CheckWriter,
  plan: Version & Partial<Pick<Plan, "narrow">>,
): Branch[] {
  const { conditions } = writer.setting.nest;
  // Writing the code adds to its conditions.
  const code = codeOf(writer, plan);
  const main = { code, sizes: checks.sizeTests([...conditions, ...writer.conditions], plan.thresholds) };
  const { narrow } = plan;
  if (narrow === undefined) return [main];
  const sizes = unlessRefused(() => checks.sizeTests(conditions, narrow.thresholds));
  return sizes instanceof Refusal ? [main] : [main, { sizes, code: codeOf(writer, narrow) }];
}

function codeOf(writer: Writer, { parts }: Version): string[] {
  return parts
    .flatMap((part) =>
      writer.separately(() =>
        part.kind === "loop" ? new LoopWriter(writer).write(part) : new ScheduleWriter(writer, part).write(),
      ),
    )
    .flat()
    .concat(writer.setting.nest.finalSteps);
}

function fallbackSentence({ apart, equalRows }: Nest, testsSizes: boolean): string[] {
  const text = [
    ...(testsSizes ? ["other sizes"] : []),
    ...(equalRows.length > 0 ? ["rows of unequal length"] : []),
    ...(apart.length > 0 ? ["arrays that overlap"] : []),
  ]
    .join(", ")
    .replace(/, (?=[^,]*$)/, " and ");
  return text === "" ? [] : [`${text[0]!.toUpperCase()}${text.slice(1)} take the original loops.`];
}
