import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Problems } from "../shell/parts";
import { type Freshness, useJob } from "../shell/use-job";
import type { Subject } from "../workers/analysis";
import { analysis } from "./engine";

function Model({ code, loop, isPaused }: Subject & Freshness): JSX.Element {
  const { value, problems } = useJob(
    (signal) => analysis.run((api) => api.model({ code, loop }), signal),
    [code, loop],
    { isPaused },
  );
  if (problems.length > 0) return <Problems problems={problems} />;
  if (value === undefined) return <p class="note">Working it out…</p>;
  return value.kind === "model" ? (
    <>
      <p class="note">Each statement’s domain, schedule and accesses, in the notation of isl.</p>
      <pre>{value.text}</pre>
    </>
  ) : (
    <p>
      This nest has none. Line {value.line}: {value.message}
    </p>
  );
}

/** The polyhedral model of a nest, which is made only once someone looks. */
export function ModelCard(props: Subject & Freshness): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details
      class="card model"
      aria-busy={props.isStale}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>Polyhedral model</summary>
      <div class="body">{isOpen && <Model {...props} />}</div>
    </details>
  );
}
