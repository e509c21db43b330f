#include <stddef.h>

void transpose(size_t rows, size_t cols, const float *src, float *dst) {
  for (size_t r = 0; r < rows; r++)
    for (size_t c = 0; c < cols; c++)
      dst[c * rows + r] = src[r * cols + c];
}
