#include "harness.h"

void distances(size_t queries, size_t points, size_t dim, const float *query, const float *point, float *out);

void run(void) {
  const size_t queries = 700, points = 1100, dim = 100;
  float *query = floats(queries * dim), *point = floats(points * dim), *out = floats(queries * points);
  while (again()) distances(queries, points, dim, query, point, out);
}
