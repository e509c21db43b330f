#include "harness.h"

void causal_dilated(int c_in, int c_out, int length, int taps, int dilation, const float in[c_in][length],
                    const float w[c_out][c_in][taps], const float bias[c_out], float out[c_out][length]);

void run(void) {
  const int c_in = 48, c_out = 64, length = 4800, taps = 3, dilation = 16;
  void *in = floats(c_in * length), *bias = floats(c_out), *out = floats(c_out * length);
  float *w = floats(c_out * c_in * taps);
  for (int i = 0; i < c_out * c_in * taps; i++) w[i] -= 0.5f;
  while (again()) causal_dilated(c_in, c_out, length, taps, dilation, in, (void *)w, bias, out);
}
