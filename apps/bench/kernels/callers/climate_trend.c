#include "harness.h"

void climate_trend(int nt, int nlat, int nlon, const double year[nt], const float temp[nt][nlat][nlon],
                   float slope[nlat][nlon], float intercept[nlat][nlon]);

void run(void) {
  const int nt = 480, nlat = 180, nlon = 360;
  double *year = doubles(nt);
  void *temp = floats(nt * nlat * nlon), *slope = floats(nlat * nlon), *intercept = floats(nlat * nlon);
  for (int t = 0; t < nt; t++) year[t] = t / 12.0;
  while (again()) climate_trend(nt, nlat, nlon, year, temp, slope, intercept);
}
