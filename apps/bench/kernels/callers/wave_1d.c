#include "harness.h"

void wave_1d(int steps, int n, float c, float *pressure, float *velocity);

void run(void) {
  const int n = 1000000;
  float *pressure = floats(n), *velocity = floats(n);
  while (again()) wave_1d(200, n, 0.5f, pressure, velocity);
}
