typedef struct {
  int dim, hidden_dim;
  float *w_gate, *w_up; /* (hidden_dim, dim) */
  float *w_down;        /* (dim, hidden_dim) */
} FeedForward;

void gated_feed_forward(const FeedForward *ff, float *x, float *hidden, int tokens);
