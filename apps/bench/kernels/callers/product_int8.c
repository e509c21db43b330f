#include <stdint.h>

#include "harness.h"

void product_int8(int rows, int cols, int depth, const uint8_t *lhs, const int8_t *rhs, int32_t *out);

void run(void) {
  const int rows = 450, cols = 470, depth = 490;
  uint8_t *lhs = bytes(rows * depth, 256);
  int8_t *rhs = (int8_t *)bytes(depth * cols, 256);
  int32_t *out = ints(rows * cols, 1);
  while (again()) product_int8(rows, cols, depth, lhs, rhs, out);
}
