/* One recurrence through the whole signal, so no other order is legal. */
void running_filter(int blocks, int length, float decay, float *signal) {
  float state = 0;
  for (int b = 0; b < blocks; b++)
    for (int i = 0; i < length; i++) {
      state = decay * state + signal[b * length + i];
      signal[b * length + i] = state;
    }
}
