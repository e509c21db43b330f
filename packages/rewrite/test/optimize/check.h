/* What the test programs share: data without a pattern, and a line of output for each call. */
#include <stdio.h>
#include <stdlib.h>

/* The tests make each rewritten nest count the runs of its original loops here. */
static int fallbacks;

static double next_value(void) {
  static unsigned state = 1;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) / 16777216.0 + 0.25;
}

#define FILLED(name, type)                                           \
  static inline type *name(size_t count, double scale) {             \
    type *data = (type *)malloc(count * sizeof(type) + 1);           \
    for (size_t i = 0; i < count; i++) data[i] = scale * next_value(); \
    return data;                                                     \
  }
FILLED(doubles, double)
FILLED(floats, float)
FILLED(ints, int)

static void show(const char *name, const void *data, size_t bytes) {
  unsigned long long hash = 14695981039346656037ull;
  for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const unsigned char *)data)[i]) * 1099511628211ull;
  printf("%s %llx %s\n", name, hash, fallbacks ? "slow" : "fast");
  fallbacks = 0;
}
