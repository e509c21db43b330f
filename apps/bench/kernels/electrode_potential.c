/* Red-black over-relaxation of the electric potential, in place, holding the electrodes' cells fixed. */
#include "electrode_potential.h"

double phi[ROWS][COLS];
int electrode[ROWS][COLS];

void electrode_potential(int iterations, double omega) {
  for (int it = 0; it < iterations; it++) {
    for (int colour = 0; colour < 2; colour++) {
      for (int i = 1; i < ROWS - 1; i++) {
        for (int j = 1 + (i + colour) % 2; j < COLS - 1; j += 2) {
          if (!electrode[i][j]) {
            double average = 0.25 * (phi[i - 1][j] + phi[i + 1][j] + phi[i][j - 1] + phi[i][j + 1]);
            phi[i][j] += omega * (average - phi[i][j]);
          }
        }
      }
    }
  }
}
