import { Loader } from "../input/load";
import { drain, type Queue } from "./queue";

/** The life of a worker thread. */
export async function work(): Promise<void> {
  const { parentPort, workerData } = await import("node:worker_threads");
  const queue = workerData as Queue;
  await drain(queue, new Loader(queue.options), (update) => parentPort!.postMessage(update));
}
