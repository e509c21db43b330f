#include "harness.h"

void rolling_volatility(int days, int assets, int window, const double ret[days][assets],
                        double vol[days][assets]);

void run(void) {
  const int days = 1008, assets = 503, window = 63;
  void *ret = doubles(days * assets), *vol = doubles(days * assets);
  while (again()) rolling_volatility(days, assets, window, ret, vol);
}
