#include <stdlib.h>

/* Sum of absolute differences between a patch and each window of the scene. */
void template_match(const unsigned char *scene, int W, int H, const unsigned char *patch, int w, int h, int *sad) {
  int cols = W - w + 1;
  for (int y = 0; y + h <= H; y++)
    for (int x = 0; x + w <= W; x++) {
      int total = 0;
      for (int v = 0; v < h; v++)
        for (int u = 0; u < w; u++)
          total += abs(scene[(y + v) * W + (x + u)] - patch[v * w + u]);
      sad[y * cols + x] = total;
    }
}
