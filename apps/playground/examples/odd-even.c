void odd_even(int n, float *a) {
  for (int i = 0; i < n; i++)
    a[2 * i] = a[4 * i + 1];
}
