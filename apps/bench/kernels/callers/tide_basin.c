#include "harness.h"
#include "../tide_basin.h"

void run(void) {
  const int nx = 720, ny = 410, n = nx * ny;
  Basin basin = {nx, ny, 10.0, 0.5, 0.001, doubles(n), doubles(n), doubles(n), doubles(n)};
  for (int i = 0; i < n; i++) basin.depth[i] += 4;
  while (again()) tide_basin(&basin, 180);
}
