#include "harness.h"

void recurrent_layer(int steps, int batch, int n_in, int n_hid, const float *x, const float *w_ih,
                     const float *w_hh, const float *bias, float *h);

void run(void) {
  const int steps = 20, batch = 32, n_in = 80, n_hid = 256;
  float *x = floats(steps * batch * n_in), *w_ih = floats(n_hid * n_in), *w_hh = floats(n_hid * n_hid);
  float *bias = floats(n_hid), *h = floats((steps + 1) * batch * n_hid);
  for (int i = 0; i < n_hid * n_in; i++) w_ih[i] -= 0.5f;
  for (int i = 0; i < n_hid * n_hid; i++) w_hh[i] = (w_hh[i] - 0.5f) / 8;
  while (again()) recurrent_layer(steps, batch, n_in, n_hid, x, w_ih, w_hh, bias, h);
}
