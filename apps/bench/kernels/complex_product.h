#include <stddef.h>

typedef struct { double re, im; } cplx;
void zmul(unsigned n, const cplx *a, const cplx *b, cplx *c);
