// The intersection over union of every anchor box with every target box.
#include "box_overlaps.h"

#include <algorithm>

void box_overlaps(const std::vector<Box> &anchors, const std::vector<Box> &targets, std::vector<float> &iou) {
  for (std::size_t i = 0; i < anchors.size(); ++i) {
    const Box &a = anchors[i];
    for (std::size_t j = 0; j < targets.size(); ++j) {
      const Box &b = targets[j];
      const float w = std::min(a.right, b.right) - std::max(a.left, b.left);
      const float h = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
      float overlap = 0.0f;
      if (w > 0 && h > 0) overlap = w * h / (a.area() + b.area() - w * h);
      iou[i * targets.size() + j] = overlap;
    }
  }
}
