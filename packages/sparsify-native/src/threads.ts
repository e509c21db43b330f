/**
 * The threads that all native kernels share. Threads claim chunks one by one, the caller among them, so a worker that
 * is asleep or has no core delays nothing. OpenMP's barrier waits for every thread, which on a busy machine takes
 * milliseconds.
 */
export const threadPoolSource = `#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

typedef void task(const void *shared, int64_t chunk, int64_t thread);

/* The job is written before the ticket, and stays until every chunk is done. */
static struct { task *run, *finish, *deliver; const void *shared; int64_t chunks; } job;
/* The threads that may take part, times 2^32, plus the chunks that none has claimed. */
static _Alignas(64) atomic_uint_fast64_t ticket;
static _Alignas(64) atomic_int_fast64_t finished, done;
static _Alignas(64) atomic_int sleeping;
static atomic_flag busy = ATOMIC_FLAG_INIT;
static int64_t workers;
static pthread_t handles[64];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;

/* An idle worker polls for so many nanoseconds, which bridges the gap between two kernels. */
enum { patience = 100000 };

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void await(atomic_int_fast64_t *counter, int64_t count) {
  for (int64_t start = 0; atomic_load(counter) != count;) {
    if (!start) start = now();
    else if (now() - start > patience) sched_yield();
  }
}

static int has_work(uint64_t seen, int64_t thread) { return (uint32_t)seen > 0 && thread < (int64_t)(seen >> 32); }

static void take_part(int64_t thread) {
  for (uint_fast64_t seen = atomic_load(&ticket); has_work(seen, thread);) {
    if (!atomic_compare_exchange_weak(&ticket, &seen, seen - 1)) continue;
    const int64_t chunk = job.chunks - (uint32_t)seen;
    job.run(job.shared, chunk, thread);
    if (job.finish) {
      await(&finished, chunk);
      job.finish(job.shared, chunk, thread);
      atomic_fetch_add(&finished, 1);
      job.deliver(job.shared, chunk, thread);
    }
    atomic_fetch_add(&done, 1);
    seen = atomic_load(&ticket);
  }
}

static void *work(void *number) {
  const int64_t thread = (intptr_t)number;
  for (;;) {
    take_part(thread);
    for (const int64_t start = now(); !has_work(atomic_load(&ticket), thread);) {
      if (now() - start < patience) continue;
      pthread_mutex_lock(&lock);
      atomic_fetch_add(&sleeping, 1);
      if (!has_work(atomic_load(&ticket), thread)) pthread_cond_wait(&posted, &lock);
      atomic_fetch_sub(&sleeping, 1);
      pthread_mutex_unlock(&lock);
      break;
    }
  }
  return NULL;
}

/* Signals are left to Node's threads. */
static void start_workers(int64_t count) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  while (workers < count && !pthread_create(&handles[workers], NULL, work, (void *)(intptr_t)(workers + 1))) workers++;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Unless another core is idle, Linux wakes a worker on the caller's, where the two would only take turns. */
static void keep_workers_away(void) {
#ifdef __linux__
  static int64_t core = -1, placed;
  cpu_set_t others;
  if (core == sched_getcpu() && placed == workers) return;
  core = sched_getcpu(), placed = workers;
  if (core < 0 || sched_getaffinity(0, sizeof others, &others) || CPU_COUNT(&others) < 2) return;
  CPU_CLR(core, &others);
  for (int64_t worker = 0; worker < workers; worker++) pthread_setaffinity_np(handles[worker], sizeof others, &others);
#endif
}

/* Returns 0 if another of Node's threads has the pool. */
static int share(task *run, task *finish, task *deliver, const void *shared, int64_t chunks, int64_t threads) {
  if (atomic_flag_test_and_set(&busy)) return 0;
  if (workers < threads - 1) start_workers(threads - 1);
  keep_workers_away();
  job.run = run, job.finish = finish, job.deliver = deliver, job.shared = shared, job.chunks = chunks;
  atomic_store(&finished, 0);
  atomic_store(&done, 0);
  atomic_store(&ticket, (uint64_t)threads << 32 | (uint64_t)chunks);
  if (atomic_load(&sleeping) > 0) {
    pthread_mutex_lock(&lock);
    pthread_cond_broadcast(&posted);
    pthread_mutex_unlock(&lock);
  }
  take_part(0);
  await(&done, chunks);
  atomic_flag_clear(&busy);
  return 1;
}

double loopscope_thread_pool(void) { return (double)(uintptr_t)share; }
`;
