#include "harness.h"

void american_put_grid(int nodes, int steps, double pu, double pm, double pd, const double *payoff,
                       double *value, double *work);

void run(void) {
  const int nodes = 4001, steps = 28000;
  double *payoff = doubles(nodes), *value = doubles(nodes), *work = doubles(nodes);
  /* A small rebate keeps the far tail clear of denormals. */
  for (int i = 0; i < nodes; i++) payoff[i] = 0.01 + (i < nodes / 2 ? 0.04 * (nodes / 2 - i) : 0);
  while (again()) american_put_grid(nodes, steps, 0.1668, 0.666665, 0.166534, payoff, value, work);
}
