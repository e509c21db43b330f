#include <float.h>

/* The largest value in each window of 3 by 3, at every second pixel. */
void max_pool(int planes, int h, int w, const float *in, float *out) {
  const int oh = (h - 3) / 2 + 1, ow = (w - 3) / 2 + 1;
  for (int p = 0; p < planes; p++, in += h * w)
    for (int y = 0; y < oh; y++)
      for (int x = 0; x < ow; x++) {
        float most = -FLT_MAX;
        for (int i = 0; i < 3; i++)
          for (int j = 0; j < 3; j++) {
            const float v = in[(2 * y + i) * w + 2 * x + j];
            most = v > most ? v : most;
          }
        *out++ = most;
      }
}
