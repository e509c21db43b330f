/* A causal, dilated 1-D convolution layer with a leaky ReLU, as in a neural audio model. */
void causal_dilated(int c_in, int c_out, int length, int taps, int dilation, const float in[c_in][length],
                    const float w[c_out][c_in][taps], const float bias[c_out], float out[c_out][length]) {
  for (int o = 0; o < c_out; o++) {
    for (int t = 0; t < length; t++) {
      float acc = bias[o];
      for (int c = 0; c < c_in; c++) {
        for (int k = 0; k < taps; k++) {
          int s = t - k * dilation;
          if (s >= 0) acc += w[o][c][k] * in[c][s];
        }
      }
      out[o][t] = acc < 0 ? 0.1f * acc : acc;
    }
  }
}
