#include "harness.h"

#include <stdint.h>

void colour_filter(const uint8_t *src, uint8_t *dst, int width, int height, int channels, const float *kernel, int radius);

void run(void) {
  const int width = 800, height = 600;
  uint8_t *src = bytes(width * height * 3, 30), *dst = bytes(width * height * 3, 1);
  float *kernel = floats(25);
  while (again()) colour_filter(src, dst, width, height, 3, kernel, 2);
}
