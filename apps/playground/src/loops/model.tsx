import type { NestModel, NestSchedule } from "@x/loop-report";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { CopyButton, Problems } from "../shell/parts";
import { type Freshness, useJob } from "../shell/use-job";
import type { LoopsState } from "../state";
import type { Subject } from "../workers/analysis";
import { analysis } from "./engine";
import { printVectors } from "./wording";

type Model = Extract<NestModel, { kind: "model" }>;

interface ModelProps extends Subject, Freshness {
  readonly state: LoopsState;
}

function Part({
  title,
  says,
  children,
}: {
  title: string;
  says: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section>
      <h3>{title}</h3>
      <p class="note">{says}</p>
      {children}
    </section>
  );
}

/** A set's or a relation's piece, with its condition set apart. */
function Piece({ text }: { readonly text: string }): JSX.Element {
  const [head, condition] = text
    .replaceAll("->", "→")
    .replaceAll("<=", "≤")
    .replaceAll(">=", "≥")
    .split(" : ");
  return (
    <code class="piece">
      {head} {condition && <span>: {condition}</span>}
    </code>
  );
}

function Pieces({ texts }: { readonly texts: readonly string[] }): JSX.Element {
  return (
    <>
      {texts.map((text) => (
        <Piece key={text} text={text} />
      ))}
    </>
  );
}

function Statements({ model, state }: { readonly model: Model; readonly state: LoopsState }): JSX.Element {
  const source = state.source.split(/\r\n?|\n/);
  return (
    <>
      {model.statements.map(({ name, domain, isExact, accesses }) => {
        const line = model.lines[name]![state.language === "c" ? "source" : "ir"];
        return (
          <div key={name} class="statement">
            <p>
              <strong>{name}</strong> <span class="note">line {line}</span>{" "}
              <code>{source[line - 1]?.trim()}</code>
            </p>
            <dl>
              <dt>{isExact ? "runs at" : "may run at"}</dt>
              <dd>{domain.length === 0 ? "no iteration" : <Pieces texts={domain} />}</dd>
              {accesses.map(({ kind, isCertain, piece }) => [
                <dt key={`${kind} ${piece}`}>{isCertain ? `${kind}s` : `may ${kind}`}</dt>,
                <dd key={`${piece} ${kind}`}>
                  <Piece text={piece} />
                </dd>,
              ])}
            </dl>
          </div>
        );
      })}
    </>
  );
}

function Dependences({ dependences }: Pick<Model, "dependences">): JSX.Element {
  if ("reason" in dependences) return <p>They were not computed: {dependences.reason}.</p>;
  if (dependences.length === 0) return <p>There are none.</p>;
  return (
    <dl class="relations">
      {dependences.map(({ kind, piece, distance }) => [
        <dt key={`${kind} ${piece}`}>
          {kind}
          {distance && `, distance ${printVectors([distance.map(String)])}`}
        </dt>,
        <dd key={`${piece} ${kind}`}>
          <Piece text={piece} />
        </dd>,
      ])}
    </dl>
  );
}

function NewSchedule({ schedule: { within, times } }: { readonly schedule: NestSchedule }): JSX.Element {
  const where = within.length === 0 ? "" : `, within each iteration of ${within.join(" and ")}`;
  return (
    <Part
      title="Schedule after the transformations"
      says={`The new times${where}. The order is legal if each dependence still points to a later time.`}
    >
      <Pieces texts={times} />
    </Part>
  );
}

function Parts({ code, loop, state, isPaused }: ModelProps): JSX.Element {
  const { transformations } = state;
  const { value, problems } = useJob(
    (signal) => analysis.run((api) => api.model({ code, loop }, transformations), signal),
    [code, loop, transformations],
    { isPaused },
  );
  if (problems.length > 0) return <Problems problems={problems} />;
  if (value === undefined) return <p class="note">Working it out…</p>;
  const { model, schedule } = value;
  if (model.kind === "rejected")
    return (
      <p>
        This nest has none: a model needs bounds and subscripts that are linear in the loops’ variables. Line{" "}
        {model.line}: {model.message}
      </p>
    );
  const meanings = model.parameters.filter(({ meaning }) => meaning !== undefined);
  return (
    <>
      <Part
        title="Statements"
        says="Each run of a statement is a point, named by the loops’ variables. Its domain says which points there are, and its accesses which element each one touches."
      >
        <Statements model={model} state={state} />
      </Part>
      <Part
        title="Schedule"
        says="It gives each point a time. Times are compared from the left, as words are in a dictionary."
      >
        <Pieces texts={model.schedule.times} />
      </Part>
      {schedule && <NewSchedule schedule={schedule} />}
      <Part
        title="Dependences"
        says="The point on the left must run before the one on the right. Only direct ones are listed, as in the picture. A distance counts iterations."
      >
        <Dependences dependences={model.dependences} />
      </Part>
      <Part
        title="Arrays"
        says="The shapes in which the accesses are written. A scalar has a subscript for each loop in whose iterations it starts anew."
      >
        <Pieces
          texts={[...model.arrays, ...meanings.map(({ name, meaning }) => `${name} stands for ${meaning}`)]}
        />
      </Part>
      {model.assumptions.length > 0 && (
        <Part title="Assumptions" says="The model takes these for granted. The verdicts above don’t.">
          <ul>
            {model.assumptions.map(({ text, holds }) => (
              <li key={text}>
                {text}
                {holds.length > 0 && `, which is so if${holds.length > 1 ? " one of these holds" : ""}:`}
                <Pieces texts={holds} />
              </li>
            ))}
          </ul>
        </Part>
      )}
      <div>
        <CopyButton label="Copy in isl notation" text={() => model.text} />
      </div>
    </>
  );
}

/** The polyhedral model of a nest, which is made only once someone looks. */
export function ModelCard(props: ModelProps): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details
      class="card model"
      aria-busy={props.isStale}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>Polyhedral model</summary>
      <div class="body">{isOpen && <Parts {...props} />}</div>
    </details>
  );
}
