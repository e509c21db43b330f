/* Grey-scale dilation: the brightest pixel under a structuring element, ignoring what is off the image. */
#include "grey_dilation.h"

#define PIX(im, x, y) ((im)->pix[(y) * (im)->w + (x)])

void grey_dilation(const struct image *in, const struct image *element, struct image *out) {
  int x, y, i, j, sx, sy;
  int cx = element->w / 2, cy = element->h / 2;
  unsigned char best;

  for (y = 0; y < in->h; y++) {
    for (x = 0; x < in->w; x++) {
      best = 0;
      for (j = 0; j < element->h; j++) {
        for (i = 0; i < element->w; i++) {
          sx = x + i - cx;
          sy = y + j - cy;
          if (sx < 0 || sx >= in->w || sy < 0 || sy >= in->h) continue;
          if (PIX(element, i, j) && PIX(in, sx, sy) > best) best = PIX(in, sx, sy);
        }
      }
      PIX(out, x, y) = best;
    }
  }
}
