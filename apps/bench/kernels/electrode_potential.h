#define ROWS 700
#define COLS 900

extern double phi[ROWS][COLS];
extern int electrode[ROWS][COLS];

void electrode_potential(int iterations, double omega);
