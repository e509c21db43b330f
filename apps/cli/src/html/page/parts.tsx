import type { PageData, PageLoop } from "../data";

/** What each verdict means, for someone who hasn't read the manual. */
export const MEANINGS = {
  parallel: "can run in parallel",
  conditional: "can run in parallel with a check, a clause or a fact",
  carried: "can't run in parallel",
  unknown: "nothing was proved",
} as const;

export const linkTo = (index: number) => `#loop-${index}`;

export function placeOf({ files }: PageData, { file, line }: PageLoop): string {
  return `${files[file]!.name}:${line}`;
}

export function VerdictBadge({ loop: { verdict, hasRace } }: { loop: PageLoop }) {
  if (hasRace) return <span class="badge race">race</span>;
  return (
    <span class={`badge ${verdict}`} title={MEANINGS[verdict]}>
      {verdict}
    </span>
  );
}
