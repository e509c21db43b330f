/* Prices an American put by explicit finite differences in log price, with early exercise at each step. */
#include <math.h>

void american_put_grid(int nodes, int steps, double pu, double pm, double pd, const double *payoff,
                       double *value, double *work) {
  for (int i = 0; i < nodes; i++) value[i] = payoff[i];
  for (int t = steps - 1; t >= 0; t--) {
    for (int i = 1; i < nodes - 1; i++) work[i] = pu * value[i + 1] + pm * value[i] + pd * value[i - 1];
    work[0] = payoff[0];
    work[nodes - 1] = work[nodes - 2];
    for (int i = 0; i < nodes; i++) value[i] = fmax(work[i], payoff[i]);
  }
}
