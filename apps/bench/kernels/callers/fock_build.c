#include "harness.h"
#include "../fock_build.h"

void run(void) {
  fill_doubles((double *)eri, NBASIS * NBASIS * NBASIS * NBASIS);
  fill_doubles((double *)hcore, NBASIS * NBASIS);
  fill_doubles((double *)density, NBASIS * NBASIS);
  fill_doubles((double *)fock, NBASIS * NBASIS);
  while (again()) fock_build();
}
