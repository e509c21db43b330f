#include <vector>

#include "harness.h"

void covariance(const std::vector<double> &data, const std::vector<double> &mean, std::vector<double> &cov,
                unsigned samples, unsigned features);

void run(void) {
  const unsigned samples = 900, features = 350;
  std::vector<double> data(samples * features), mean(features), cov(features * features);
  for (auto *v : {&data, &mean, &cov}) fill_doubles(v->data(), v->size());
  while (again()) covariance(data, mean, cov, samples, features);
}
