#include <stdint.h>

/* Filters an image whose channels are interleaved. The border is left as it is. */
void colour_filter(const uint8_t *src, uint8_t *dst, int width, int height, int channels, const float *kernel, int radius) {
  const int side = 2 * radius + 1;
  for (int y = radius; y < height - radius; y++)
    for (int x = radius; x < width - radius; x++)
      for (int c = 0; c < channels; c++) {
        float sum = 0.5f;
        for (int dy = -radius; dy <= radius; dy++)
          for (int dx = -radius; dx <= radius; dx++)
            sum += kernel[(dy + radius) * side + dx + radius] * src[((y + dy) * width + x + dx) * channels + c];
        dst[(y * width + x) * channels + c] = (uint8_t)(sum > 255 ? 255 : sum);
      }
}
