typedef struct {
  long n, stride;
  double *data;
} sym_matrix;

int ldl_factor(sym_matrix *m, double *d);
