import { parentPort, workerData } from "node:worker_threads";
import { Loader } from "../input/load";
import { drain, type Queue } from "./queue";

const queue = workerData as Queue;
await drain(queue, new Loader(queue.options), (update) => parentPort!.postMessage(update));
