/* Propagates a 3-D acoustic wave with a fourth-order stencil, in two buffers that alternate with time. */
void seismic_shot(int nt, int nz, int ny, int nx, float u[2][nz][ny][nx], const float vel2[nz][ny][nx]) {
  const float c0 = -7.5f, c1 = 4.0f / 3.0f, c2 = -1.0f / 12.0f;
  for (int t = 0; t < nt; t++) {
    int cur = t % 2, nxt = (t + 1) % 2;
    for (int z = 2; z < nz - 2; z++)
      for (int y = 2; y < ny - 2; y++)
        for (int x = 2; x < nx - 2; x++) {
          float lap = c0 * u[cur][z][y][x];
          lap += c1 * (u[cur][z][y][x - 1] + u[cur][z][y][x + 1]);
          lap += c2 * (u[cur][z][y][x - 2] + u[cur][z][y][x + 2]);
          lap += c1 * (u[cur][z][y - 1][x] + u[cur][z][y + 1][x]);
          lap += c2 * (u[cur][z][y - 2][x] + u[cur][z][y + 2][x]);
          lap += c1 * (u[cur][z - 1][y][x] + u[cur][z + 1][y][x]);
          lap += c2 * (u[cur][z - 2][y][x] + u[cur][z + 2][y][x]);
          u[nxt][z][y][x] = 2.0f * u[cur][z][y][x] - u[nxt][z][y][x] + vel2[z][y][x] * lap;
        }
  }
}
