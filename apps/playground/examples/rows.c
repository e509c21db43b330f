void brighten(int h, int w, int stride, float *image) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      image[y * stride + x] += 1;
}
