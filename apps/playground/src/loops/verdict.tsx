import type { Dependence, Fact, Legality, Reason, Requirement, Verdict } from "@x/loop-report";
import type { JSX } from "preact";
import { Card, CopyButton } from "../shell/parts";
import type { FullLoop } from "./advice";
import {
  describeRequirement,
  MEANINGS,
  nameDependence,
  printVectors,
  SIGNS,
  tellWitness,
  unbroken,
} from "./wording";

export function Tag({ answer }: { readonly answer: Verdict | Legality }): JSX.Element {
  return (
    <span class={`badge ${answer}`}>
      {SIGNS[answer]} {answer}
    </span>
  );
}

interface RequirementsProps {
  readonly requires: readonly Requirement[];
  /** If it is given, each fact that is not granted has a button. */
  onGrant?(fact: Fact): void;
}

export function Requirements({ requires, onGrant }: RequirementsProps): JSX.Element {
  return (
    <ul>
      {requires.map((requirement) => {
        const [before, code, after] = describeRequirement(requirement);
        return (
          <li key={before + code}>
            {before} <code>{code}</code>
            {after}
            {onGrant && requirement.kind === "fact" && !requirement.granted && (
              <button
                type="button"
                class="grant"
                title={`Add ${requirement.comment}`}
                onClick={() => onGrant(requirement)}
              >
                Grant
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function Reasons({
  reasons,
}: {
  readonly reasons: readonly Pick<Reason, "line" | "message">[];
}): JSX.Element {
  return (
    <ul>
      {reasons.map(({ line, message }) => (
        <li key={`${line} ${message}`}>
          Line {line}: {message}
        </li>
      ))}
    </ul>
  );
}

/** A dependence, with its vectors and its witness. */
export function DependenceStory({ dependence }: { readonly dependence: Dependence }): JSX.Element {
  const { kind, source, sink, vectors, witness } = dependence;
  const hasEnds =
    kind !== "scalar" && [source, sink].every(({ text }) => text !== undefined && !text.includes("…"));
  return (
    <span class="story">
      <span>
        <strong>{nameDependence(dependence)}</strong> <code>{printVectors(vectors)}</code>
        {hasEnds && <code class="ends">{`${source.text} → ${sink.text}`}</code>}
      </span>
      {witness && <span>{unbroken(tellWitness(kind, witness))}</span>}
      {witness?.assumes.map(({ line, text }) => (
        <span key={`${line} ${text}`} class="note">
          Assumed at line {line}: {text}.
        </span>
      ))}
    </span>
  );
}

interface VerdictProps {
  readonly loop: FullLoop;
  readonly chosen: Dependence | undefined;
  readonly isStale: boolean;
  /** Only C has comments that grant facts. */
  readonly isC: boolean;
  onChoose(dependence: number): void;
  onGrant(fact: Fact): void;
}

/** The report on one loop. */
export function VerdictCard({ loop, chosen, isStale, isC, onChoose, onGrant }: VerdictProps): JSX.Element {
  const {
    verdict,
    tripCount,
    requires,
    reasons,
    dependences,
    suggestions,
    pragma,
    rewrite,
    advice = [],
  } = loop;
  const hints = [...suggestions, ...advice];
  return (
    <Card
      name="verdict"
      title={`The loop at line ${loop.line}`}
      tools={<Tag answer={verdict} />}
      isStale={isStale}
    >
      <p>{MEANINGS[verdict]}</p>
      <Requirements requires={requires} onGrant={isC ? onGrant : undefined} />
      <Reasons reasons={reasons} />
      {dependences.length > 0 && (
        <fieldset class="dependences" aria-label="Dependences">
          {dependences.map((dependence, at) => (
            <button
              key={JSON.stringify(dependence)}
              type="button"
              aria-pressed={dependence === chosen}
              onClick={() => onChoose(at)}
            >
              <DependenceStory dependence={dependence} />
            </button>
          ))}
        </fieldset>
      )}
      {pragma && (
        <div class="pragma">
          <pre>{pragma}</pre>
          <CopyButton label="Copy" text={() => pragma} />
        </div>
      )}
      {rewrite && <p class="note">Threads need more than a pragma here. Optimize shows the patch.</p>}
      <dl>
        <dt>Iterations</dt>
        <dd>{tripCount === null ? "not known" : <code>{tripCount}</code>}</dd>
        {loop.private.length > 0 && (
          <>
            <dt>Private</dt>
            <dd>
              <code>{loop.private.join(", ")}</code>
            </dd>
          </>
        )}
        {hints.length > 0 && <dt>Advice</dt>}
        {hints.map(({ message }) => (
          <dd key={message}>{message}</dd>
        ))}
      </dl>
    </Card>
  );
}
