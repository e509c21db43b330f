int count(int n, const int *a) {
  int hits = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    hits += a[i] > 0;
  return hits;
}
