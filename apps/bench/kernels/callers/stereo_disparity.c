#include "harness.h"

void stereo_disparity(int h, int w, int max_shift, const unsigned char left[h][w],
                      const unsigned char right[h][w], unsigned char disparity[h][w]);

void run(void) {
  const int h = 240, w = 320, max_shift = 32;
  void *left = bytes(h * w, 256), *right = bytes(h * w, 256), *disparity = bytes(h * w, 1);
  while (again()) stereo_disparity(h, w, max_shift, left, right, disparity);
}
