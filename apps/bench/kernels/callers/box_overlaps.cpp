#include "harness.h"
#include "../box_overlaps.h"

static std::vector<Box> boxes(int count) {
  const float *v = floats(4 * count);
  std::vector<Box> made;
  for (int i = 0; i < count; i++, v += 4)
    made.push_back({v[0], v[1], v[0] + 0.02f + 0.3f * v[2], v[1] + 0.02f + 0.3f * v[3]});
  return made;
}

void run(void) {
  std::vector<Box> anchors = boxes(65000), targets = boxes(500);
  std::vector<float> iou(anchors.size() * targets.size());
  fill_floats(iou.data(), iou.size());
  while (again()) box_overlaps(anchors, targets, iou);
}
