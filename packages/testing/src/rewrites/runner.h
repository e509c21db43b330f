/* Included by a file of callers, in C or C++, which then defines `runs`. The program makes the runs from the one that its
 * first argument names, as many as the second says, and prints a hash of the result and of every array. Built with
 * -DTIMED, it repeats each call and prints the nanoseconds of one instead. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct run {
  double (*call)(long n, long m, long p, long steps);
  long n, m, p, steps, padding;
  unsigned overlap;
};
extern const struct run runs[];

enum { MOST_ARRAYS = 32, SHARED_BYTES = 1 << 26 };

static const struct run *current;
static struct array {
  char type; /* The first letter of the element's type. */
  char *data;
  size_t count;
} arrays[MOST_ARRAYS];
static int array_count;
static uint64_t state, hash;
static char *shared;
int took_new_loops;

static size_t bytes_of(char type) { return type == 'd' ? 8 : type == 'u' ? 1 : 4; }

static uint32_t next_random(void) { return (uint32_t)((state = state * 6364136223846793005u + 1) >> 33); }

static long leading_dimension(long columns) { return columns + current->padding < 0 ? 0 : columns + current->padding; }

/* Reals lie between -1 and 1, and integers from 0 to 31. */
static void fill(struct array array) {
  for (size_t k = 0; k < array.count; k++) {
    const uint32_t value = next_random();
    if (array.type == 'd') ((double *)array.data)[k] = value / 1073741827.0 - 1;
    else if (array.type == 'f') ((float *)array.data)[k] = (float)(value / 1073741827.0 - 1);
    else if (array.type == 'i') ((int *)array.data)[k] = value & 31;
    else array.data[k] = value & 31;
  }
}

/* All NaNs count as one: a compiler may swap the operands of a sum, which changes a NaN's sign. */
static void mix(double value) {
  uint64_t bits = 1;
  if (value == value) memcpy(&bits, &value, sizeof bits);
  hash = (hash ^ hash >> 29 ^ bits) * 1099511628211u + 1;
}

static void mix_array(struct array array) {
  for (size_t k = 0; k < array.count; k++)
    mix(array.type == 'd'   ? ((double *)array.data)[k]
        : array.type == 'f' ? ((float *)array.data)[k]
        : array.type == 'i' ? ((int *)array.data)[k]
                            : array.data[k]);
}

/* In a run with overlap, an array begins with an earlier one, just after that, at its last element or halfway in. */
static inline void *new_array(char type, long count) {
  struct array array = {type, shared, (size_t)count};
  if (!current->overlap) array.data = (char *)malloc(count * bytes_of(type));
  else if (array_count > 0) {
    const struct array other = arrays[next_random() % array_count], last = arrays[array_count - 1];
    const size_t offsets[] = {0, 1, 3, other.count / 2, other.count - (other.count > 0)};
    const int is_apart = next_random() % 3 == 0;
    array.data = is_apart ? last.data + last.count * bytes_of(type) : other.data + offsets[next_random() % 5] * bytes_of(type);
    if (array.data + count * bytes_of(type) > shared + SHARED_BYTES) abort();
  }
  fill(arrays[array_count++] = array);
  return array.data;
}

#ifdef __cplusplus
#include <vector>

/* Vectors overlap only by being the same one, which needs an earlier one that is long enough. */
template <class T> struct Vector {
  static inline std::vector<T> *previous;
  std::vector<T> own, *used = &own;
  char type;

  Vector(char type, long count) : own(count), type(type) {
    fill({type, (char *)own.data(), own.size()});
    if (current->overlap && previous && previous->size() >= own.size() && next_random() % 2) used = previous;
    previous = used;
  }
  ~Vector() {
    mix_array({type, (char *)own.data(), own.size()});
    previous = nullptr;
  }
  std::vector<T> &operator*() { return *used; }
};
#endif

#ifdef TIMED
#include <time.h>
#ifdef __SSE__
#include <xmmintrin.h>
/* Repeated calls shrink some values, and subnormal ones would be all that is timed. */
__attribute__((constructor)) static void flush_subnormals(void) { _mm_setcsr(_mm_getcsr() | 0x8040); }
#endif

enum { BATCHES = 3, BATCH_NANOSECONDS = 200000 };

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

/* Doubles a batch of calls until the clock can time it, and gives the time of a call in the shortest batch. */
#define CALL(call)                                                   \
  ({                                                                 \
    double shortest = 1e18;                                          \
    for (long batches = 0, count = 1; batches < BATCHES;) {          \
      const double start = nanoseconds();                            \
      for (long repeat = 0; repeat < count; repeat++) call;          \
      const double time = nanoseconds() - start;                     \
      if (time / count < shortest) shortest = time / count;          \
      if (time < BATCH_NANOSECONDS) count *= 2;                      \
      else batches++;                                                \
    }                                                                \
    shortest;                                                        \
  })
#else
#define CALL(call) (call)
#endif

int main(int argc, char **argv) {
  static double storage[SHARED_BYTES / sizeof(double)];
  shared = (char *)storage;
  long left = argc > 2 ? atol(argv[2]) : -1;
  for (current = runs + (argc > 1 ? atoi(argv[1]) : 0); current->call && left-- != 0; current++) {
    state = current->overlap + 1;
    hash = array_count = took_new_loops = 0;
    const double result = current->call(current->n, current->m, current->p, current->steps);
#ifdef TIMED
    printf("%f", result);
#else
    mix(result);
    for (int k = 0; k < array_count; k++) mix_array(arrays[k]);
    printf("%llx", (unsigned long long)hash);
#endif
    for (int k = 0; k < array_count && !current->overlap; k++) free(arrays[k].data);
    puts(took_new_loops ? " in new loops" : "");
    fflush(stdout);
  }
  return 0;
}
