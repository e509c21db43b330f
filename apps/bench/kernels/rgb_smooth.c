#include <stdint.h>

#define AT(image, y, x, c) image[3 * ((y) * width + (x)) + (c)]

/* A weighted mean along each column of an RGB image. */
void rgb_smooth(const uint8_t *in, uint8_t *out, int width, int height, const int *weights, int taps) {
  for (int x = 0; x < width; x++)
    for (int y = 0; y <= height - taps; y++) {
      int r = 0, g = 0, b = 0;
      for (int t = 0; t < taps; t++) {
        r += weights[t] * AT(in, y + t, x, 0);
        g += weights[t] * AT(in, y + t, x, 1);
        b += weights[t] * AT(in, y + t, x, 2);
      }
      AT(out, y, x, 0) = r >> 8;
      AT(out, y, x, 1) = g >> 8;
      AT(out, y, x, 2) = b >> 8;
    }
}
