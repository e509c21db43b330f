static int min3(int a, int b, int c) {
  int m = a < b ? a : b;
  return m < c ? m : c;
}

/* Fills a table of (n + 1) by (m + 1) entries. */
int edit_distance(const char *s, int n, const char *t, int m, int *d) {
  const int w = m + 1;
  for (int j = 0; j <= m; j++) d[j] = j;
  for (int i = 1; i <= n; i++) {
    d[i * w] = i;
    for (int j = 1; j <= m; j++) {
      int cost = s[i - 1] == t[j - 1] ? 0 : 1;
      d[i * w + j] = min3(d[(i - 1) * w + j] + 1, d[i * w + j - 1] + 1, d[(i - 1) * w + j - 1] + cost);
    }
  }
  return d[n * w + m];
}
