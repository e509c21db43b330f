void floyd_warshall(int n, int *dist) {
  for (int via = 0; via < n; via++)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++)
        if (dist[from * n + via] + dist[via * n + to] < dist[from * n + to])
          dist[from * n + to] = dist[from * n + via] + dist[via * n + to];
}
