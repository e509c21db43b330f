import type { AddressWorking, Dependence, LoopReport, NestAccess, PairWorking } from "@x/loop-report";
import type { JSX } from "preact";
import { Card, Select } from "../shell/parts";
import { type Freshness, useJob } from "../shell/use-job";
import type { Code } from "../workers/clang";
import { analysis } from "./engine";
import { Requirements } from "./verdict";
import { EXACT_TIER, printVectors, TESTS, unbroken } from "./wording";

function nameAccess({ kind, text }: NestAccess): string {
  return `${kind} ${text}`;
}

function brackets(parts: readonly string[]): string {
  return parts.map((part) => `[${part}]`).join("");
}

function Shapes({ addresses }: { readonly addresses: readonly AddressWorking[] }): JSX.Element {
  const shaped = addresses.flatMap(({ access, shape }) => (shape === null ? [] : [{ ...access, ...shape }]));
  if (shaped.length === 0) return <p>One dimension: the offsets are compared as they are.</p>;
  return (
    <>
      <dl>
        {shaped.map(({ kind, array, sizes, subscripts }, at) => [
          <dt key={`kind ${at}`}>{kind}</dt>,
          <dd key={`shape ${at}`}>
            <code>{brackets(subscripts)}</code> of <code>{array + brackets(["", ...sizes])}</code>
          </dd>,
        ])}
      </dl>
      <p class="note">
        {shaped.every(({ isInBounds }) => isInBounds)
          ? "The inner subscripts are proved to stay in bounds, so each dimension is tested alone."
          : "An inner subscript may leave its row, so the shape is only a guess, and the flat offsets are tested."}
      </p>
    </>
  );
}

function Conclusion({ working }: { readonly working: PairWorking }): JSX.Element {
  const { decidedBy, outcome, within, loops, vectors } = working;
  if (decidedBy === "alias")
    return (
      <p>
        These are two pointers, and nothing says that they point to separate objects. No subscript can decide
        that.
      </p>
    );
  const where = within.length === 0 ? "" : ` within one iteration of ${within.join(" and ")}`;
  const tier = decidedBy === "exact" && <p class="note">{EXACT_TIER}</p>;
  if (outcome === "independent")
    return (
      <>
        <p>
          <strong>Independent{where}.</strong> The{" "}
          {decidedBy === "exact" ? "exact tier" : `${decidedBy} test`} proves that they never touch the same
          byte{where}.
          {within.length > 0 && " Whether they do across iterations is a question for the outer loop."}
        </p>
        {tier}
      </>
    );
  const entries = vectors.flat();
  const isBothWays = vectors.some((vector) => /^[->*]/.test(vector.find((entry) => entry !== "0") ?? ""));
  return (
    <>
      <p>
        The exact tier {outcome === "dependent" ? "finds" : "cannot exclude"} that they meet{where}. From the
        first access to the second, the distance in iterations of{" "}
        <code>{printVectors([[...within, ...loops]])}</code> is{" "}
        <code>{printVectors(vectors.map((vector) => [...within.map(() => "0"), ...vector]))}</code>
        {entries.some((entry) => "<>*".includes(entry)) &&
          ", where < is later, > is earlier and * is any iteration"}
        . {isBothWays && "Where it points back, the second access runs first. "}
        {vectors.every((vector) => vector[0] === "0") && (
          <strong>That is within one iteration of {loops[0]}, so this loop doesn’t carry it.</strong>
        )}
      </p>
      {tier}
    </>
  );
}

function Steps({
  working,
  dependences,
}: {
  readonly working: PairWorking;
  readonly dependences: readonly Dependence[];
}): JSX.Element {
  const { addresses, counters, steps } = working;
  const remedies = new Map(
    dependences.flatMap(({ remedy }) => (remedy ? [[JSON.stringify(remedy), remedy] as const] : [])),
  );
  return (
    <ol class="steps">
      <li>
        <h3>Recurrences</h3>
        <dl>
          {addresses.map(({ access, recurrence }, at) => [
            <dt key={`access ${at}`}>
              {access.kind} <code>{access.text}</code>
            </dt>,
            <dd key={`offset ${at}`}>
              {recurrence === null ? "any part of it" : <code>{recurrence}</code>}
            </dd>,
          ])}
        </dl>
        <p class="note">
          Offsets in bytes. <code>{"{a,+,b}<i>"}</code> starts at a, and grows by b in each iteration of i.
        </p>
      </li>
      <li>
        <h3>Shape</h3>
        <Shapes addresses={addresses} />
      </li>
      <li>
        <h3>Tests</h3>
        {steps.length > 0 && (
          <>
            <dl>
              {steps.map(({ test, explanation }, at) => [
                <dt key={`test ${at}`}>{test}</dt>,
                <dd key={`explanation ${at}`}>
                  <code>{explanation}</code>
                  {steps.findIndex((step) => step.test === test) === at && <p class="note">{TESTS[test]}</p>}
                </dd>,
              ])}
            </dl>
            <p class="note">
              {steps.some(({ explanation }) => explanation.includes("′")) &&
                "A prime marks the second access’s iteration."}
              {counters.length > 0 && ` # counts iterations from 0: ${unbroken(counters.join(", "))}.`}
            </p>
          </>
        )}
        <Conclusion working={working} />
      </li>
      {dependences.length > 0 && (
        <li>
          <h3>Condition</h3>
          {dependences.every(({ remedy }) => remedy) ? (
            <>
              <p>The conflict goes away with:</p>
              <Requirements requires={[...remedies.values()]} />
            </>
          ) : (
            <p>No check, reduction or private copy was found that removes this conflict.</p>
          )}
        </li>
      )}
    </ol>
  );
}

interface WorkingProps extends Freshness {
  readonly code: Code;
  readonly loop: LoopReport;
  /** A pair's place, or a dependence whose pair to show. */
  readonly wanted: number | Dependence | undefined;
  onChoose(pair: number): void;
}

/** How the answer for a pair of accesses comes about. */
export function WorkingCard({
  code,
  loop,
  wanted,
  isStale,
  isPaused,
  onChoose,
}: WorkingProps): JSX.Element | null {
  const job = useJob(
    (signal) =>
      analysis.run((api) => api.workings({ code, loop: loop.id }, loop.dependences, wanted), signal),
    [code, loop.id, wanted],
    { isPaused },
  );
  if (job.value === undefined || job.problems.length > 0) return null;
  const { pairs, chosen, working, dependences } = job.value;
  const options = pairs.map(([a, b], at) => [at, `${nameAccess(a)}, ${nameAccess(b)}`] as const);
  const tools = working && (
    <Select label="Pair of accesses" options={options} value={chosen} onChange={onChoose} />
  );
  return (
    <Card name="working" title="The working" tools={tools} isStale={isStale || job.isStale}>
      {working === undefined ? (
        <p>
          There is no pair of accesses to test: scalars and unknown calls aside, the loop writes nothing that
          its iterations share.
        </p>
      ) : (
        <Steps working={working} dependences={dependences} />
      )}
    </Card>
  );
}
