/* Leapfrog on a staggered grid: velocity, then pressure. */
void wave_1d(int steps, int n, float c, float *pressure, float *velocity) {
  for (int step = 1; step <= steps; step++) {
    for (int i = 0; i < n - 1; i++) velocity[i] -= c * (pressure[i + 1] - pressure[i]);
    for (int i = 1; i < n - 1; i++) pressure[i] -= c * (velocity[i] - velocity[i - 1]);
  }
}
