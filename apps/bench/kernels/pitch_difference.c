/* The squared difference between each audio frame and its delayed copies, as the YIN pitch tracker needs. */
#include <stddef.h>

void pitch_difference(const float *audio, size_t frames, size_t hop, size_t window, size_t lags, float *out) {
  for (size_t f = 0; f < frames; f++) {
    const float *frame = audio + f * hop;
    float *diff = out + f * lags;
    for (size_t tau = 0; tau < lags; tau++) {
      diff[tau] = 0;
      for (size_t i = 0; i < window; i++) {
        float delta = frame[i] - frame[i + tau];
        diff[tau] += delta * delta;
      }
    }
  }
}
