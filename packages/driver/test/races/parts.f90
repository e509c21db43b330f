! Arrays of which only a part is mapped, or set. Names are as in traps.f90.
subroutine safe_section(n, m, a)
  real :: a(m)
  !$omp target teams distribute parallel do map(a(1:n))
  do i = 1, n
    a(i) = 0
  end do
end

subroutine safe_columns(n, m, a)
  real :: a(m, n)
  !$omp target teams distribute parallel do map(a(1:m, 1:n))
  do i = 1, n
    a(:, i) = 0
  end do
end

subroutine safe_assumed_shape(n, m, a)
  real :: a(:)
  !$omp target teams distribute parallel do map(a(:))
  do i = 1, n
    a(i) = 0
  end do
end

subroutine safe_allocated_section(n, m, a)
  real :: a
  real, allocatable :: b(:)
  allocate(b(m))
  !$omp target teams distribute parallel do map(b(1:n))
  do i = 1, n
    b(i) = a
  end do
end

subroutine race_past_the_end(n, m, a)
  real :: a(m)
  !$omp target teams distribute parallel do map(a(1:n - 1))
  do i = 1, n
    a(i) = 0
  end do
end

subroutine innocent_neighbour(n, m, a)
  real :: a, b(100), c(100)
  common /both/ b, c
  !$omp target teams distribute parallel do map(b(1:n))
  do i = 1, n
    b(i) = c(i)
  end do
end

subroutine safe_filled(n, m, a)
  real :: a(n), t(m)
  !$omp parallel do private(t)
  do i = 1, n
    t = a(i)
    a(i) = sum(t)
  end do
end

subroutine safe_matrix(n, m, a)
  real :: a(n), t(m, m)
  !$omp parallel do private(t)
  do i = 1, n
    t = a(i)
    a(i) = sum(t)
  end do
end

subroutine race_first_unset(n, m, a)
  real :: a(n), t(m)
  !$omp parallel do private(t)
  do i = 1, n
    t(2:) = a(i)
    a(i) = sum(t)
  end do
end

subroutine safe_allocatable(n, m, a)
  real :: a(n)
  real, allocatable :: t(:)
  allocate(t(m))
  !$omp parallel do private(t)
  do i = 1, n
    t(:) = a(i)
    a(i) = sum(t)
  end do
end

subroutine safe_allocatable_part(n, m, a)
  real :: a(n)
  real, allocatable :: t(:)
  allocate(t(2*m))
  !$omp parallel do private(t)
  do i = 1, n
    do j = 1, m
      t(j) = j
    end do
    a(i) = sum(t(1:m))
  end do
end

subroutine unsafe_allocatable_part(n, m, a)
  real :: a(n)
  real, allocatable :: t(:)
  allocate(t(m))
  !$omp parallel do private(t)
  do i = 1, n
    t(2:) = a(i)
    a(i) = sum(t)
  end do
end

subroutine unsafe_allocatable_unset(n, m, a)
  real :: a(n)
  real, allocatable :: t(:)
  allocate(t(m))
  !$omp parallel do private(t)
  do i = 1, n
    a(i) = t(1)
  end do
end
