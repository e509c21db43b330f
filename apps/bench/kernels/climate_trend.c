/* The least-squares slope and intercept over time at each cell of a gridded temperature record. */
void climate_trend(int nt, int nlat, int nlon, const double year[nt], const float temp[nt][nlat][nlon],
                   float slope[nlat][nlon], float intercept[nlat][nlon]) {
  for (int lat = 0; lat < nlat; lat++) {
    for (int lon = 0; lon < nlon; lon++) {
      double sx = 0, sy = 0, sxx = 0, sxy = 0;
      for (int t = 0; t < nt; t++) {
        sx += year[t];
        sy += temp[t][lat][lon];
        sxx += year[t] * year[t];
        sxy += year[t] * temp[t][lat][lon];
      }
      double b = (nt * sxy - sx * sy) / (nt * sxx - sx * sx);
      slope[lat][lon] = b;
      intercept[lat][lon] = (sy - b * sx) / nt;
    }
  }
}
