void shift(int n, float *restrict a, const float *restrict b) {
  for (int i = 2; i < n; i++)
    a[i] = a[i - 2] + b[i];
}
