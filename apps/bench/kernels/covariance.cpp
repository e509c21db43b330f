#include <vector>

// Samples are rows. The upper triangle is computed, and mirrored.
void covariance(const std::vector<double> &data, const std::vector<double> &mean, std::vector<double> &cov,
                unsigned samples, unsigned features) {
  for (unsigned a = 0; a < features; ++a) {
    for (unsigned b = a; b < features; ++b) {
      double s = 0.0;
      for (unsigned t = 0; t < samples; ++t)
        s += (data[t * features + a] - mean[a]) * (data[t * features + b] - mean[b]);
      cov[a * features + b] = s / (samples - 1);
      cov[b * features + a] = s / (samples - 1);
    }
  }
}
