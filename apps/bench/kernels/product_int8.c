#include <stdint.h>

/* Quantised product with 32-bit accumulators. */
void product_int8(int rows, int cols, int depth, const uint8_t *lhs, const int8_t *rhs, int32_t *out) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++) {
      int32_t acc = 0;
      for (int d = 0; d < depth; d++) acc += lhs[r * depth + d] * rhs[d * cols + c];
      out[r * cols + c] = acc;
    }
}
