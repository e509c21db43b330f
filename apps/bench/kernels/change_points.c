/* The least squared error of cutting a series into each number of flat segments, from its prefix sums. */
#include <float.h>

static double segment_error(const double *sum, const double *sum_sq, int from, int to) {
  double s = sum[to] - sum[from];
  return sum_sq[to] - sum_sq[from] - s * s / (to - from);
}

void change_points(int n, int segments, const double *sum, const double *sum_sq, double error[][n + 1],
                   int cut[][n + 1]) {
  for (int i = 1; i <= n; i++) error[0][i] = segment_error(sum, sum_sq, 0, i);
  for (int k = 1; k < segments; k++) {
    for (int i = k + 1; i <= n; i++) {
      error[k][i] = DBL_MAX;
      for (int j = k; j < i; j++) {
        double candidate = error[k - 1][j] + segment_error(sum, sum_sq, j, i);
        if (candidate < error[k][i]) {
          error[k][i] = candidate;
          cut[k][i] = j;
        }
      }
    }
  }
}
