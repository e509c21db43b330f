/* best[i][w] is the most that the first i items are worth within weight w. */
int knapsack(int items, int capacity, const int *weight, const int *value, int best[][capacity + 1]) {
  for (int i = 1; i <= items; i++)
    for (int w = 0; w <= capacity; w++) {
      best[i][w] = best[i - 1][w];
      if (weight[i - 1] <= w && best[i - 1][w - weight[i - 1]] + value[i - 1] > best[i][w])
        best[i][w] = best[i - 1][w - weight[i - 1]] + value[i - 1];
    }
  return best[items][capacity];
}
