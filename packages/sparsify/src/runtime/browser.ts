import { Engine, type EngineOptions } from "./engine";
import type { WorkerHost } from "./pool";

/**
 * An engine whose kernels run on web workers, by default one thread for each core. A page without
 * cross-origin isolation can't share memory with workers, and gets one thread.
 */
export function createBrowserEngine(options: EngineOptions = {}): Engine {
  if (!globalThis.crossOriginIsolated) return new Engine(options);
  const host: WorkerHost = {
    mayBlock: typeof document === "undefined",
    start(source, setup, failed) {
      const script = new Blob([`${source}\nonmessage = ({ data }) => work(data);`], {
        type: "text/javascript",
      });
      const url = URL.createObjectURL(script);
      const worker = new Worker(url);
      worker.onerror = failed;
      worker.postMessage(setup);
      return () => {
        worker.terminate();
        URL.revokeObjectURL(url);
      };
    },
  };
  return new Engine({ ...options, threads: options.threads ?? navigator.hardwareConcurrency }, host);
}
