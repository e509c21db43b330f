/* Stereo block matching: for each pixel, the shift with the smallest sum of absolute differences. */
#include <limits.h>
#include <stdlib.h>

#define HALF 3

void stereo_disparity(int h, int w, int max_shift, const unsigned char left[h][w],
                      const unsigned char right[h][w], unsigned char disparity[h][w]) {
  for (int y = HALF; y < h - HALF; y++) {
    for (int x = HALF + max_shift; x < w - HALF; x++) {
      int best = INT_MAX, best_shift = 0;
      for (int d = 0; d < max_shift; d++) {
        int sad = 0;
        for (int v = -HALF; v <= HALF; v++)
          for (int u = -HALF; u <= HALF; u++) sad += abs(left[y + v][x + u] - right[y + v][x + u - d]);
        if (sad < best) {
          best = sad;
          best_shift = d;
        }
      }
      disparity[y][x] = best_shift;
    }
  }
}
