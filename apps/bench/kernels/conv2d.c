/* Correlates an image with a square filter, leaving the border alone. */
void conv2d(const float *image, float *result, int width, int height, const float *filter, int radius) {
  int size = 2 * radius + 1;
  for (int y = radius; y < height - radius; y++) {
    for (int x = radius; x < width - radius; x++) {
      float value = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
          value += image[(y + dy) * width + x + dx] * filter[(dy + radius) * size + dx + radius];
      result[y * width + x] = value;
    }
  }
}
