#define NX 601
#define NY 481

extern double ez[NX][NY], hx[NX][NY], hy[NX][NY], cb[NX][NY];

void yee_cavity(int nsteps, const double *pulse);
