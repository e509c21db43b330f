/* The global alignment score of two proteins, with a substitution matrix and affine gap penalties. */
#define NEG (-1000000000)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define AT(i, j) ((i) * (m + 1) + (j))

int affine_gaps(const unsigned char *a, int n, const unsigned char *b, int m, const int subst[20][20],
                int open, int extend, int *best, int *ins, int *del) {
  best[0] = 0;
  for (int i = 1; i <= n; i++) {
    best[AT(i, 0)] = -open - (i - 1) * extend;
    ins[AT(i, 0)] = NEG;
  }
  for (int j = 1; j <= m; j++) {
    best[AT(0, j)] = -open - (j - 1) * extend;
    del[AT(0, j)] = NEG;
  }
  for (int i = 1; i <= n; i++) {
    for (int j = 1; j <= m; j++) {
      ins[AT(i, j)] = MAX(ins[AT(i, j - 1)] - extend, best[AT(i, j - 1)] - open);
      del[AT(i, j)] = MAX(del[AT(i - 1, j)] - extend, best[AT(i - 1, j)] - open);
      int match = best[AT(i - 1, j - 1)] + subst[a[i - 1]][b[j - 1]];
      best[AT(i, j)] = MAX(match, MAX(ins[AT(i, j)], del[AT(i, j)]));
    }
  }
  return best[AT(n, m)];
}
