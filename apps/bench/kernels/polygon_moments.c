/* The signed area and first moments of one small polygon, called for each cell of a mesh. */
void polygon_moments(const double *x, const double *y, int corners, double *moments) {
  double area = 0, mx = 0, my = 0;
  for (int i = 0; i < corners; i++) {
    int next = (i + 1) % corners;
    double cross = x[i] * y[next] - x[next] * y[i];
    area += cross;
    mx += (x[i] + x[next]) * cross;
    my += (y[i] + y[next]) * cross;
  }
  moments[0] = area / 2;
  moments[1] = mx / 6;
  moments[2] = my / 6;
}
