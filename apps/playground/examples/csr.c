void scale_rows(int n, const int *start,
                double *restrict value, const double *d) {
  for (int i = 0; i < n; i++)
    for (int k = start[i]; k < start[i + 1]; k++)
      value[k] *= d[i];
}
