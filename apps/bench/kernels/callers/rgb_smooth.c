#include "harness.h"

#include <stdint.h>

void rgb_smooth(const uint8_t *in, uint8_t *out, int width, int height, const int *weights, int taps);

void run(void) {
  const int width = 1900, height = 1100, taps = 11;
  uint8_t *in = bytes(3 * width * height, 256), *out = bytes(3 * width * height, 1);
  int *weights = ints(taps, 23);
  while (again()) rgb_smooth(in, out, width, height, weights, taps);
}
