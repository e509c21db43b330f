#include "../product_class.h"
#include "harness.h"

void run(void) {
  Matrix a(390, 410), b(410, 400), c(390, 400);
  for (Matrix *m : {&a, &b, &c}) fill_doubles(&(*m)(0, 0), m->rows() * m->cols());
  while (again()) multiply(a, b, c);
}
