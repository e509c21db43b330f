import type { NestLoop } from "@x/loop-report";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Problems, Select } from "../shell/parts";
import type { Scene } from "../workers/analysis";
import { DependenceStory, Reasons, Requirements, Tag } from "./verdict";
import { nameLoop, withLoopNames } from "./wording";

const TILE_SIZES = [2, 3, 4, 8];
/** The size at the end of a `tile` step. */
const TILE_SIZE = /(?<=^tile\(.*,)\d+(?=\)$)/;

interface TransformProps {
  readonly scene: Scene;
  /** The loops on the picture's axes, the outer one first. */
  readonly targets: readonly NestLoop[];
  readonly transformations: readonly string[];
  onChange(transformations: string[]): void;
}

/** Buttons that add transformations of the loops in the picture, and the list of those added. */
export function Transformations({ scene, targets, transformations, onChange }: TransformProps): JSX.Element {
  const [nextTile, setNextTile] = useState(2);
  const lastTile = transformations.findLastIndex((step) => TILE_SIZE.test(step));
  const tile = lastTile < 0 ? nextTile : Number(TILE_SIZE.exec(transformations[lastTile]!));
  const resize = (size: number): void => {
    setNextTile(size);
    if (lastTile >= 0)
      onChange(transformations.with(lastTile, transformations[lastTile]!.replace(TILE_SIZE, `${size}`)));
  };
  const ids = targets.map(({ id }) => id).join();
  const add = (label: string, step: string): JSX.Element => (
    <button key={step} type="button" onClick={() => onChange([...transformations, step])}>
      {label}
    </button>
  );
  return (
    <>
      <fieldset class="row" aria-label="Transformations">
        <span class="caption">Try</span>
        {targets.length > 1 && add("Interchange", `interchange(${ids})`)}
        {targets.map((loop) => add(`Reverse ${nameLoop(loop)}`, `reverse(${loop.id})`))}
        {targets.length > 1 && add("Skew", `skew(${ids},1)`)}
        <span class="joined">
          {add("Tile", `tile(${ids},${tile})`)}
          <Select
            label="Tile size"
            options={[...new Set([...TILE_SIZES, tile])].map((size) => [size, `by ${size}`])}
            value={tile}
            onChange={resize}
          />
        </span>
      </fieldset>
      {transformations.length > 0 && (
        <div class="row applied">
          <span class="caption">Applied</span>
          <code>{scene.steps.map((step) => withLoopNames(step, scene.loops)).join(", then ")}</code>
          <button type="button" class="quiet" onClick={() => onChange(transformations.slice(0, -1))}>
            Undo
          </button>
          {transformations.length > 1 && (
            <button type="button" class="quiet" onClick={() => onChange([])}>
              Clear
            </button>
          )}
        </div>
      )}
    </>
  );
}

const RULINGS = {
  legal: "Every dependence keeps its order, for any input.",
  conditional: "The result stays the same, given:",
  illegal: "This would be reversed:",
  unknown: "It could be shown neither legal nor illegal.",
} as const;

/** Whether the transformations are legal. */
export function Ruling({ scene }: { readonly scene: Scene }): JSX.Element | null {
  const { steps, loops, space, reordering } = scene;
  if (scene.isOptimized)
    return (
      <p class="ruling note" role="status">
        The numbers give the order of the optimised loops, as one thread would run them, with every block and
        tile drawn 3 wide.
        {reordering?.reversed.length
          ? " With these values their check fails, and the original loops run instead."
          : ""}
      </p>
    );
  if (scene.legality === undefined) return null;
  if (scene.legality.problems)
    return (
      <Problems
        problems={scene.legality.problems.map(({ message }) => ({ message: withLoopNames(message, loops) }))}
      />
    );
  const { legality, requires, reasons, dependence, recomputed } = scene.legality.value;
  const has = (kind: string): boolean => steps.some((step) => step.startsWith(`${kind}(`));
  return (
    <div class="ruling" data-legality={legality} role="status">
      <p>
        <Tag answer={legality} /> {RULINGS[legality]}
      </p>
      <Requirements requires={requires} />
      <Reasons
        reasons={reasons.map((reason) => ({ ...reason, message: withLoopNames(reason.message, loops) }))}
      />
      {dependence && <DependenceStory dependence={dependence} />}
      {dependence && has("tile") && space.witness && reordering?.isWitnessReversed === false && (
        <p class="note">These tiles may begin anywhere. The ones that are drawn happen to keep its order.</p>
      )}
      {has("distribute") && (
        <p class="note">
          A loop held more than its inner loop, so it was first distributed: split into a loop for each part
          of its body, which are numbered .1, .2 and so on. A scalar that passes between the parts needs a
          copy for each iteration.
        </p>
      )}
      {recomputed.length > 0 && legality !== "illegal" && (
        <p class="note">Compute {recomputed.join(", ")} anew in each loop that uses it.</p>
      )}
    </div>
  );
}
