// The root's `prepare`. When npm installs Loopscope from a git URL, it bundles the command in npm's temporary clone.
import { execFileSync } from "node:child_process";
import { basename } from "node:path";

// pnpm runs `prepare` after each install, the one below included.
if (!basename(process.env.npm_execpath ?? "").startsWith("pnpm")) {
  // An outer `npm install -g` would make the inner install global too.
  const { npm_config_global: _, npm_config_prefix: __, ...inherited } = process.env;
  // CI lets pnpm replace npm's node_modules without asking.
  const options = { env: { ...inherited, CI: "true" }, stdio: ["ignore", 2, 2] };
  for (const args of [
    ["install", "--frozen-lockfile", "--filter", "loopscope", "--filter", "@x/cli..."],
    ["--filter", "@x/cli", "build"],
  ]) {
    execFileSync("npm", ["run", "-s", "pnpm", "--", ...args], options);
  }
}
