#include <vector>

struct Box {
  float left, top, right, bottom;
  float area() const { return (right - left) * (bottom - top); }
};

void box_overlaps(const std::vector<Box> &anchors, const std::vector<Box> &targets, std::vector<float> &iou);
