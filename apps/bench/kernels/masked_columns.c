/* For each sensor, the count and the total of its readings above a threshold. */
void masked_columns(int times, int sensors, const float *reading, const float *threshold, int *count,
                    float *total) {
  for (int s = 0; s < sensors; s++) {
    count[s] = 0;
    total[s] = 0;
    for (int t = 0; t < times; t++) {
      float r = reading[t * sensors + s];
      if (r > threshold[s]) {
        count[s]++;
        total[s] += r;
      }
    }
  }
}
