/* Two half steps, from a to b and back. */
void smooth_3d(int sweeps, int n, float a[n][n][n], float b[n][n][n]) {
  for (int s = 0; s < sweeps; s++) {
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          b[z][y][x] = (a[z - 1][y][x] + a[z + 1][y][x] + a[z][y - 1][x] + a[z][y + 1][x] + a[z][y][x - 1] +
                        a[z][y][x + 1]) * (1.0f / 6);
    for (int z = 1; z < n - 1; z++)
      for (int y = 1; y < n - 1; y++)
        for (int x = 1; x < n - 1; x++)
          a[z][y][x] = (b[z - 1][y][x] + b[z + 1][y][x] + b[z][y - 1][x] + b[z][y + 1][x] + b[z][y][x - 1] +
                        b[z][y][x + 1]) * (1.0f / 6);
  }
}
