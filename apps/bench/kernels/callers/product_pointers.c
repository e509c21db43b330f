#include "harness.h"

void product_pointers(const float *a, const float *b, float *c, int rows, int inner, int columns);

void run(void) {
  const int rows = 410, inner = 390, columns = 430;
  float *a = floats(rows * inner), *b = floats(inner * columns), *c = floats(rows * columns);
  while (again()) product_pointers(a, b, c, rows, inner, columns);
}
