// The order to write for a nest, and the sizes from which it pays.

import { decline, Refusal, unlessRefused } from "../../refusal";
import {
  type Access,
  accessesOf,
  fragmentsOf,
  isWrite,
  type Loop,
  loopsOf,
  perfectNest,
  type Statement,
  statementsOf,
  variesWith,
} from "../nest";
import { coalesce } from "./coalesce";
import { costOf, skipsOf } from "./cost";
import type { Scheduled } from "./order";
import { splitAtPivots } from "./pivots";
import { distribute } from "./restructure";
import { Search } from "./search";
import type { Setting } from "./setting";
import { type Threshold, Thresholds } from "./thresholds";
import { tilingOf } from "./tiling";

/** One of the nests that run one after another in place of the original. */
export type Part = Loop | Scheduled;

/** New loops for a nest. */
export interface Version {
  readonly parts: readonly Part[];
  /** The sizes from which they pay. */
  readonly thresholds: readonly Threshold[];
}

export interface Plan extends Version {
  /** Of the form of the nest that the parts are an order of. */
  readonly setting: Setting;
  /** How that form differs from the source's, in words. */
  readonly preparation: readonly string[];
  /** The source's order with threads, for runs that have the work but are too narrow for the parts. */
  readonly narrow: Version | undefined;
  /** How many times faster the cost model expects it to be. */
  readonly gain: number;
}

/** Less is within the cost model's error. */
const LEAST_GAIN = 1.3;
const TILING_MARGIN = 1.15;
const NARROW_TRIPS = 4;

/** Throws a `Refusal` if no order is clearly faster than the source's. */
export function planNest(source: Setting): Plan {
  const { root } = source.nest;
  if (loopsOf(root).some(isIdle))
    decline("one of its loops repeats the same work, which a compiler does once");
  const before = costOf(source, [root], [], true);
  const variants = source.dependences.isParallel(root, []) ? [] : variantsOf(source);
  const { setting, parts, cost, preparation } = [{ setting: source, preparation: [] }, ...variants]
    .map((variant) => ({ ...variant, ...bestOrder(variant.setting) }))
    .reduce((best, next) => (next.cost * TILING_MARGIN < best.cost ? next : best));
  const gain = before / cost;
  if (gain < LEAST_GAIN) decline("no other order is clearly faster");
  const rules = new Thresholds(source, setting);
  const thresholds = parts.flatMap((part) => (part.kind === "loop" ? rules.of(part) : part.thresholds));
  const narrow = setting === source ? narrowVersion(source, rules, thresholds, before) : undefined;
  return { setting, preparation, parts, gain, thresholds, narrow };
}

/** Only where an inner loop must be long. It may well be one over a few channels or coordinates. */
function narrowVersion(
  source: Setting,
  rules: Thresholds,
  thresholds: readonly Threshold[],
  before: number,
): Version | undefined {
  const { root } = source.nest;
  const threaded = new Search(source).onlyThreaded(root);
  const outermost = source.extentOf(root.counter);
  const needsLength = thresholds.some(
    ({ factors: [extent, other], least }) =>
      other === undefined &&
      extent !== undefined &&
      extent.degree > 0 &&
      least > NARROW_TRIPS &&
      !extent.equals(outermost),
  );
  const pays =
    loopsOf(threaded).some(({ isThreaded }) => isThreaded) &&
    needsLength &&
    costOf(source, [threaded], []) * LEAST_GAIN < before;
  return pays ? { parts: [threaded], thresholds: rules.of(threaded) } : undefined;
}

/** Whether each statement of a loop gives the same result in every iteration, or one that nothing reads. */
function isIdle(loop: Loop): boolean {
  const all = accessesOf(loop);
  const isRead = ({ array }: Access): boolean =>
    all.some((other) => other.array === array && other.mode !== "write");
  const isUnused = (write: Access): boolean =>
    write.array.kind === "scalar" && write.array.home.includes(loop.counter) && !isRead(write);
  const isRepeated = (statement: Statement): boolean =>
    statement.accesses.every(
      (access) => !variesWith(access, loop.counter) && !(isWrite(access) && isRead(access)),
    ) &&
    fragmentsOf(statement).every(({ references }) =>
      references.every(({ target }) => target !== loop.counter),
    );
  return loop.body.every(
    (tree) =>
      tree.kind === "statement" && (tree.accesses.filter(isWrite).every(isUnused) || isRepeated(tree)),
  );
}

/** Equivalent forms of a nest that have fewer dependences in the way. */
function variantsOf(source: Setting): Pick<Plan, "setting" | "preparation">[] {
  const { root } = source.nest;
  const [split, more] = splitAtPivots(source, root, []) as [Loop, Loop?];
  const forms = [
    { form: coalesce(source, root, []), words: "running values kept in the array" },
    {
      form: more === undefined ? split : root,
      words: "loops split around the element that all their iterations read",
    },
  ];
  return forms
    .filter(({ form }) => form !== root)
    .map(({ form, words }) => ({ setting: source.withRoot(form), preparation: [words] }));
}

function bestOrder(setting: Setting): { readonly parts: readonly Part[]; readonly cost: number } {
  const { root } = setting.nest;
  const search = new Search(setting);
  const best = search.best(root);
  const pieces = distribute(setting, root, [], false);
  const options = (pieces.length === 1 ? [root] : pieces).map((piece) => {
    const plain = piece === root ? best : search.best(piece);
    const tiling = isWorthTiling(setting, piece) ? unlessRefused(() => tilingOf(setting, piece)) : undefined;
    const wins =
      tiling !== undefined && !(tiling instanceof Refusal) && tiling.cost * TILING_MARGIN < plain.cost;
    return wins ? { parts: [tiling.order], cost: tiling.cost } : { parts: plain.trees, cost: plain.cost };
  });
  const tiled = {
    parts: options.flatMap(({ parts }): readonly Part[] => parts),
    cost: options.reduce((total, { cost }) => total + cost, 0),
  };
  return tiled.cost * TILING_MARGIN < best.cost ? tiled : { parts: best.trees, cost: best.cost };
}

/** A loop that is parallel throughout is better served by jamming. */
function isWorthTiling({ dependences }: Setting, loop: Loop): boolean {
  return (
    loopsOf(loop).length > 1 &&
    statementsOf(loop).every((statement) => skipsOf(statement).length === 0) &&
    perfectNest(loop).every(({ counter }) => dependences.carriedBy(counter, [loop], []).length > 0)
  );
}
