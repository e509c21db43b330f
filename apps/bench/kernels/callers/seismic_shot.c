#include "harness.h"

void seismic_shot(int nt, int nz, int ny, int nx, float u[2][nz][ny][nx], const float vel2[nz][ny][nx]);

void run(void) {
  const int nt = 24, nz = 101, ny = 140, nx = 204;
  float *u = floats(2 * nz * ny * nx), *vel2 = floats(nz * ny * nx);
  for (int i = 0; i < nz * ny * nx; i++) vel2[i] = 0.05f + 0.1f * vel2[i];
  while (again()) seismic_shot(nt, nz, ny, nx, (void *)u, (void *)vel2);
}
