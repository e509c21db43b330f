// Explicit heat conduction through a block of soil with varying diffusivity and fixed boundary temperatures.
#include "ground_heat.h"

void Ground::advance(int steps, double dt) {
  next_ = temperature;
  for (int step = 0; step < steps; ++step) {
    for (int k = 1; k < nz_ - 1; ++k) {
      for (int j = 1; j < ny_ - 1; ++j) {
        for (int i = 1; i < nx_ - 1; ++i) {
          const int c = index(i, j, k);
          const double laplacian = temperature[index(i - 1, j, k)] + temperature[index(i + 1, j, k)] +
                                   temperature[index(i, j - 1, k)] + temperature[index(i, j + 1, k)] +
                                   temperature[index(i, j, k - 1)] + temperature[index(i, j, k + 1)] -
                                   6.0 * temperature[c];
          next_[c] = temperature[c] + dt * diffusivity[c] * laplacian;
        }
      }
    }
    temperature.swap(next_);
  }
}
