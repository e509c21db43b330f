#include "harness.h"

void pitch_difference(const float *audio, size_t frames, size_t hop, size_t window, size_t lags, float *out);

void run(void) {
  const size_t frames = 86, hop = 256, window = 1024, lags = 551;
  float *audio = floats(frames * hop + window + lags), *out = floats(frames * lags);
  while (again()) pitch_difference(audio, frames, hop, window, lags, out);
}
