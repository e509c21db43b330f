import type { NestLoop } from "@x/loop-report";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Problems, Select } from "../shell/parts";
import type { Scene } from "../workers/analysis";
import { DependenceStory, Reasons, Requirements, Tag } from "./verdict";
import { LOOP_IDS, nameLoop } from "./wording";

interface TransformProps {
  readonly scene: Scene;
  /** The loops on the picture's axes, the outer one first. */
  readonly targets: readonly NestLoop[];
  readonly transformations: readonly string[];
  onChange(transformations: string[]): void;
}

/** Buttons that add transformations of the loops in the picture, and the list of those added. */
export function Transformations({ scene, targets, transformations, onChange }: TransformProps): JSX.Element {
  const [tile, setTile] = useState(2);
  const ids = targets.map(({ id }) => id).join();
  const add = (label: string, step: string): JSX.Element => (
    <button key={step} type="button" onClick={() => onChange([...transformations, step])}>
      {label}
    </button>
  );
  const readable = (step: string): string =>
    step
      .replace(LOOP_IDS, (id) => {
        const loop = scene.loops.find((each) => each.id === id);
        return loop === undefined ? id : nameLoop(loop);
      })
      .replaceAll(",", ", ");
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
            options={[2, 3, 4, 8].map((size) => [size, `by ${size}`])}
            value={tile}
            onChange={setTile}
          />
        </span>
      </fieldset>
      {transformations.length > 0 && (
        <div class="row">
          <span class="caption">Applied</span>
          <code>{transformations.map(readable).join(", then ")}</code>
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
  if (scene.legality === undefined) return null;
  if (scene.legality.problems) return <Problems problems={scene.legality.problems} />;
  const { legality, requires, reasons, dependence, recomputed } = scene.legality.value;
  return (
    <div class="ruling" data-legality={legality} role="status">
      <p>
        <Tag answer={legality} /> {RULINGS[legality]}
      </p>
      <Requirements requires={requires} />
      <Reasons reasons={reasons} />
      {dependence && <DependenceStory dependence={dependence} />}
      {recomputed.length > 0 && legality !== "illegal" && (
        <p class="note">Compute {recomputed.join(", ")} anew in each loop that uses it.</p>
      )}
    </div>
  );
}
