import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives tests, and the commands that they run, a cache folder of their own, so that they never touch the user's. */
export default function useScratchCache(): () => void {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-test-cache-"));
  Object.assign(process.env, { LOOPSCOPE_CACHE: folder, XDG_CACHE_HOME: folder });
  return () => rmSync(folder, { recursive: true });
}
