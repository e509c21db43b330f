#include "elastic_plate.h"

// Leapfrog steps of a wave, on rows of a fixed width.
void Plate::advance(int steps) {
  const int rows = static_cast<int>(height.size());
  for (int step = 0; step != steps; ++step) {
    for (int x = 1; x < WIDTH - 1; ++x)
      for (int y = 1; y < rows - 1; ++y)
        speed[y][x] += stiffness * (height[y - 1][x] + height[y + 1][x] + height[y][x - 1] + height[y][x + 1] - 4 * height[y][x]);
    for (int y = 1; y < rows - 1; ++y)
      for (int x = 1; x < WIDTH - 1; ++x) height[y][x] += speed[y][x];
  }
}
