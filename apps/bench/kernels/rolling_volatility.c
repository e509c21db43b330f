/* The annualised standard deviation of each asset's daily returns over a trailing window. */
#include <math.h>

void rolling_volatility(int days, int assets, int window, const double ret[days][assets],
                        double vol[days][assets]) {
  for (int a = 0; a < assets; a++) {
    for (int t = window - 1; t < days; t++) {
      double mean = 0.0;
      for (int s = t - window + 1; s <= t; s++) mean += ret[s][a];
      mean /= window;
      double ss = 0.0;
      for (int s = t - window + 1; s <= t; s++) ss += (ret[s][a] - mean) * (ret[s][a] - mean);
      vol[t][a] = sqrt(252.0 * ss / (window - 1));
    }
  }
}
