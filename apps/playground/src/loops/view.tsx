import type { Dependence, GivenOrder, LoopReport } from "@x/loop-report";
import type { ComponentChildren, JSX } from "preact";
import { inLanguage } from "../gallery";
import { Card, Problems, Segments, Select } from "../shell/parts";
import { type Freshness, useJob } from "../shell/use-job";
import type { LoopsState } from "../state";
import { useAdvice, useRewriting } from "./advice";
import { Editor } from "./editor";
import { withCommentAbove, withEdits } from "./edits";
import { type Analysed, analysis, analyze, type ClangStatus, useClang } from "./engine";
import { ModelCard } from "./model";
import { OptimizeCard } from "./optimize";
import { Space } from "./picture/space";
import { RacesCard } from "./races";
import { nestOf, UNSET, useEdits } from "./settings";
import { VerdictCard } from "./verdict";
import { SIGNS } from "./wording";
import { WorkingCard } from "./working";

/** Milliseconds without a keystroke before the source is compiled. */
const TYPING_PAUSE = 80;

interface ViewProps {
  readonly state: LoopsState;
  update(part: Partial<LoopsState>): void;
}

function Status({
  clang,
  isPending,
}: {
  readonly clang: ClangStatus | undefined;
  readonly isPending: boolean;
}): JSX.Element {
  const isLoading = typeof clang === "number";
  return (
    <span class="status" data-clang={isLoading ? "loading" : clang}>
      {isLoading && <progress value={clang} aria-label="Loading clang" />}
      {isLoading
        ? `Loading clang ${Math.round(clang * 100)}%`
        : clang === "failed"
          ? "clang could not be loaded"
          : isPending
            ? "Analysing…"
            : ""}
    </span>
  );
}

interface SpaceCardProps extends ViewProps, Analysed, Freshness {
  readonly loop: LoopReport;
  readonly orders: readonly GivenOrder[];
  readonly dependence: Dependence | undefined;
  onSelect(loop: string): void;
}

function SpaceCard({
  state,
  update,
  code,
  loops,
  loop,
  dependence,
  orders,
  isStale,
  isPaused,
  onSelect,
}: SpaceCardProps): JSX.Element {
  const { values, overlaps, transformations } = state;
  const job = useJob(
    (signal) =>
      analysis.run(
        (api) => api.scene({ code, loop: loop.id, dependence, values, overlaps, transformations, orders }),
        signal,
      ),
    [code, loop.id, dependence, values, overlaps, transformations, orders],
    { isPaused },
  );
  const options = loops.map(
    ({ id, inductions, line, verdict }) =>
      [id, `${inductions[0]?.variable ?? "loop"}, line ${line}: ${SIGNS[verdict]} ${verdict}`] as const,
  );
  const tools = <Select label="Loop" options={options} value={loop.id} onChange={onSelect} />;
  return (
    <Card name="space" title="Iteration space" tools={tools} isStale={isStale || job.isPending}>
      <Problems problems={job.problems} />
      {job.value && job.problems.length === 0 && <Space scene={job.value} state={state} update={update} />}
    </Card>
  );
}

/** The editor, and all that is known about the selected loop. */
export function LoopsView({
  state,
  update,
  lesson,
}: ViewProps & { readonly lesson: ComponentChildren }): JSX.Element {
  const { language, source } = state;
  const job = useJob((signal) => analyze(state, signal), [language, source], { delay: TYPING_PAUSE });
  const { isStale } = job;
  const freshness = { isStale, isPaused: job.isPending };
  const clang = useClang(language === "c" && (job.value !== undefined || job.problems.length > 0));
  const { loops, job: advice } = useAdvice(state, job);
  const regions = language === "c" ? (advice.value?.regions ?? []) : [];
  const rewriting = useRewriting(state, job);
  const loop = loops.find(({ id }) => id === state.loop) ?? loops[0];
  const dependence = loop?.dependences[state.dependence] ?? loop?.dependences[0];
  const nest = nestOf(loops, loop?.id);
  const select = (id: string): void =>
    update(
      nest.some((each) => each.id === id)
        ? { loop: id, dependence: 0, pair: null, axes: null }
        : { ...UNSET, loop: id },
    );
  const edit = useEdits(state, isStale ? undefined : job.value?.loops, update);

  const tools = (
    <>
      <Status clang={language === "c" ? clang : undefined} isPending={job.isPending} />
      {language === "c" && (
        <button
          type="button"
          class="toggle"
          aria-pressed={state.optimize !== null}
          onClick={() => update({ optimize: state.optimize === null ? "all" : null })}
        >
          Optimize
        </button>
      )}
      <Segments
        label="Language"
        options={[
          ["c", "C"],
          ["llvm", "LLVM IR"],
        ]}
        value={language}
        onChange={(chosen) => update(inLanguage(state, chosen))}
      />
    </>
  );
  return (
    <div class="columns loops">
      <div>
        <Card name="source" title="Source" tools={tools}>
          <Editor
            source={source}
            language={language}
            loops={isStale ? undefined : loops}
            selected={loop?.id}
            problems={job.problems}
            onEdit={edit}
            onSelect={select}
          />
          <Problems problems={job.problems} />
          {job.problems.length > 0 && loop && (
            <p class="note">The faded results are for the last text without errors.</p>
          )}
        </Card>
        {lesson}
        {regions.length > 0 && (
          <RacesCard
            regions={regions}
            isStale={advice.isStale}
            onFix={({ edits }) => advice.isStale || edit(withEdits(source, edits), false)}
          />
        )}
        {loop && (
          <VerdictCard
            loop={loop}
            chosen={dependence}
            isStale={isStale}
            isC={language === "c"}
            onChoose={(at) => update({ dependence: at, pair: null })}
            onGrant={({ comment }) => isStale || edit(withCommentAbove(source, loop, comment), false)}
          />
        )}
        {job.value && loop && (
          <WorkingCard
            code={job.value.code}
            loop={loop}
            wanted={state.pair ?? dependence}
            {...freshness}
            onChoose={(pair) => update({ pair })}
          />
        )}
      </div>
      <div>
        {rewriting.isShown && <OptimizeCard job={rewriting.job} state={state} update={update} />}
        {job.value && loop ? (
          <>
            <SpaceCard
              code={job.value.code}
              loops={loops}
              orders={rewriting.orders}
              state={state}
              update={update}
              loop={loop}
              dependence={dependence}
              {...freshness}
              onSelect={select}
            />
            <ModelCard code={job.value.code} loop={loop.id} state={state} {...freshness} />
          </>
        ) : (
          <Card name="space" title="Iteration space">
            <p class="empty">
              {job.isPending ? "Analysing…" : "Write a function with a loop, and its iterations appear here."}
            </p>
          </Card>
        )}
      </div>
    </div>
  );
}
