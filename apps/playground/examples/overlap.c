void scale(int n, float *dst, const float *src) {
  for (int i = 0; i < n; i++)
    dst[i] = 2 * src[i];
}
