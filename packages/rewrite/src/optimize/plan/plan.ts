// The order to write for a nest, and the sizes from which it pays.

import { decline, Refusal, unlessRefused } from "../../refusal";
import { type Loop, loopsOf, perfectNest, statementsOf } from "../nest";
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

export interface Plan {
  /** Of the form of the nest that the parts are an order of. */
  readonly setting: Setting;
  /** How that form differs from the source's, in words. */
  readonly preparation: readonly string[];
  readonly parts: readonly Part[];
  /** Smaller runs take the original path. */
  readonly thresholds: readonly Threshold[];
  /** How many times faster the cost model expects it to be. */
  readonly gain: number;
}

/** Less is within the cost model's error. */
const LEAST_GAIN = 1.3;
const TILING_MARGIN = 1.15;

/** Throws a `Refusal` if no order is clearly faster than the source's. */
export function planNest(source: Setting): Plan {
  const { root } = source.nest;
  const before = costOf(source, [root], [], true);
  const variants = source.dependences.isParallel(root, []) ? [] : variantsOf(source);
  const { setting, parts, cost, preparation } = [{ setting: source, preparation: [] }, ...variants]
    .map((variant) => ({ ...variant, ...bestOrder(variant.setting) }))
    .reduce((best, next) => (next.cost * TILING_MARGIN < best.cost ? next : best));
  const gain = before / cost;
  if (gain < LEAST_GAIN) decline("no other order is clearly faster");
  const rules = new Thresholds(source, setting);
  const thresholds = parts.flatMap((part) => (part.kind === "loop" ? rules.of(part) : part.thresholds));
  return { setting, preparation, parts, gain, thresholds };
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
