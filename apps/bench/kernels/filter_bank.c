/* Runs each filter over a signal. A running index says where the next output goes. */
void filter_bank(const double *signal, int length, const double *taps, int filters, int width, double *out) {
  int next = 0;
  for (int f = 0; f < filters; f++)
    for (int t = 0; t + width <= length; t++) {
      double acc = 0;
      int k = 0;
      while (k < width) {
        acc += taps[f * width + k] * signal[t + k];
        k++;
      }
      out[next++] = acc;
    }
}
