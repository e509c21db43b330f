typedef struct Grid {
  int nx, ny;
  double *phi, *rhs;
} Grid;

void relax(Grid *g, double omega, int iterations);
