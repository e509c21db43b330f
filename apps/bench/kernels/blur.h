struct image {
  int width, height, stride;
  unsigned char *pixels;
};

void blur_vertically(const struct image *src, struct image *dst);
