import { Background } from "../workers/background";
import type { KernelApi } from "../workers/kernel";

export const kernels: Background<KernelApi> = new Background(
  () => new Worker(new URL("../workers/kernel.ts", import.meta.url), { type: "module" }),
  300,
);
