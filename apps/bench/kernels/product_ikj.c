/* The loops are already in the order that vectorises. */
void product_ikj(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++) {
      const float scale = a[i * n + k];
      for (int j = 0; j < n; j++)
        c[i * n + j] += scale * b[k * n + j];
    }
}
