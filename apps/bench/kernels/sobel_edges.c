/* The Sobel gradient magnitude of an 8-bit image, clipped to 255. */
#include <math.h>

static const int sobel_x[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
static const int sobel_y[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};

void sobel_edges(const unsigned char *src, unsigned char *dst, int width, int height, int pitch) {
  for (int y = 1; y < height - 1; y++) {
    for (int x = 1; x < width - 1; x++) {
      int gx = 0, gy = 0;
      for (int j = -1; j <= 1; j++) {
        for (int i = -1; i <= 1; i++) {
          int pixel = src[(y + j) * pitch + (x + i)];
          gx += sobel_x[j + 1][i + 1] * pixel;
          gy += sobel_y[j + 1][i + 1] * pixel;
        }
      }
      int magnitude = (int)sqrt((double)(gx * gx + gy * gy));
      dst[y * pitch + x] = magnitude > 255 ? 255 : magnitude;
    }
  }
}
