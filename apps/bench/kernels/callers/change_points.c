#include "harness.h"

void change_points(int n, int segments, const double *sum, const double *sum_sq, double error[][n + 1],
                   int cut[][n + 1]);

void run(void) {
  const int n = 2200, segments = 16;
  double *series = doubles(n), *sum = doubles(n + 1), *sum_sq = doubles(n + 1);
  void *error = doubles(segments * (n + 1)), *cut = ints(segments * (n + 1), 1);
  sum[0] = sum_sq[0] = 0;
  for (int i = 0; i < n; i++) {
    sum[i + 1] = sum[i] + series[i];
    sum_sq[i + 1] = sum_sq[i] + series[i] * series[i];
  }
  while (again()) change_points(n, segments, sum, sum_sq, error, cut);
}
