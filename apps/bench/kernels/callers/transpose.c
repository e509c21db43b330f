#include "harness.h"

void transpose(size_t rows, size_t cols, const float *src, float *dst);

void run(void) {
  const size_t rows = 3072, cols = 2560;
  float *src = floats(rows * cols), *dst = floats(rows * cols);
  while (again()) transpose(rows, cols, src, dst);
}
