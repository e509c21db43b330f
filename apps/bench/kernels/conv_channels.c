/* A convolution layer without padding. Tensors are channel, row, column. */
void conv_channels(int filters, int channels, int height, int width, int ksize, const float *in,
                   const float *weights, const float *bias, float *out) {
  const int out_h = height - ksize + 1, out_w = width - ksize + 1;
  for (int f = 0; f < filters; f++)
    for (int y = 0; y < out_h; y++)
      for (int x = 0; x < out_w; x++) {
        float sum = bias[f];
        for (int c = 0; c < channels; c++)
          for (int ky = 0; ky < ksize; ky++)
            for (int kx = 0; kx < ksize; kx++)
              sum += in[(c * height + y + ky) * width + x + kx] *
                     weights[((f * channels + c) * ksize + ky) * ksize + kx];
        out[(f * out_h + y) * out_w + x] = sum;
      }
}
