#include <stddef.h>

/* y has count samples, and x has count + taps - 1. */
void fir(const float *x, const float *h, float *y, size_t count, size_t taps)
{
  for (size_t n = 0; n < count; n++)
  {
    float acc = 0.f;
    for (size_t t = 0; t < taps; t++)
      acc += h[t] * x[n + taps - 1 - t];
    y[n] = acc;
  }
}
