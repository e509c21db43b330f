#include "harness.h"

#include "../elastic_plate.h"

void run(void) {
  Plate plate{std::vector<Plate::Row>(900), std::vector<Plate::Row>(900), 0.1f};
  fill_floats(plate.height[0].data(), 900 * Plate::WIDTH);
  fill_floats(plate.speed[0].data(), 900 * Plate::WIDTH);
  while (again()) plate.advance(24);
}
