#include "harness.h"

void clipped_stack(const unsigned short *frames, int nframes, long npix, float nsigma, float *stacked);

void run(void) {
  const int nframes = 30;
  const long npix = 765 * 510;
  unsigned short *frames = (unsigned short *)bytes(2 * nframes * npix, 256);
  float *stacked = floats(npix);
  while (again()) clipped_stack(frames, nframes, npix, 1.9f, stacked);
}
