// `npm start`: installs and builds what is out of date, then runs the command where the user typed it.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const app = fileURLToPath(new URL(".", import.meta.url));
const root = join(app, "../..");
const bundle = join(app, "dist/loopscope.js");
const lockfile = join(root, "pnpm-lock.yaml");

/** Standard input and output belong to the command, so a step gets neither. */
function step(title, cwd, program, ...args) {
  console.error(`${title} …`);
  const { status } = spawnSync(program, args, { cwd, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`error: ${title.toLowerCase()} failed`);
  process.exit(2);
}

function isInstalled() {
  const installed = join(root, "node_modules/.pnpm/lock.yaml");
  return existsSync(installed) && readFileSync(installed).equals(readFileSync(lockfile));
}

function isBuilt() {
  if (!existsSync(bundle)) return false;
  const packages = readdirSync(join(root, "packages")).map((name) => join(root, "packages", name));
  const sources = [join(app, "build"), ...[app, ...packages].map((folder) => join(folder, "src"))]
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
  const built = statSync(bundle).mtimeMs;
  return [lockfile, ...sources].every((path) => statSync(path).mtimeMs <= built);
}

if (!isBuilt()) {
  if (!isInstalled()) step("Installing Loopscope's dependencies", root, "npm", "run", "-s", "setup");
  step("Building Loopscope", app, process.execPath, "build/build.mjs");
}
if (process.env.npm_lifecycle_event === "start") process.chdir(process.env.INIT_CWD ?? ".");
await import(pathToFileURL(bundle).href);
