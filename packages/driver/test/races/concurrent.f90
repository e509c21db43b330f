! `do concurrent` claims that its iterations may run in any order. Names are as in constructs.f90.
pure subroutine safe_each(n, m, a, b)
  integer, intent(in) :: n, m
  real, intent(inout) :: a(n, m), b(n, m)
  do concurrent (integer :: j = 1:m, i = 1:n, b(i, j) > 0)
    a(i, j) = b(i, j)
  end do
end
subroutine race_forwards(n, a)
  real :: a(n)
  do concurrent (i = 1:n - 1); a(i) = a(i + 1); end do
end
subroutine race_backwards(n, a)
  real :: a(n, n)
  rows: DO CONCURRENT (j = 1:n, &
                       i = 2:n)
    a(i, j) = a(i - 1, j)
  END DO rows
end
subroutine safe_stride(n, a)
  real :: a(n)
  do 10, concurrent (i = 2:n:2)
10  a(i) = a(i - 1)
end
subroutine safe_unspecified_scalars(n, a)
  real :: a(3, n)
  do concurrent (i = 1:n)
    t = 0
    do k = 1, 3
      t = t + a(k, i)
    end do
    if (t < 0) cycle
    a(1, i) = t
  end do
end
subroutine race_sum(n, a, s)
  real :: a(n)
  do concurrent (i = 1:n)
    s = s + a(i)
  end do
end
subroutine safe_locality(n, a, s, c)
  real :: a(n), t(2)
  do concurrent (i = 1:n) local(t) local_init(c) reduce(+:s) shared(a)
    c = c + a(i)
    t = c
    s = s + t(2)
  end do
end
subroutine race_operator(n, a, s)
  real :: a(n)
  do concurrent (i = 1:n) reduce(max:s)
    s = s + a(i)
  end do
end
subroutine race_sometimes_set(n, a, b, t)
  real :: a(n), b(n)
  do concurrent (i = 1:n)
    if (b(i) > 0) t = b(i)
    a(i) = t
  end do
end
real function race_last_value(n, a)
  real :: a(n)
  do concurrent (i = 1:n)
    t = a(i)
  end do
  race_last_value = t
end
real function innocent_set_once(n, a)
  real :: a(n)
  do concurrent (i = 1:n)
    if (i == 1) t = a(i)
  end do
  innocent_set_once = t
end
subroutine innocent_scratch(n, a)
  real :: a(n), t(3)
  do concurrent (i = 1:n)
    t = a(i)
    a(i) = sum(t)
  end do
end
subroutine safe_nested(n, a)
  real :: a(n, n)
  do concurrent (j = 1:n)
    do concurrent (i = 1:n)
      a(i, j) = 0
    end do
  end do
end
subroutine unproved_indices(n, a, k)
  real :: a(*)
  integer :: k(n)
  do concurrent (i = 1:n)
    a(k(i)) = a(k(i)) + 1
  end do
end
