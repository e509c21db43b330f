/* Depthwise convolution, with channels last in memory and first in the loops. */
void depthwise(const float *src, const float *taps, float *dst, int H, int W, int C) {
  for (int c = 0; c < C; ++c)
    for (int i = 0; i < H - 2; ++i)
      for (int j = 0; j < W - 2; ++j) {
        float s = 0;
        for (int a = 0; a < 3; ++a)
          for (int b = 0; b < 3; ++b) s += src[((i + a) * W + j + b) * C + c] * taps[(a * 3 + b) * C + c];
        if (s < 0) s = 0;
        if (s > 6) s = 6;
        dst[(i * (W - 2) + j) * C + c] = s;
      }
}
