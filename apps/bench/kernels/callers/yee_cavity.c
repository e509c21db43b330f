#include "harness.h"
#include "../yee_cavity.h"

void run(void) {
  const int nsteps = 250;
  double *pulse = doubles(nsteps);
  fill_doubles((double *)ez, NX * NY);
  fill_doubles((double *)hx, NX * NY);
  fill_doubles((double *)hy, NX * NY);
  fill_doubles((double *)cb, NX * NY);
  for (int i = 0; i < NX; i++)
    for (int j = 0; j < NY; j++) cb[i][j] = 0.2 + 0.3 * cb[i][j];
  while (again()) yee_cavity(nsteps, pulse);
}
