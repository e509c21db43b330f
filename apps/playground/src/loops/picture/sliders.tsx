import type { NestParameter } from "@x/loop-report";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { LoopsState } from "../../state";
import type { Scene } from "../../workers/analysis";

export interface SpaceProps {
  readonly scene: Scene;
  readonly state: LoopsState;
  update(part: Partial<LoopsState>): void;
}

interface SliderProps extends NestParameter {
  readonly text: string;
  onInput(text: string): void;
}

/** Its range widens to hold a witness's or a link's value, and never narrows under the hand that drags it. */
function Slider({ name, isBound, isSigned, text, onInput }: SliderProps): JSX.Element {
  const value = Number(text);
  const range = useRef({ min: isBound || !isSigned ? 0 : -8, max: 16 });
  range.current = { min: Math.min(range.current.min, value), max: Math.max(range.current.max, value) };
  return (
    <label class="slider">
      <code>{name}</code>
      <input
        type="range"
        aria-label={name}
        {...range.current}
        value={value}
        onInput={({ currentTarget }) => onInput(`${BigInt(currentTarget.valueAsNumber)}`)}
      />
      <output>{text}</output>
    </label>
  );
}

/** The input that the picture is drawn for. */
export function Sliders({ scene, state, update }: SpaceProps): JSX.Element {
  const pointers = scene.dependence?.witness?.pointers ?? [];
  const moved = new Map(Object.entries(state.values));
  return (
    <>
      {scene.parameters.map((parameter) => (
        <Slider
          key={`${scene.loops[0]!.id} ${parameter.name} ${scene.sample.values[parameter.name]}`}
          {...parameter}
          text={moved.get(parameter.name) ?? `${scene.sample.values[parameter.name]}`}
          onInput={(text) => update({ values: { ...state.values, [parameter.name]: text } })}
        />
      ))}
      {pointers.length > 0 && (
        <label class="slider">
          <input
            type="checkbox"
            checked={state.overlaps}
            onChange={() => update({ overlaps: !state.overlaps })}
          />
          <span>
            overlap: <code>{pointers.map(({ text }) => text).join(", ")}</code>
          </span>
        </label>
      )}
    </>
  );
}
