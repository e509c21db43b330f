import type { JSX } from "preact";
import { Select } from "../shell/parts";
import type { SparseState } from "../state";
import type { FormattedOperand } from "../workers/statement";

/** Letters stand for levels: `d` for dense and `s` for compressed. */
function formatsOfOrder(order: number): string[] {
  if (order === 1) return ["dense", "s"];
  return order === 2
    ? ["dense", "csr", "csc", "dcsr", "coo"]
    : ["dense", "csf", "coo", "d".padEnd(order, "s")];
}

interface TensorsProps {
  readonly tensors: readonly FormattedOperand[];
  readonly state: SparseState;
  update(part: Partial<SparseState>): void;
}

/** Each tensor's format and shape. */
export function TensorSettings({ tensors, state: { formats, shapes }, update }: TensorsProps): JSX.Element {
  return (
    <div class="row settings">
      {tensors
        .filter(({ order }) => order > 0)
        .map(({ name, order, format }) => (
          <span key={name} class="slider">
            <code>{name}</code>
            <Select
              label={`Format of ${name}`}
              options={[...new Set([...formatsOfOrder(order), format])].map((each) => [
                each,
                each === "s" ? "compressed" : each,
              ])}
              value={format}
              onChange={(chosen) => update({ formats: { ...formats, [name]: chosen } })}
            />
            <input
              class="field shape"
              aria-label={`Shape of ${name}`}
              placeholder="any shape"
              autocomplete="off"
              value={Object.hasOwn(shapes, name) ? shapes[name] : ""}
              onInput={({ currentTarget }) => update({ shapes: { ...shapes, [name]: currentTarget.value } })}
            />
          </span>
        ))}
    </div>
  );
}
