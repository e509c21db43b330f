#define NBASIS 70

extern double eri[NBASIS][NBASIS][NBASIS][NBASIS];
extern double hcore[NBASIS][NBASIS], density[NBASIS][NBASIS], fock[NBASIS][NBASIS];

void fock_build(void);
