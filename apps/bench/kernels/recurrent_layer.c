/* A ReLU recurrent layer over a batch of sequences; h holds the initial state and then one for each step. */
void recurrent_layer(int steps, int batch, int n_in, int n_hid, const float *x, const float *w_ih,
                     const float *w_hh, const float *bias, float *h) {
  for (int t = 0; t < steps; t++) {
    for (int b = 0; b < batch; b++) {
      const float *input = x + (t * batch + b) * n_in;
      const float *prev = h + (t * batch + b) * n_hid;
      float *next = h + ((t + 1) * batch + b) * n_hid;
      for (int u = 0; u < n_hid; u++) {
        float acc = bias[u];
        for (int i = 0; i < n_in; i++) acc += w_ih[u * n_in + i] * input[i];
        for (int j = 0; j < n_hid; j++) acc += w_hh[u * n_hid + j] * prev[j];
        next[u] = acc > 0.0f ? acc : 0.0f;
      }
    }
  }
}
