#include "harness.h"

void template_match(const unsigned char *scene, int W, int H, const unsigned char *patch, int w, int h, int *sad);

void run(void) {
  const int W = 900, H = 700, w = 13, h = 11;
  unsigned char *scene = bytes(W * H, 256), *patch = bytes(w * h, 256);
  int *sad = ints(W * H, 1);
  while (again()) template_match(scene, W, H, patch, w, h, sad);
}
