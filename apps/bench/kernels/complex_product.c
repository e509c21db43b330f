#include "complex_product.h"

void zmul(unsigned n, const cplx *a, const cplx *b, cplx *c) {
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < n; j++) {
      double re = 0, im = 0;
      for (size_t k = 0; k < n; k++) {
        re += a[i * n + k].re * b[k * n + j].re - a[i * n + k].im * b[k * n + j].im;
        im += a[i * n + k].re * b[k * n + j].im + a[i * n + k].im * b[k * n + j].re;
      }
      c[i * n + j].re = re;
      c[i * n + j].im = im;
    }
  }
}
