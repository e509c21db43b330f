// Filters on 8-bit images whose rows are `stride` bytes apart.
#include <stdint.h>
#include <stdio.h>

void to_grey(int pixels, const uint8_t *restrict rgb, uint8_t *restrict grey) {
  for (int i = 0; i < pixels; i++) {
    grey[i] = (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8;
    rgb += 3;
  }
}

void blur_rows(int width, int height, int stride, const uint8_t *restrict in, uint8_t *restrict out) {
  for (int y = 0; y < height; y++)
    for (int x = 1; x < width - 1; x++) {
      const uint8_t *centre = &in[y * stride + x];
      out[y * stride + x] = (centre[-1] + 2 * centre[0] + centre[1]) / 4;
    }
}

// Rounds to black or white, and hands each pixel's error to its right neighbour.
void dither(int width, int height, int stride, uint8_t *image) {
  for (int y = 0; y < height; y++) {
    int error = 0;
    for (int x = 0; x < width; x++) {
      int wanted = image[y * stride + x] + error;
      image[y * stride + x] = wanted < 128 ? 0 : 255;
      error = wanted - image[y * stride + x];
    }
  }
}

void print_histogram(int pixels, const uint8_t *image) {
  int counts[256] = {0};
  for (int i = 0; i < pixels; i++)
    counts[image[i]]++;
  for (int level = 0; level < 256; level += 51)
    printf("%3d: %d\n", level, counts[level]);
}

int main(void) {
  enum { WIDTH = 320, HEIGHT = 200, PIXELS = WIDTH * HEIGHT };
  static uint8_t rgb[3 * PIXELS], grey[PIXELS], blurred[PIXELS];
  for (int i = 0; i < 3 * PIXELS; i++)
    rgb[i] = i % 251 * (i % 3 + 1);
  to_grey(PIXELS, rgb, grey);
  blur_rows(WIDTH, HEIGHT, WIDTH, grey, blurred);
  print_histogram(PIXELS, blurred);
  dither(WIDTH, HEIGHT, WIDTH, blurred);
  print_histogram(PIXELS, blurred);
  return 0;
}
