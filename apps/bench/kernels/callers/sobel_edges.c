#include "harness.h"

void sobel_edges(const unsigned char *src, unsigned char *dst, int width, int height, int pitch);

void run(void) {
  const int width = 9500, height = 6336, pitch = 9536;
  unsigned char *src = bytes(pitch * height, 128), *dst = bytes(pitch * height, 256);
  while (again()) sobel_edges(src, dst, width, height, pitch);
}
