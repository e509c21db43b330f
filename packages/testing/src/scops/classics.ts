/** Outlines for `scopOf` of textbook kernels. */
export const CLASSIC_OUTLINES: Readonly<Record<string, string>> = {
  "matrix product": `
    for i 0 n
      for j 0 m
        c[i,j] =
        for k 0 n
          c[i,j] = c[i,j] a[i,k] b[k,j]`,
  "three products": ["e a b", "f c d", "g e f"]
    .map((names) => names.split(" "))
    .map(
      ([c, a, b]) => `
    for i 0 n
      for j 0 n
        ${c}[i,j] =
        for k 0 m
          ${c}[i,j] = ${c}[i,j] ${a}[i,k] ${b}[k,j]`,
    )
    .join(""),
  "jacobi 1-d": `
    for t 0 m
      for i 1 n-1
        b[i] = a[i-1] a[i] a[i+1]
      for i 1 n-1
        a[i] = b[i]`,
  "jacobi 2-d": `
    for t 0 m
      for i 1 n-1
        for j 1 n-1
          b[i,j] = a[i,j] a[i-1,j] a[i+1,j] a[i,j-1] a[i,j+1]
      for i 1 n-1
        for j 1 n-1
          a[i,j] = b[i,j] b[i-1,j] b[i+1,j] b[i,j-1] b[i,j+1]`,
  "heat 3-d": `
    for t 0 m${["b a", "a b"]
      .map((names) => names.split(" "))
      .map(
        ([b, a]) => `
      for i 1 n-1
        for j 1 n-1
          for k 1 n-1
            ${b}[i,j,k] = ${["i,j,k", "i-1,j,k", "i+1,j,k", "i,j-1,k", "i,j+1,k", "i,j,k-1", "i,j,k+1"].map((at) => `${a}[${at}]`).join(" ")}`,
      )
      .join("")}`,
  "fdtd 2-d": `
    for t 0 m
      for j 0 n
        ey[0,j] = source[t]
      for i 1 n
        for j 0 n
          ey[i,j] = ey[i,j] hz[i,j] hz[i-1,j]
      for i 0 n
        for j 1 n
          ex[i,j] = ex[i,j] hz[i,j] hz[i,j-1]
      for i 0 n-1
        for j 0 n-1
          hz[i,j] = hz[i,j] ex[i,j+1] ex[i,j] ey[i+1,j] ey[i,j]`,
  "gauss-seidel": `
    for t 0 m
      for i 1 n-1
        for j 1 n-1
          a[i,j] = a[i-1,j-1] a[i-1,j] a[i-1,j+1] a[i,j-1] a[i,j] a[i,j+1] a[i+1,j-1] a[i+1,j] a[i+1,j+1]`,
  "alternating directions": `
    for t 0 m
      for i 1 n-1
        v[0,i] =
        p[i,0] =
        q[i,0] = v[0,i]
        for j 1 n-1
          p[i,j] = p[i,j-1]
          q[i,j] = u[j,i-1] u[j,i] u[j,i+1] q[i,j-1] p[i,j-1]
        v[n-1,i] =
        down j 1 n-1
          v[j,i] = p[i,j] v[j+1,i] q[i,j]
      for i 1 n-1
        u[i,0] =
        p[i,0] =
        q[i,0] = u[i,0]
        for j 1 n-1
          p[i,j] = p[i,j-1]
          q[i,j] = v[i-1,j] v[i,j] v[i+1,j] q[i,j-1] p[i,j-1]
        u[i,n-1] =
        down j 1 n-1
          u[i,j] = p[i,j] u[i,j+1] q[i,j]`,
  lu: `
    for i 0 n
      for j 0 i
        for k 0 j
          a[i,j] = a[i,j] a[i,k] a[k,j]
        a[i,j] = a[i,j] a[j,j]
      for j i n
        for k 0 i
          a[i,j] = a[i,j] a[i,k] a[k,j]`,
  cholesky: `
    for i 0 n
      for j 0 i
        for k 0 j
          a[i,j] = a[i,j] a[i,k] a[j,k]
        a[i,j] = a[i,j] a[j,j]
      for k 0 i
        a[i,i] = a[i,i] a[i,k]
      a[i,i] = a[i,i]`,
  nussinov: `
    down i 0 n
      for j i+1 n
        a[i,j] = a[i,j] a[i,j-1]
        a[i,j] = a[i,j] a[i+1,j]
        a[i,j] = a[i,j] a[i+1,j-1]
        for k i+1 j
          a[i,j] = a[i,j] a[i,k] a[k+1,j]`,
  "floyd-warshall": `
    for k 0 n
      for i 0 n
        for j 0 n
          d[i,j] = d[i,j] d[i,k] d[k,j]`,
  "sum in a scalar": `
    for i 0 n
      for j 0 n
        s[] =
        for k 0 m
          s[] = s[] a[i,k] b[k,j]
        c[i,j] = s[]`,
};
