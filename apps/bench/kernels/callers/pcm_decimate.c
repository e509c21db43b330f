#include "harness.h"

void pcm_decimate(const short *in, short *out, long out_frames, int channels, const short *coef, int ntaps,
                  int factor);

void run(void) {
  const long out_frames = 160000;
  const int channels = 6, ntaps = 96, factor = 3;
  short *in = (short *)bytes(2 * (out_frames * factor + ntaps) * channels, 256);
  short *out = (short *)bytes(2 * out_frames * channels, 256), *coef = (short *)bytes(2 * ntaps, 256);
  for (int k = 0; k < ntaps; k++) coef[k] /= 64;
  while (again()) pcm_decimate(in, out, out_frames, channels, coef, ntaps, factor);
}
