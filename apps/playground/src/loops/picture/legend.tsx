import type { Arrow } from "@x/loop-report";
import type { ComponentProps, JSX } from "preact";
import { ArrowMark } from "./arrow";
import type { Layout } from "./layout";

const KINDS: Readonly<Record<Arrow["kind"], string>> = {
  flow: "flow: write, then read",
  anti: "anti: read, then write",
  output: "output: two writes",
  scalar: "through a scalar",
  control: "control",
};

function entry(text: string, style: Partial<ComponentProps<typeof ArrowMark>>): JSX.Element {
  return (
    <li key={text}>
      <svg width="40" height="16" aria-hidden="true">
        <ArrowMark
          from={[2, 8]}
          to={[38, 8]}
          bend={0}
          clearance={2}
          kind="flow"
          role="strong"
          isUncertain={false}
          isReversed={false}
          {...style}
        />
      </svg>
      {text}
    </li>
  );
}

/** Explains the marks that this picture uses. */
export function Legend({
  layout,
  isReordered,
}: {
  readonly layout: Layout;
  readonly isReordered: boolean;
}): JSX.Element {
  const { links, witness, isCrowded } = layout;
  return (
    <ul class="legend">
      {[...new Set(links.map(({ kind }) => kind))].map((kind) => entry(KINDS[kind], { kind }))}
      {witness && entry("the witness", { role: "witness", kind: witness.kind })}
      {links.some(({ isReversed }) => isReversed) && entry("would be reversed", { isReversed: true })}
      {isCrowded && entry("between other dots", { role: "faint" })}
      {!isReordered &&
        !isCrowded &&
        links.some(({ isCarried }) => !isCarried) &&
        entry("not carried by this loop", { role: "faint" })}
      {isReordered && <li>Numbers give the new order.</li>}
    </ul>
  );
}
