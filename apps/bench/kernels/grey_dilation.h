struct image {
  int w, h;
  unsigned char *pix;
};

void grey_dilation(const struct image *in, const struct image *element, struct image *out);
