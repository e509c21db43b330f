import { type Remote, wrap } from "comlink";
import { type Outcome, problemOf } from "./outcome";

/** A worker that does one job at a time, and is replaced if it keeps on at a job that nobody wants any more. */
export class Background<Api> {
  #running: { worker: Worker; api: Remote<Api> } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** @param patience How long, in milliseconds, a cancelled job may go on. Finishing it saves starting anew. */
  constructor(
    readonly start: () => Worker,
    readonly patience: number,
  ) {}

  run<T>(job: (api: Remote<Api>) => Promise<Outcome<T>>, signal?: AbortSignal): Promise<Outcome<T>> {
    const result = this.#queue.then(() => (signal?.aborted ? { problems: [] } : this.#begin(job, signal)));
    this.#queue = result;
    return result;
  }

  #begin<T>(job: (api: Remote<Api>) => Promise<Outcome<T>>, signal?: AbortSignal): Promise<Outcome<T>> {
    if (this.#running === undefined) {
      const worker = this.start();
      this.#running = { worker, api: wrap<Api>(worker) };
    }
    const { worker, api } = this.#running;
    let resolve: (outcome: Outcome<T>) => void;
    const promise = new Promise<Outcome<T>>((settle) => {
      resolve = settle;
    });
    const stop = (message: string): void => {
      worker.terminate();
      this.#running = undefined;
      resolve({ problems: [{ message }] });
    };
    let timer: number | undefined;
    const cancel = (): void => {
      timer = window.setTimeout(stop, this.patience, "cancelled");
    };
    signal?.addEventListener("abort", cancel);
    worker.onerror = () =>
      stop("A part of the playground could not be loaded. Check the connection, then edit again.");
    job(api).then(
      (outcome) => resolve(outcome),
      (error: unknown) => stop(problemOf(error).message),
    );
    return promise.finally(() => {
      signal?.removeEventListener("abort", cancel);
      window.clearTimeout(timer);
    });
  }
}
