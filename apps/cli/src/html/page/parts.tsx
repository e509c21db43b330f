import { MEANINGS } from "../../output/verdicts";
import type { PageData, PageLoop } from "../data";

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
