/* Prints the shortest time of a call in milliseconds, and a checksum. With any argument it makes only one call. */
#include "harness.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_ARRAYS = 32, FEWEST_CALLS = 2, MOST_CALLS = 6, ENOUGH_MILLISECONDS = 60 };

static struct {
  unsigned char *data, *initial;
  size_t size;
} watched[MOST_ARRAYS];
static int arrays, calls, once;
static double started, shortest, total;

static void *allocate(size_t size) {
  void *memory = malloc(size);
  if (!memory) abort();
  return memory;
}

static void *watch(void *data, size_t size) {
  if (arrays == MOST_ARRAYS) abort();
  watched[arrays].data = data;
  watched[arrays++].size = size;
  return data;
}

/* The top 24 bits of a linear congruential generator. */
static int next_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (int)(state >> 40);
}

double *fill_doubles(double *array, size_t count) {
  for (size_t k = 0; k < count; k++) array[k] = (next_random() + 1) / 16777259.0;
  return watch(array, count * sizeof *array);
}

float *fill_floats(float *array, size_t count) {
  for (size_t k = 0; k < count; k++) array[k] = (float)((next_random() + 1) / 16777259.0);
  return watch(array, count * sizeof *array);
}

int *fill_ints(int *array, size_t count, int limit) {
  for (size_t k = 0; k < count; k++) array[k] = next_random() % limit;
  return watch(array, count * sizeof *array);
}

double *doubles(size_t count) { return fill_doubles(allocate(count * sizeof(double)), count); }
float *floats(size_t count) { return fill_floats(allocate(count * sizeof(float)), count); }
int *ints(size_t count, int limit) { return fill_ints(allocate(count * sizeof(int)), count, limit); }

unsigned char *bytes(size_t count, int limit) {
  unsigned char *array = allocate(count);
  for (size_t k = 0; k < count; k++) array[k] = (unsigned char)(next_random() % limit);
  return watch(array, count);
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

/* FNV-1a, eight bytes at a time, with a shift that brings high bits down. */
static unsigned long long checksum(void) {
  uint64_t hash = 14695981039346656037u;
  for (int k = 0; k < arrays; k++)
    for (size_t at = 0; at < watched[k].size; at += 8) {
      uint64_t word = 0;
      if (watched[k].size - at >= 8) memcpy(&word, watched[k].data + at, 8);
      else memcpy(&word, watched[k].data + at, watched[k].size - at);
      hash = (hash ^ word) * 1099511628211u;
      hash ^= hash >> 29;
    }
  return hash;
}

int again(void) {
  if (calls > 0) {
    const double time = milliseconds() - started;
    if (calls == 1 || time < shortest) shortest = time;
    total += time;
    if (once || calls == MOST_CALLS || (calls >= FEWEST_CALLS && total >= ENOUGH_MILLISECONDS)) {
      printf("%f %llx\n", shortest, checksum());
      return 0;
    }
  }
  for (int k = 0; k < arrays && !once; k++) {
    if (calls == 0) watched[k].initial = memcpy(allocate(watched[k].size), watched[k].data, watched[k].size);
    else memcpy(watched[k].data, watched[k].initial, watched[k].size);
  }
  calls++;
  started = milliseconds();
  return 1;
}

int main(int argc, char **argv) {
  (void)argv;
  once = argc > 1;
  run();
  return 0;
}
