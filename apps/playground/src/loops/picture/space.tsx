import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Segments, Select } from "../../shell/parts";
import { Ruling, Transformations } from "../transform";
import { CAVEATS, nameLoop } from "../wording";
import { Cells } from "./cells";
import { inNewLoops, layOut, spineOf } from "./layout";
import { Legend } from "./legend";
import { Plot } from "./plot";
import { Sliders, type SpaceProps } from "./sliders";

/** The picture of a nest, with its controls. */
export function Space(props: SpaceProps): JSX.Element {
  const { scene, state, update } = props;
  const { space, dependence, reordering } = scene;
  const spine = spineOf(scene);
  const own = Math.min(
    spine.findIndex(({ id }) => id === scene.selected),
    spine.length - 2,
  );
  const fits = state.axes?.every((depth) => depth < spine.length) && state.axes[0] !== state.axes[1];
  const [down, across] = spine.length === 1 ? [undefined, 0] : fits ? state.axes! : [own, own + 1];
  const layout = useMemo(
    () => layOut(state.redrawn ? inNewLoops(scene) : scene, down, across),
    [scene, state.redrawn, down, across],
  );
  const [pointed, setPointed] = useState<string>();
  const focus =
    layout.dotOf[space.points.findIndex(({ stretch, label }) => `${stretch} ${label}` === pointed)] ??
    layout.witness?.to ??
    layout.dots[0];
  const options = spine.map((loop, depth) => [depth, nameLoop(loop)] as const);
  const hidden = spine.filter((_, depth) => depth !== down && depth !== across);
  const hasRoomBeside =
    down !== undefined &&
    layout.columns.length <= 9 &&
    new Set(scene.accesses.map(({ array }) => array)).size <= 2;
  const isAdjusted = Object.keys(state.values).length > 0 || !state.overlaps;

  return (
    <>
      <div class="row settings">
        <Sliders {...props} />
        {down !== undefined && spine.length > 2 && (
          <span class="slider">
            down
            <Select
              label="Loop that runs down"
              options={options}
              value={down}
              onChange={(depth) => update({ axes: [depth, depth === across ? down : across] })}
            />
            across
            <Select
              label="Loop that runs across"
              options={options}
              value={across}
              onChange={(depth) => update({ axes: [depth === down ? across : down, depth] })}
            />
          </span>
        )}
      </div>
      <div class="transform">
        <Transformations
          scene={scene}
          targets={spine.filter((loop) => !hidden.includes(loop))}
          transformations={state.transformations}
          onChange={(transformations) => update({ transformations })}
        />
        <Ruling scene={scene} />
        {reordering?.coordinates && (
          <Segments
            label="Axes"
            options={[
              ["old", "Original axes"],
              ["new", "New axes"],
            ]}
            value={state.redrawn ? "new" : "old"}
            onChange={(axes) => update({ redrawn: axes === "new" })}
          />
        )}
      </div>
      {focus === undefined ? (
        <p class="empty">With these values the loop doesn’t run.</p>
      ) : (
        <div class={hasRoomBeside ? "scene beside" : "scene"}>
          <div>
            <Plot
              scene={scene}
              layout={layout}
              focus={focus}
              onPoint={({ points }) =>
                setPointed(`${space.points[points[0]!]!.stretch} ${space.points[points[0]!]!.label}`)
              }
            />
            <Legend layout={layout} isReordered={reordering !== null} />
          </div>
          <Cells scene={scene} dot={focus} />
        </div>
      )}
      <ul class="notes">
        {focus && <li>Point at a dot, or use the arrow keys, to see what it reads and writes.</li>}
        {hidden.length > 0 && (
          <li>Each dot holds all the iterations of {hidden.map(nameLoop).join(" and ")}.</li>
        )}
        {layout.columns
          .concat(down === undefined ? [] : layout.rows)
          .some(({ loop }) => loop === undefined) && (
          <li>A row or column with no number holds statements that stand outside the inner loop.</li>
        )}
        {spine.some(({ isCounted }) => isCounted) && <li># counts a loop’s iterations from 0.</li>}
        {reordering?.isSplit && (
          <li>The statements of a dot no longer run together. It has its first one’s number.</li>
        )}
        {space.caveats.map((caveat) => (
          <li key={caveat}>{CAVEATS[caveat]}</li>
        ))}
        {dependence?.witness && space.witness === null && (
          <li>
            The witness’s two iterations are not in conflict in this picture.{" "}
            {isAdjusted && (
              <button type="button" class="quiet" onClick={() => update({ values: {}, overlaps: true })}>
                Show the witness
              </button>
            )}
          </li>
        )}
      </ul>
    </>
  );
}
