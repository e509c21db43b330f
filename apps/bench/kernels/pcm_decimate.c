/* Low-pass filters and downsamples interleaved 16-bit audio in Q15 fixed point, with saturation. */
static short saturate(int v) {
  if (v > 32767) return 32767;
  if (v < -32768) return -32768;
  return (short)v;
}

void pcm_decimate(const short *in, short *out, long out_frames, int channels, const short *coef, int ntaps,
                  int factor) {
  long n;
  int ch, k, acc;

  for (n = 0; n < out_frames; n++) {
    for (ch = 0; ch < channels; ch++) {
      acc = 1 << 14;
      for (k = 0; k < ntaps; k++) acc += coef[k] * in[(n * factor + k) * channels + ch];
      out[n * channels + ch] = saturate(acc >> 15);
    }
  }
}
