#include "harness.h"

void smoke_pressure(int n, int sweeps, float *p, const float *divergence);

void run(void) {
  const int n = 576, sweeps = 20;
  float *p = floats((n + 2) * (n + 2)), *divergence = floats((n + 2) * (n + 2));
  while (again()) smoke_pressure(n, sweeps, p, divergence);
}
