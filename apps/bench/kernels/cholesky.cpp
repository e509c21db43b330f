#include "cholesky.h"

#include <cmath>

// Column by column, in the lower triangle.
void Spd::Factor() {
  for (int j = 0; j < n_; ++j) {
    double d = a_[j * n_ + j];
    for (int k = 0; k < j; ++k) d -= a_[j * n_ + k] * a_[j * n_ + k];
    a_[j * n_ + j] = std::sqrt(d);
    for (int i = j + 1; i < n_; ++i) {
      double s = a_[i * n_ + j];
      for (int k = 0; k < j; ++k) s -= a_[i * n_ + k] * a_[j * n_ + k];
      a_[i * n_ + j] = s / a_[j * n_ + j];
    }
  }
}
