#define N 1500

/* Reaction and diffusion on fixed-size grids, two steps at a time. */
void react(int pairs, float rate, float u[N][N], float v[N][N]) {
  int s, r, c;
  for (s = 0; s < pairs; s++) {
    for (r = 1; r <= N - 2; r++)
      for (c = 1; c <= N - 2; c++) {
        float mean = 0.125f * (u[r-1][c-1] + u[r-1][c] + u[r-1][c+1] + u[r][c-1] + u[r][c+1] + u[r+1][c-1] + u[r+1][c] + u[r+1][c+1]);
        v[r][c] = mean + rate * u[r][c] * (1 - u[r][c]);
      }
    for (r = 1; r <= N - 2; r++)
      for (c = 1; c <= N - 2; c++) {
        float mean = 0.125f * (v[r-1][c-1] + v[r-1][c] + v[r-1][c+1] + v[r][c-1] + v[r][c+1] + v[r+1][c-1] + v[r+1][c] + v[r+1][c+1]);
        u[r][c] = mean + rate * v[r][c] * (1 - v[r][c]);
      }
  }
}
