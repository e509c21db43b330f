/* A convolution layer with any stride and padding. */
void conv_strided(const float *in, const float *weights, const float *bias, float *out, int channels, int size,
                  int filters, int k, int stride, int pad) {
  const int side = (size + 2 * pad - k) / stride + 1;
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < side; y++)
      for (int x = 0; x < side; x++) {
        float acc = bias ? bias[f] : 0.0f;
        for (int c = 0; c < channels; c++)
          for (int ky = 0; ky < k; ky++)
            for (int kx = 0; kx < k; kx++) {
              int iy = y * stride + ky - pad, ix = x * stride + kx - pad;
              if (iy < 0 || iy >= size || ix < 0 || ix >= size) continue;
              acc += in[(c * size + iy) * size + ix] * weights[((f * channels + c) * k + ky) * k + kx];
            }
        out[(f * side + y) * side + x] = acc;
      }
}
