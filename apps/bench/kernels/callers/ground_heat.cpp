#include "harness.h"
#include "../ground_heat.h"

void run(void) {
  const int steps = 80; // Even, so that the result ends in the watched buffer.
  Ground ground(150, 120, 60);
  fill_doubles(ground.temperature.data(), ground.temperature.size());
  fill_doubles(ground.diffusivity.data(), ground.diffusivity.size());
  while (again()) ground.advance(steps, 0.15);
}
