import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../..", import.meta.url));

type Ranges = Readonly<Record<string, string>>;

/** A package of the workspace: its `package.json`, and where that is. */
export interface Package {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  readonly private?: boolean;
  readonly exports?: Readonly<Record<string, unknown>>;
  readonly dependencies?: Ranges;
  readonly peerDependencies?: Ranges;
}

function packagesIn(parent: string): Package[] {
  // Git leaves the `node_modules` of a package that was removed.
  return readdirSync(join(root, parent))
    .filter((name) => existsSync(join(root, parent, name, "package.json")))
    .map((name) => {
      const folder = join(root, parent, name);
      return { ...JSON.parse(readFileSync(join(folder, "package.json"), "utf8")), folder };
    });
}

export const packages = [...packagesIn("packages"), ...packagesIn("apps")];
export const published = packages.filter((each) => !each.private);
export const libraries = published.filter((each) => each.exports !== undefined);

export function packageNamed(name: string): Package {
  const found = packages.find((each) => each.name === name);
  if (found === undefined) throw new Error(`the workspace has no ${name}`);
  return found;
}

/** What must be installed beside a package, peers included. */
export function requirementsOf({ dependencies, peerDependencies }: Package): string[] {
  return Object.keys({ ...dependencies, ...peerDependencies });
}

/** A package, and all those of the workspace that it needs. */
export function withRequirements(start: Package): Package[] {
  const found = new Set([start]);
  for (const each of found) {
    for (const name of requirementsOf(each)) if (name.startsWith("@x/")) found.add(packageNamed(name));
  }
  return [...found];
}

/** The names that import a library's entry points, such as `@x/scev` and `@x/scev/ir`. */
export function entriesOf({ name, exports }: Package): string[] {
  return Object.keys(exports ?? {})
    .filter((path) => path !== "./package.json")
    .map((path) => name + path.slice(".".length));
}

/** The native back end runs a C compiler and loads its output, so it has no portable part. */
export function needsNode(entry: string): boolean {
  return entry.endsWith("/node") || entry === "@x/sparsify-native";
}

/** The paths of a package's built files with this ending. */
export function builtFiles({ folder }: Package, ending: string): string[] {
  return readdirSync(join(folder, "dist"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, "dist", name));
}

/** Where `npm run tarballs` puts a package. */
export function tarballOf({ name, version }: Package): string {
  return join(root, "tarballs", `${name.replace("@", "").replace("/", "-")}-${version}.tgz`);
}
