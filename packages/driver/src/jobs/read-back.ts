import { InputError, once } from "@x/base";
import type { RegionReport } from "@x/loop-report";
import { type FileFacts, factsAlone } from "@x/program";
import { type Dropped, type Hunk, patchedContent, readBack } from "@x/rewrite";
import { SourceFile } from "@x/source";
import type { LoadedUnit } from "../unit";
import { checkRaces } from "./races";

/** A race has a witness, which is found early. A full budget would go on proofs and conditions that nothing here reads. */
const TEAM_STEPS = 50_000;

async function racesIn(loaded: LoadedUnit, facts: FileFacts): Promise<readonly RegionReport[]> {
  return (await checkRaces(loaded, { facts, teamSteps: TEAM_STEPS, onlyRaces: true })).regions;
}

function keyOf(region: RegionReport): string {
  return `${region.function} ${region.text}`;
}

/** Compiles a unit with a patch applied, and gives the hunks that it fails with. */
export function readBackUnit(loaded: LoadedUnit, hunks: readonly Hunk[]): Promise<Dropped[]> {
  const files = [...new Set(hunks.map(({ file }) => file))].map(
    (path) => new SourceFile(path, loaded.readBytes(path)!),
  );
  // A patch changes neither what a function does nor what its callers pass, and its loops take long to summarise.
  const facts = once(() => factsAlone(loaded.module));
  const own = once(() => racesIn(loaded, facts()));
  /** Lines move, so the user's own races are told from the patch's by their functions and directives. */
  const newRaceIn = async (patched: LoadedUnit): Promise<string | undefined> => {
    const found = await racesIn(patched, facts());
    const known = found.length === 0 ? [] : (await own()).map(keyOf);
    const added = found.find(
      (region) =>
        found.filter((each) => keyOf(each) === keyOf(region)).length >
        known.filter((key) => key === keyOf(region)).length,
    );
    return added && `the race check finds that ${added.findings[0]!.message}`;
  };
  return readBack(hunks, async (applied) => {
    try {
      const buffers = Object.fromEntries(files.map((file) => [file.path, patchedContent(file, applied)]));
      const patched = await loaded.withBuffers(buffers);
      if (loaded.fortran === undefined) await patched.inspect(["-fsyntax-only", "-fopenmp"]);
      else await loaded.withBuffers(buffers, { lowersDirectives: true });
      return await newRaceIn(patched);
    } catch (error) {
      if (error instanceof InputError) return error.diagnostic.message;
      throw error;
    }
  });
}
