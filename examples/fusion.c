// The second loop looks one element ahead in what the first computes.
void slopes(int n, const float *restrict x, float *restrict y, float *restrict dy) {
  for (int i = 0; i < n; i++)
    y[i] = x[i] * x[i];
  for (int i = 0; i < n - 1; i++)
    dy[i] = y[i + 1] - y[i];
}
