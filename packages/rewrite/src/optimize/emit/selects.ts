// A conditional store to a lane's copy becomes a masked store, which is slow, and keeps a tile out of the registers.
// Through a variable, it becomes a select.

import {
  type Access,
  accessesOf,
  distinctElements,
  isConditionalWrite,
  isSameElement,
  type Statement,
} from "../nest";
import { Block, type Surroundings } from "./runs";
import { type Code, lines, type Writer } from "./writer";

/**
 * The body of a loop over lanes.
 * @param surroundings Each element that they replace must be the lane's own, and have a value.
 * @param depth How many of the run's guards are already tested.
 */
export function laneBody(
  writer: Writer,
  surroundings: Surroundings,
  run: readonly Statement[],
  depth = 0,
): { code: Code; block: Block } {
  const copyOf = (access: Access): string | undefined => surroundings.replacement?.(access);
  const selected = distinctElements(
    accessesOf(...run).filter((access) => isConditionalWrite(access) && copyOf(access)),
  );
  const nameOf = (element: Access): string =>
    writer.name(
      `${element.array.name}_lane`,
      selected.filter(({ array }) => array === element.array).indexOf(element),
    );
  const replacement = (access: Access): string | undefined => {
    const element = selected.find((each) => isSameElement(each, access));
    return element ? nameOf(element) : copyOf(access);
  };
  const block = new Block(writer, { ...surroundings, replacement }).addRun(run, depth);
  const code = [
    ...lines(
      ...selected.map((element) => `${element.array.type.text} ${nameOf(element)} = ${copyOf(element)};`),
    ),
    ...block.statements(),
    ...lines(...selected.map((element) => `${copyOf(element)} = ${nameOf(element)};`)),
  ];
  return { code, block };
}
