import { entryOf } from "@x/base";
import { enclosing } from "../lower/constructs";
import { arePromisedApart } from "../lower/restrict";
import type { Site, Team } from "../model/team";
import type { Doubt, Finding } from "../result";
import { endOf } from "./explain";
import { numbering } from "./ids";

/** What is known of one array's pairs in two constructs. */
interface Standing {
  hasRace: boolean;
  attempts: number;
  doubt?: Finding;
}

/** The findings about one team's pairs: each requirement once, and one race or doubt for an array in two constructs. */
export class Ledger {
  readonly #findings: Finding[] = [];
  readonly #standings = new Map<string, Standing>();
  readonly #required = new Set<string>();
  readonly #idOf = numbering();

  constructor(readonly model: Team) {}

  get findings(): Finding[] {
    const doubts = [...this.#standings.values()].flatMap(({ hasRace, doubt }) =>
      hasRace ? [] : (doubt ?? []),
    );
    return [...this.#findings, ...doubts];
  }

  race(a: Site, b: Site, finding: Finding): void {
    this.standingOf(a, b).hasRace = true;
    this.#findings.push(finding);
  }

  standingOf(a: Site, b: Site): Standing {
    const places = [a, b].map(
      ({ construct, access }) => `${this.#idOf(enclosing(construct, "directive"))} ${access?.base}`,
    );
    return entryOf(this.#standings, places.sort().join(), () => ({ hasRace: false, attempts: 0 }));
  }

  requireDistinct(a: Site, b: Site): void {
    const [x, y] = [a.access!, b.access!];
    const { program, prepared } = this.model.source;
    const [ours, theirs] = [a, b].map(({ instruction }) =>
      program.bases.get(prepared.original(instruction)!),
    );
    if (arePromisedApart(ours, theirs)) return;
    if (this.model.facts.effects.mustAlias(x.origin!, y.origin!)) {
      this.doubt(a, b, "alias");
      return;
    }
    const [write, other] = a.writes ? [a, b] : [b, a];
    // Of a table of rows, the fact names the table.
    const arrays = [write, other].map(({ access }) => this.model.hypotheses.arrayAt(access!.base));
    const isOfTables = (x.rows ?? y.rows) !== undefined && arrays.every((array) => array !== undefined);
    const fact = {
      kind: "fact",
      fact: "distinct",
      accesses: [x, y],
      bounds: undefined,
      scan: undefined,
    } as const;
    this.require(
      write,
      other,
      isOfTables ? { ...fact, arrays } : { kind: "distinct" },
      `distinct ${[x.base, y.base].sort()}`,
    );
  }

  require(
    a: Site,
    b: Site,
    requirement: (Finding & { kind: "requirement" })["requirement"],
    key: string,
    fix?: (Finding & { kind: "requirement" })["fix"],
  ): void {
    const { model } = this;
    const own = `${key} ${[a, b].map(({ construct }) => this.#idOf(enclosing(construct, "directive"))).sort()}`;
    if (this.#required.has(own)) return;
    this.#required.add(own);
    this.#findings.push({
      kind: "requirement",
      constructs: [a.construct, b.construct],
      context: model.context,
      ends: [endOf(model, a), endOf(model, b)],
      requirement,
      fix,
    });
  }

  doubt(a: Site, b: Site, doubt: Doubt): void {
    const { model } = this;
    const [first, second] =
      b.access?.origin === undefined || (a.access !== undefined && !a.writes) ? [b, a] : [a, b];
    const detail = model.facts.effects.effectOf(first.instruction).obstacle?.message;
    this.standingOf(a, b).doubt ??= {
      kind: "doubt",
      constructs: [a.construct, b.construct],
      context: model.context,
      ends: [endOf(model, first), endOf(model, second)],
      doubt,
      detail,
    };
  }
}
