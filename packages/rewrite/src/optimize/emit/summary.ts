// Says in a line or two what a plan does.

import { groupBy } from "@x/base";
import { type Loop, loopsOf, pathsOf } from "../nest";
import { kernelAt, lanesOf, MAX_LANES, splitLoopsOf } from "../plan/kernels";
import type { Part } from "../plan/plan";
import type { Setting } from "../plan/setting";

export function summaryOf(setting: Setting, parts: readonly Part[]): string {
  const steps = parts.flatMap((part) =>
    part.kind === "scheduled" ? [part.summary] : stepsOf(setting, part),
  );
  const trees = parts.filter((part) => part.kind === "loop");
  const isSplit =
    parts.length > 1 || (trees.length === 1 && loopsOf(...trees).length > loopsOf(setting.nest.root).length);
  return [...(isSplit ? ["loops distributed"] : []), ...new Set(steps)].join("; ");
}

function labelsOf(loops: readonly Loop[], separator = " and "): string {
  return loops.map(({ counter }) => counter.label).join(separator);
}

function stepsOf(setting: Setting, root: Loop): string[] {
  const loops = loopsOf(root);
  const alike = groupBy([...pathsOf([root])], ([, path]) => `${loops.indexOf(path.at(-1)!)}`);
  const orders = alike.flatMap(([first]) => {
    const [{ counters }, path] = first!;
    const { vector, row } = lanesOf(path);
    const kernel = path
      .map((loop, depth) => kernelAt(setting, loop, path.slice(0, depth)))
      .find((each) => each !== undefined);
    if (kernel !== undefined && kernel.vector.jam!.tile! <= MAX_LANES) {
      const lanes = row ? [row, kernel.vector] : [kernel.vector];
      const packed = [...new Set(kernel.packed.map(({ access }) => access.array.name))];
      const tile = `${lanes.map(({ jam }) => jam!.tile).join(" x ")} iterations of ${labelsOf(lanes)} accumulate in registers`;
      return [tile, ...(packed.length > 0 ? [`${packed.join(" and ")} packed`] : [])];
    }
    if (vector !== undefined)
      return (vector.jam!.tile ?? Infinity) > MAX_LANES
        ? [`strips of ${labelsOf([vector])} run innermost`]
        : [];
    return path.some(({ counter }, depth) => counter !== counters[depth])
      ? [`loops in the order ${labelsOf(path, ", ")}`]
      : [];
  });
  const threads = [...pathsOf([root]).values()]
    .map((path) => path.filter(({ isThreaded }) => isThreaded))
    .filter(({ length }) => length > 0);
  const split = splitLoopsOf(setting, root).map((loop) => `the edges of ${labelsOf([loop])} run apart`);
  const longest = orders.filter((order) => !orders.some((other) => other.startsWith(`${order}, `)));
  return [...longest, ...split, ...threads.map((loops) => `threads share ${labelsOf(loops)}`)];
}
