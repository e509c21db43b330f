! Code that invites a wrong answer. Names are as in constructs.f90.
module shared_state
  integer :: level, cursor
  real, allocatable :: buffer(:), table(:)
  real, target :: pool(100)
  !$omp threadprivate(buffer)
  type cell
    real :: mass, speed(3)
    real, allocatable :: history(:)
  end type
end module

subroutine safe_first_member(n, a)
  real :: a(n)
  common /mixed/ t, u(4), v
  !$omp parallel do private(t)
  do i = 1, n
    t = u(mod(i, 4) + 1) + v
    a(i) = t
  end do
end
real function member()
  common /mixed/ t, u(4), v
  member = v
end
subroutine race_member_in_callee(n, a)
  real :: a(n), member
  common /mixed/ t, u(4), v
  !$omp parallel do private(v)
  do i = 1, n
    v = i
    a(i) = member()
  end do
end
subroutine safe_member_copied_in(n, a, c)
  real :: a(n)
  common /mine/ p, q
  !$omp threadprivate(/mine/)
  p = c
  q = c
  !$omp parallel do copyin(q)
  do i = 1, n
    a(i) = q
  end do
end
subroutine unsafe_other_member(n, a, c)
  real :: a(n)
  common /mine/ p, q
  !$omp threadprivate(/mine/)
  q = c
  !$omp parallel do copyin(p)
  do i = 1, n
    a(i) = q
  end do
end
subroutine race_host_reads_original(n, a)
  real :: a(n), t
  !$omp parallel do private(t)
  do i = 1, n
    t = i
    a(i) = twice()
  end do
contains
  real function twice()
    twice = 2*t
  end
end
subroutine race_counter_of_callee(n, a)
  use shared_state
  real :: a(4, n)
  !$omp parallel do
  do j = 1, n
    call clear(a(:, j))
  end do
contains
  subroutine clear(v)
    real :: v(4)
    do cursor = 1, 4
      v(cursor) = 0
    end do
  end
end
subroutine race_saved_counter(n, a)
  real :: a(4, n)
  integer, save :: k
  !$omp do
  do j = 1, n
    do k = 1, 4
      a(k, j) = 0
    end do
  end do
end
subroutine safe_hidden_intrinsics(n, a, name)
  real :: a(n)
  character(*) :: name
  integer :: len, merge, sizeof
  len = 1; merge = 2; sizeof = 3
  !$omp parallel do private(name) if(n > merge) firstprivate(len)
  do i = 1, n
    name = 'x'
    a(i) = len + sizeof
  end do
end
subroutine safe_own_buffer(n, a)
  use shared_state
  real :: a(n)
  !$omp parallel do copyin(buffer)
  do i = 1, n
    buffer(1) = a(i)
    a(i) = buffer(1)
  end do
end
subroutine unsafe_own_pointer(n)
  use shared_state
  real, pointer :: p(:)
  p => pool
  !$omp parallel do firstprivate(p)
  do i = 1, n
    p(1) = i
  end do
end
subroutine safe_pointer_to_column(n, a)
  real, target :: a(4, n)
  real, pointer :: p(:)
  !$omp parallel do private(p)
  do j = 1, n
    p => a(:, j)
    p(2) = 0
  end do
end
subroutine unsafe_shared_pointer(n, a)
  real, target :: a(4, n)
  real, pointer :: p(:)
  !$omp parallel do
  do j = 1, n
    p => a(:, j)
    p(2) = 0
  end do
end
subroutine unsafe_reallocated(n)
  use shared_state
  !$omp parallel do
  do i = 1, n
    table = [real(i)]
  end do
end
subroutine safe_components(n, c)
  use shared_state
  type(cell) :: c(n)
  !$omp parallel do
  do i = 1, n
    c(i)%mass = sum(c(i)%speed)
  end do
end
subroutine innocent_histories(n, c)
  use shared_state
  type(cell) :: c(n)
  !$omp parallel do
  do i = 1, n
    c(i)%history(1) = 0
  end do
end
subroutine unsafe_read(n, x)
  !$omp parallel do
  do i = 1, n
    read (*, *) x
  end do
end
subroutine unsafe_status(n, a)
  real :: a(n)
  !$omp parallel do
  do i = 1, n
    write (*, *, iostat=k) a(i)
    a(i) = k
  end do
end
subroutine unsafe_printed(n, a)
  real :: a(n)
  !$omp parallel do
  do i = 1, n
    a(i) = 0
    print *, a
  end do
end
subroutine innocent_printed_column(n, a)
  real :: a(3, n)
  !$omp parallel do
  do i = 1, n
    a(1, i) = 0
    print *, a(:, i)
  end do
end
subroutine innocent_random(n, a)
  real :: a(n)
  !$omp parallel do
  do i = 1, n
    call random_number(a(i))
  end do
end
subroutine safe_downwards(n, a)
  real :: a(0:n)
  !$omp parallel do
  do i = n, 1, -2
    a(i) = a(i - 1)
  end do
end
subroutine innocent_variable_step(n, m, a)
  real :: a(n)
  !$omp parallel do
  do i = 1, n, m
    a(i) = 0
  end do
end
subroutine safe_last_counter(n, a, i)
  real :: a(n)
  !$omp parallel do lastprivate(i)
  do i = 1, n
    a(i) = 0
  end do
end
subroutine safe_simd_inside(n, a)
  real :: a(n, n)
  !$omp parallel do
  do j = 1, n
    !$omp simd
    do i = 1, n
      a(i, j) = 0
    end do
  end do
end
subroutine race_simd_inside(n, a)
  real :: a(n, n)
  !$omp parallel do
  do j = 1, n
    !$omp simd
    do i = 2, n
      a(i, j) = a(i - 1, j)
    end do
  end do
end
subroutine safe_concurrent_inside(n, a)
  real :: a(n, n)
  !$omp parallel do
  do j = 1, n
    do concurrent (i = 1:n)
      t = i
      a(i, j) = t
    end do
  end do
end
subroutine safe_forall(n, a)
  real :: a(n, n)
  !$omp parallel do
  do j = 1, n
    forall (i = 1:n) a(i, j) = i
    a(:, j) = a(:, j) + [(k, k = 1, n)]
  end do
end
subroutine safe_associate(n, a)
  real :: a(n)
  !$omp parallel do
  do i = 1, n
    associate (x => a(i))
      x = x + 1
    end associate
  end do
end
subroutine safe_select(n, a, k)
  real :: a(n)
  select case (k)
  case (1)
    !$omp parallel do
    do i = 1, n
      select case (i)
      case (1); a(i) = 0
      case default; a(i) = 1
      end select
    end do
  end select
end
subroutine safe_complex(n, z, s)
  complex :: z(n), s, t
  !$omp parallel do private(t)
  do i = 1, n
    t = z(i)
    z(i) = t*t
  end do
end
subroutine innocent_complex_sum(n, z, s)
  complex :: z(n), s
  !$omp parallel do reduction(+:s)
  do i = 1, n
    s = s + z(i)
  end do
end
subroutine safe_minimum(n, a, low, k, odd)
  real :: a(n), low
  logical :: odd
  !$omp parallel do reduction(min:low) reduction(max:k) reduction(.or.:odd)
  do i = 1, n
    low = min(low, a(i))
    if (i > k) k = i
    odd = odd .or. a(i) > 0
  end do
end
subroutine safe_doacross(n, a)
  real :: a(n)
  !$omp parallel do ordered(1)
  do i = 2, n
    !$omp ordered depend(sink: i - 1)
    a(i) = a(i - 1)
    !$omp ordered depend(source)
  end do
end
subroutine safe_atomic_kinds(n, a, top, flag)
  real :: a(n), top, seen
  logical :: flag
  !$omp parallel do private(seen)
  do i = 1, n
    !$omp atomic
    top = max(top, a(i))
    !$omp atomic read
    seen = top
    !$omp atomic write
    flag = seen > 0
  end do
end
subroutine safe_one_thread(a)
  use omp_lib
  real :: a(2)
  !$omp parallel num_threads(1)
  a(1) = 0
  !$omp end parallel
  !$omp parallel if(.false.)
  a(2) = 0
  !$omp end parallel
end
subroutine safe_stop(n, a)
  real :: a(n)
  !$omp parallel do
  do i = 1, n
    if (a(i) < 0) then
      print *, a(i)
      error stop 2
    end if
    a(i) = 1
  end do
end
