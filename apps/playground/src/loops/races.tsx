import type { RaceFix, RaceStatus, RegionReport } from "@x/loop-report";
import type { JSX } from "preact";
import { Card } from "../shell/parts";
import { Requirements } from "./verdict";

const STATUSES: Readonly<Record<RaceStatus, readonly [sign: string, meaning: string]>> = {
  race: ["✕", "has a race: two threads may use one place at once, and one of them writes it."],
  safe: ["✓", "is free of races, for any input."],
  unproved: ["◐", "is free of races, given:"],
  unknown: ["?", "could not be checked."],
};

interface RacesProps {
  readonly regions: readonly RegionReport[];
  readonly isStale: boolean;
  onFix(fix: RaceFix): void;
}

/** The source's OpenMP regions, and whether they have races. */
export function RacesCard({ regions, isStale, onFix }: RacesProps): JSX.Element {
  return (
    <Card name="races" title="Races" isStale={isStale}>
      {regions.map(({ line, column, text, status, requires, findings }) => (
        <div key={`${line} ${column}`} class="ruling">
          <p>
            <span class={`badge ${status}`}>
              {STATUSES[status][0]} {status}
            </span>{" "}
            <code>{text}</code> on line {line} {STATUSES[status][1]}
          </p>
          {status === "unproved" && (
            <>
              <Requirements requires={requires.filter((need) => need.kind !== "clause")} />
              <ul>
                {requires
                  .filter((need) => need.kind === "clause")
                  .map((need) => (
                    <li key={need.line}>
                      the clause <code>{need.clause}</code> on line {need.line}
                    </li>
                  ))}
              </ul>
            </>
          )}
          <ul>
            {findings.map(({ line: at, message, fix }) => (
              <li key={`${at} ${message}`}>
                Line {at}: {message}.
                {fix !== undefined && fix.edits.length > 0 && (
                  <button type="button" class="grant" title={fix.description} onClick={() => onFix(fix)}>
                    Fix
                  </button>
                )}
              </li>
            ))}
          </ul>
        </div>
      ))}
    </Card>
  );
}
