#include "harness.h"
#include "../grey_dilation.h"

void run(void) {
  const int w = 800, h = 600;
  struct image in = {w, h, bytes(w * h, 256)}, out = {w, h, bytes(w * h, 256)}, disc = {9, 9, bytes(81, 2)};
  for (int j = -4; j <= 4; j++)
    for (int i = -4; i <= 4; i++) disc.pix[(j + 4) * 9 + i + 4] = i * i + j * j <= 18;
  while (again()) grey_dilation(&in, &disc, &out);
}
