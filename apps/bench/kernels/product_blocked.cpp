#include <algorithm>

constexpr int BLOCK = 32;

// A product that its author has already blocked for the cache.
template <typename T> static void multiply(int n, const T *a, const T *b, T *c) {
  for (int ii = 0; ii < n; ii += BLOCK)
    for (int jj = 0; jj < n; jj += BLOCK)
      for (int kk = 0; kk < n; kk += BLOCK)
        for (int i = ii; i < std::min(ii + BLOCK, n); ++i)
          for (int j = jj; j < std::min(jj + BLOCK, n); ++j) {
            T sum = c[i * n + j];
            for (int k = kk; k < std::min(kk + BLOCK, n); ++k) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
          }
}

void product_blocked(int n, const double *a, const double *b, double *c) { multiply(n, a, b, c); }
