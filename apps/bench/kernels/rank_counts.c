/* How many points dominate each one, and how many such pairs there are in all. */
long rank_counts(int n, const float *cost, const float *time, int *rank) {
  long pairs = 0;
  int i, j;
  for (i = 0; i < n; i++) {
    rank[i] = 0;
    for (j = 0; j < n; j++)
      if (j != i && cost[j] <= cost[i] && time[j] < time[i]) {
        rank[i]++;
        pairs++;
      }
  }
  return pairs;
}
