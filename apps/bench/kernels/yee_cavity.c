/* Steps Maxwell's equations on a 2-D Yee grid in a metal cavity, with a point source at the centre. */
#include "yee_cavity.h"

double ez[NX][NY], hx[NX][NY], hy[NX][NY], cb[NX][NY];

void yee_cavity(int nsteps, const double *pulse) {
  int n, i, j;

  for (n = 0; n < nsteps; n++) {
    for (i = 0; i < NX; i++)
      for (j = 0; j < NY - 1; j++)
        hx[i][j] -= 0.5 * (ez[i][j + 1] - ez[i][j]);
    for (i = 0; i < NX - 1; i++)
      for (j = 0; j < NY; j++)
        hy[i][j] += 0.5 * (ez[i + 1][j] - ez[i][j]);
    for (i = 1; i < NX - 1; i++)
      for (j = 1; j < NY - 1; j++)
        ez[i][j] += cb[i][j] * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
    ez[NX / 2][NY / 2] += pulse[n];
  }
}
