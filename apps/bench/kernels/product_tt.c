/* Column-major, as in Fortran: C := A' * B'. */
#define IDX(i, j, ld) ((i) + (j) * (ld))

void product_tt(long m, long n, long k, const double *a, const double *b, double *c) {
	long i, j, l;
	double temp;

	for (j = 0; j < n; j++) {
		for (i = 0; i < m; i++) {
			temp = 0.0;
			for (l = 0; l < k; l++)
				temp = temp + a[IDX(l, i, k)] * b[IDX(j, l, n)];
			c[IDX(i, j, m)] = temp;
		}
	}
}
