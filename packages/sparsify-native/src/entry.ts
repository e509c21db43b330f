/**
 * Wraps the exported C of a kernel for the FFI. The frame is an array of doubles: first the {@link frameHeader}, then
 * the result's shape if it must be given, then the sizes and addresses of each input. The kernel overwrites it with
 * the addresses of the outputs' arrays.
 */
import { arraysOf, fieldOf, type Program } from "@x/sparsify/internal";

/** The threads, the grain, the first free and last address of the arena, and the thread pool's function or 0. */
export const frameHeader = 5;

/** Smaller arrays come from the arena, which takes no call into JavaScript. */
const largestInArena = 4096;

const prelude = `#include <stddef.h>
#include <stdint.h>

typedef void host_task(const void *shared, int64_t chunk, int64_t thread);

static _Thread_local struct {
  int (*share)(host_task *run, host_task *finish, host_task *deliver, const void *shared, int64_t chunks, int64_t threads);
  double threads, grain, start, next, end;
  double (*allocate)(double count, double size, int number);
  void (*release)(double address);
} host;

static void *host_allocate(double count, double size, int number) {
  const double start = host.next;
  if (count * size > ${largestInArena} || host.end - start < ${largestInArena} + 64) return (void *)(uintptr_t)host.allocate(count, size, number);
  host.next += (double)((int64_t)(count * size) / 64 * 64 + 64);
  return (void *)(uintptr_t)start;
}

static void host_release(void *array) {
  const double address = (double)(uintptr_t)array;
  if (array && (address < host.start || address >= host.end)) host.release(address);
}

static void host_run_chunks(host_task *run, host_task *finish, host_task *deliver, const void *shared, int64_t chunks, int64_t threads) {
  if (chunks > 1 && threads > 1 && host.share(run, finish, deliver, shared, chunks, threads)) return;
  for (int64_t chunk = 0; chunk < chunks; chunk++) {
    run(shared, chunk, 0);
    if (finish) finish(shared, chunk, 0), deliver(shared, chunk, 0);
  }
}

#define LOOPSCOPE_RUN_CHUNKS host_run_chunks
#define LOOPSCOPE_POSITION int32_t
#define LOOPSCOPE_THREADS (int64_t)host.threads
#define LOOPSCOPE_GRAIN (int64_t)host.grain
#define LOOPSCOPE_ALLOCATE(count, size, number) host_allocate(count, size, number)
#define LOOPSCOPE_SHRINK(array, bytes) (array)
#define LOOPSCOPE_FREE(array) host_release(array)
`;

export function withEntry(kernel: string, { inputs, outputs, givenShape }: Program): string {
  let slot = frameHeader;
  const sizes = (tensor: string, shape: readonly unknown[]) =>
    shape.map((_, dimension) => `${tensor}.shape[${dimension}] = (int64_t)frame[${slot++}];`);
  const lines = [
    "host.threads = frame[0], host.grain = frame[1], host.start = host.next = frame[2], host.end = frame[3];",
    "host.share = (void *)(uintptr_t)frame[4], host.allocate = allocate, host.release = release;",
    `loopscope_tensor inputs[${inputs.length + 1}], results[${outputs.length}];`,
    ...sizes(`results[${outputs.length - 1}]`, givenShape ?? []),
    ...inputs.flatMap((port, at) => [
      ...sizes(`inputs[${at}]`, port.shape),
      ...arraysOf(port).map(
        (array) => `inputs[${at}].${fieldOf(port, array)} = (void *)(uintptr_t)frame[${slot++}];`,
      ),
    ]),
    `const int status = LOOPSCOPE_KERNEL(${["results", ...inputs.map((_, at) => `&inputs[${at}]`)].join(", ")});`,
    "if (status != LOOPSCOPE_OK) return status;",
    ...outputs
      .flatMap((port, at) => arraysOf(port).map((array) => `results[${at}].${fieldOf(port, array)}`))
      .map((field, at) => `frame[${at}] = (double)(uintptr_t)${field};`),
    "return LOOPSCOPE_OK;",
  ];
  const head =
    "int loopscope_run(double *frame, double (*allocate)(double, double, int), void (*release)(double))";
  return `${prelude}\n${kernel}\n${head} {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}
