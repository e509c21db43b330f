#define MAP_W 4096
#define MAP_H 3072

extern int clearance[MAP_H][MAP_W];

void chamfer_sweeps(void);
