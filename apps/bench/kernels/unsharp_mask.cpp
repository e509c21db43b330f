// Sharpens an image by adding its difference from a separable Gaussian blur, with clamped edges.
#include "unsharp_mask.h"

#include <algorithm>

void unsharp_mask(const Plane<float> &src, const std::vector<float> &taps, float amount, Plane<float> &tmp,
                  Plane<float> &dst) {
  const int w = src.width(), h = src.height(), radius = int(taps.size()) / 2;
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      float sum = 0;
      for (int k = -radius; k <= radius; ++k) sum += taps[k + radius] * src(std::clamp(x + k, 0, w - 1), y);
      tmp(x, y) = sum;
    }
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      float sum = 0;
      for (int k = -radius; k <= radius; ++k) sum += taps[k + radius] * tmp(x, std::clamp(y + k, 0, h - 1));
      dst(x, y) = src(x, y) + amount * (src(x, y) - sum);
    }
}
