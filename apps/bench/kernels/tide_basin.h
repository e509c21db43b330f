typedef struct {
  int nx, ny;
  double dx, dt, drag;
  double *eta, *u, *v, *depth;
} Basin;

void tide_basin(Basin *b, int steps);
