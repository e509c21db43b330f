struct layer {
  unsigned units, inputs;
  float *weights;    /* units x inputs */
  float *activation; /* batch x units */
  float *delta;      /* batch x units */
};

void hidden_deltas(struct layer *hidden, const struct layer *above, unsigned batch);
