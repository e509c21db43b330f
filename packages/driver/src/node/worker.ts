// The entry point of a worker thread. A bundler must emit it as `worker.js`, beside the module that starts it.
import { workerData } from "node:worker_threads";
import workerpool from "workerpool";
import { combine } from "./combination";
import { Loader } from "./loader";
import { runTask, type Task } from "./task";

const loader = new Loader(workerData);
workerpool.worker({
  combine,
  run: (task: Task) => runTask(task, loader, (fraction) => workerpool.workerEmit(fraction)),
});
