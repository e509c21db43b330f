/* The Lennard-Jones energy of a probe at each of a set of points, from the receptor atoms within a cutoff. */
void docking_grid(long npoints, const double (*point)[3], long natoms, const double (*atom)[3],
                  const double *c6, const double *c12, double cutoff, double *energy) {
  for (long p = 0; p < npoints; p++) {
    double e = 0.0;
    for (long a = 0; a < natoms; a++) {
      double dx = point[p][0] - atom[a][0];
      double dy = point[p][1] - atom[a][1];
      double dz = point[p][2] - atom[a][2];
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 > cutoff * cutoff) continue;
      if (r2 < 0.25) r2 = 0.25;
      double inv6 = 1.0 / (r2 * r2 * r2);
      e += (c12[a] * inv6 - c6[a]) * inv6;
    }
    energy[p] = e;
  }
}
