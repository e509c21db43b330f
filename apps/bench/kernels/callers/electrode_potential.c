#include "harness.h"
#include "../electrode_potential.h"

void run(void) {
  fill_doubles((double *)phi, ROWS * COLS);
  for (int i = 0; i < 20; i++)
    for (int j = 200; j < 700; j++) electrode[250 + i][j] = electrode[430 + i][j] = 1;
  while (again()) electrode_potential(80, 1.7);
}
