/* The closed-shell Fock matrix: Coulomb and exchange integrals contracted with the density matrix. */
#include "fock_build.h"

double eri[NBASIS][NBASIS][NBASIS][NBASIS];
double hcore[NBASIS][NBASIS], density[NBASIS][NBASIS], fock[NBASIS][NBASIS];

void fock_build(void) {
  for (int mu = 0; mu < NBASIS; mu++)
    for (int nu = 0; nu < NBASIS; nu++) {
      fock[mu][nu] = hcore[mu][nu];
      for (int la = 0; la < NBASIS; la++)
        for (int si = 0; si < NBASIS; si++)
          fock[mu][nu] += density[la][si] * (2.0 * eri[mu][nu][la][si] - eri[mu][la][nu][si]);
    }
}
