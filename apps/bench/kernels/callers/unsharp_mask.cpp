#include "harness.h"
#include "../unsharp_mask.h"

void run(void) {
  const int w = 1920, h = 1080;
  Plane<float> src(w, h), tmp(w, h), dst(w, h);
  std::vector<float> taps(13);
  for (Plane<float> *plane : {&src, &tmp, &dst}) fill_floats(&(*plane)(0, 0), w * h);
  fill_floats(taps.data(), taps.size());
  while (again()) unsharp_mask(src, taps, 0.6f, tmp, dst);
}
