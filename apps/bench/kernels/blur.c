#include "blur.h"

/* A binomial filter down each column. */
void blur_vertically(const struct image *src, struct image *dst) {
  const unsigned char *in = src->pixels;
  unsigned char *out = dst->pixels;
  const int w = src->width, h = src->height, s = src->stride;
  for (int x = 0; x < w; x++)
    for (int y = 2; y < h - 2; y++) {
      int v = in[(y - 2) * s + x] + 4 * in[(y - 1) * s + x] + 6 * in[y * s + x] + 4 * in[(y + 1) * s + x] +
              in[(y + 2) * s + x];
      out[y * s + x] = (unsigned char)((v + 8) >> 4);
    }
}
