void smooth(int n, float *a) {
#pragma omp parallel for
  for (int i = 1; i < n; i++)
    a[i] = (a[i - 1] + a[i]) / 2;
}
