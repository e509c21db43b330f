! Each procedure's name starts with the status of its worst region, as in constructs.c and traps.c.
module state
  implicit none
  integer :: counter, mine, index
  real :: total, scale
  real, allocatable :: field(:, :), work(:)
  !$omp threadprivate(mine, scale)
  type point
    real :: x, y
  end type
  type bag
    real, allocatable :: items(:)
  end type
end module

module loops
  use omp_lib
  use state
  implicit none
  private
contains
  subroutine safe_each(n, a, b)
    integer :: n, i
    real :: a(n), b(n)
    !$omp parallel do
    do i = 1, n; a(i) = b(i) + 1; end do
  end
  subroutine race_shift(n, a)
    integer :: n, i
    real :: a(n)
    !$OMP PARALLELDO SCHEDULE(DYNAMIC, 4)
    do i = 2, n
      a(i) = a(i - 1)
    end do
    !$OMP ENDPARALLELDO
  end
  subroutine safe_inner_counter(n, m, a)
    integer :: n, m, j
    real :: a(m, n)
    !$omp parallel do
    do j = 1, n
      do index = 1, m
        a(index, j) = 0
      end do
    end do
  end
  subroutine race_shared_counter(n, m, a)
    integer :: n, m, i, j
    real :: a(m, n)
    !$omp parallel do shared(i)
    do j = 1, n
      do i = 1, m
        a(i, j) = 0
      end do
    end do
  end
  subroutine safe_clauses(n, m, a, c, s, last, top)
    integer :: n, m, i, j
    real :: a(m, n), c, s, t, last, top
    !$omp parallel do collapse(2) private(t) & ! a comment
    ! and another
    !$omp & firstprivate(c), lastprivate(last) reduc&
    !$omp&tion(+:s) reduction(max: top) schedule(static) if(n*m > 1000 .and. c /= 0)
    do j = 1, n
      do i = 1, m
        t = a(i, j)*c
        last = t
        s = s + t
        top = max(top, t)
      end do
    end do
  end
  subroutine safe_logical(n, a, ok, bits)
    integer :: n, i, a(n), bits
    logical :: ok
    !$omp parallel do reduction(.and.:ok) reduction(ior:bits)
    do i = 1, n
      ok = ok .and. a(i) > 0
      bits = ior(bits, a(i))
    end do
  end
  subroutine race_operator(n, a, s)
    integer :: n, i
    real :: a(n), s
    !$omp parallel do reduction(*:s)
    do i = 1, n
      s = s + a(i)
    end do
  end
  subroutine race_unset(n, a, c)
    integer :: n, i
    real :: a(n), c
    !$omp parallel do private(c)
    do i = 1, n
      a(i) = c
    end do
  end
  subroutine race_default_private(n, a, c)
    integer :: n, i
    real :: a(100), c
    !$omp parallel do default(private) shared(a, n)
    do i = 1, n
      a(i) = c
    end do
  end
  subroutine safe_default_private(n, a)
    integer :: n, i
    real :: a(n), t
    !$omp parallel do default(private) shared(a, n)
    do i = 1, n
      t = a(i)
      a(i) = t*t
    end do
  end
  subroutine safe_cycle(n, a)
    integer :: n, i, k
    real :: a(n)
    !$omp parallel do
    rows: do i = 1, n
      if (a(i) < 0) cycle
      do k = 1, 3
        if (a(i) > k) cycle rows
        if (a(i) == k) exit
        a(i) = a(i) + 1
      end do
    end do rows
  end
  subroutine safe_assumed_shape(a, b)
    real :: a(:, :), b(0:, :)
    integer :: i, j
    !$omp parallel do
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = b(i - 1, j)
      end do
    end do
  end
  subroutine race_assumed_shape(a)
    real :: a(:)
    integer :: i
    !$omp parallel do
    do i = 2, size(a)
      a(i) = a(i - 1)
    end do
  end
  subroutine race_next_row(n, a)
    integer :: n, i, j
    real :: a(:, :)
    !$omp parallel do
    do i = 1, n
      do j = 1, n
        a(i, j) = a(i, j) + a(i + 1, j)
      end do
    end do
  end
  subroutine unsafe_before_column(n, a)
    integer :: n, i, j
    real :: a(n, n)
    !$omp parallel do
    do j = 2, n
      do i = 1, n
        a(i, j) = a(i - 1, j)
      end do
    end do
  end
  subroutine unsafe_after_column(n, a)
    integer :: n, i, j
    real :: a(n, n)
    !$omp parallel do
    do j = 1, n - 1
      do i = 1, n
        a(i, j) = a(i + 1, j)
      end do
    end do
  end
  subroutine safe_within_column(n, a)
    integer :: n, i, j
    real :: a(n, n)
    !$omp parallel do
    do j = 1, n
      do i = 2, n - 1
        a(i, j) = a(i - 1, j) + a(i + 1, j)
      end do
    end do
  end
  subroutine safe_columns(n)
    integer :: n, j
    !$omp parallel do
    do j = 1, n
      field(:, j) = 0
    end do
  end
  subroutine race_columns(n)
    integer :: n, j
    !$omp parallel do
    do j = 1, n
      field(:, j) = field(:, j + 1)
    end do
  end
  subroutine fill(v, x)
    real :: v(:), x
    v = x
  end
  subroutine safe_scratch(n, m, a)
    integer :: n, m, i
    real :: a(n), t(3), u(m)
    type(point) :: p
    call fill(t, 0.)
    !$omp parallel do private(t, u, p)
    do i = 1, n
      call fill(t, a(i))
      u = a(i)
      p%x = u(1)
      a(i) = sum(t) + p%x
    end do
  end
  subroutine race_scratch(n, a)
    integer :: n, i
    real :: a(n), t(3)
    !$omp parallel do
    do i = 1, n
      t = a(i)
      a(i) = sum(t)
    end do
  end
  subroutine safe_allocatable_copy(n, a)
    integer :: n, i
    real :: a(n)
    real, allocatable :: t(:)
    !$omp parallel private(t, work)
    allocate (t(2))
    !$omp do
    do i = 1, n
      t(1) = a(i)
      work(1) = t(1)
      a(i) = work(1)
    end do
    deallocate (t)
    !$omp end parallel
  end
  subroutine safe_array_reduction(n, k, h)
    integer :: n, i, k(n), h(16)
    !$omp parallel do reduction(+:h)
    do i = 1, n
      h(k(i)) = h(k(i)) + 1
    end do
  end
  subroutine open_deep_copy(n, b)
    integer :: n, i
    type(bag) :: b
    !$omp parallel do firstprivate(b)
    do i = 1, n
      b%items(1) = i
    end do
  end
  subroutine unproved_pointers(n, p, q)
    integer :: n, i
    real, pointer, contiguous :: p(:), q(:)
    !$omp parallel do
    do i = 1, n
      p(i) = q(i)
    end do
  end
  subroutine unproved_indices(n, a, k)
    integer :: n, i, k(n)
    real :: a(*)
    !$omp parallel do
    do i = 1, n
      a(k(i)) = 0
    end do
  end
  subroutine race_initialised(n, a)
    integer :: n, i
    real :: a(n)
    !$omp parallel do
    do i = 1, n
      call count_calls(a(i))
    end do
  end
  subroutine count_calls(x)
    real :: x
    integer :: calls = 0
    calls = calls + 1
    x = calls
  end
  subroutine race_nowait(n, a, b)
    integer :: n, i
    real :: a(n), b(n)
    !$omp parallel
    !$omp do
    do i = 1, n
      a(i) = i
    end do
    !$omp end do nowait
    !$omp single
    b(1) = a(1)
    !$omp end single
    !$omp end parallel
  end
  subroutine safe_workshare(a, b)
    real :: a(100), b(100)
    !$omp parallel
    !$omp workshare
    a = b + 1
    where (a > 2) b = a
    !$omp end workshare
    !$omp workshare
    total = sum(b)
    !$omp end workshare nowait
    !$omp end parallel
  end
  subroutine race_workshare(a, b)
    real :: a(100), b(100)
    !$omp parallel
    !$omp workshare
    a = b + 1
    !$omp end workshare nowait
    !$omp workshare
    total = sum(a)
    !$omp end workshare
    !$omp end parallel
  end
  subroutine safe_sections(a)
    real :: a(3)
    !$omp parallel sections
    a(1) = 1
    !$omp section
    a(2) = 2
    !$omp section
    !$omp critical (Lock)
    a(3) = 3
    !$omp end critical (Lock)
    !$omp section
    !$omp critical (LOCK)
    a(3) = 4
    !$omp end critical (lock)
    !$omp end parallel sections
  end
  subroutine safe_atomic(n, a, k)
    integer :: n, i, k(n), ticket
    real :: a(*)
    !$omp parallel do private(ticket)
    do i = 1, n
      !$omp atomic
      a(k(i)) = a(k(i)) + 1
      !$omp atomic capture
      ticket = counter
      counter = counter + 1
      !$omp end atomic
      !$omp atomic update
      field(k(i), 1) = field(k(i), 1) + ticket
    end do
  end
  subroutine race_after_atomic()
    !$omp parallel
    !$omp atomic
    counter = counter + 1
    total = total + 1
    !$omp end parallel
  end
  subroutine safe_by_thread(a)
    real :: a(0:*)
    integer :: me
    me = 0
    !$omp parallel private(me)
    !$ me = omp_get_thread_num()
    a(me) = 1
    !$omp end parallel
  end
  subroutine safe_block(n, a)
    integer :: n, i
    real :: a(n)
    !$omp parallel
    block
      real :: t
      !$omp do
      do i = 1, n
        t = a(i)
        a(i) = t*t
      end do
    end block
  end
  subroutine safe_block_with_end(a)
    real :: a(2)
    !$omp parallel
    !$omp single
    !$omp task
    a(1) = 1
    !$omp task
    block
      a(2) = 1
    end block
    !$omp end task
    !$omp end task
    !$omp end single
    !$omp end parallel
  end
  subroutine safe_output(n, a)
    integer :: n, i, k
    real :: a(3, n)
    character(20) :: text
    !$omp parallel do private(text)
    do i = 1, n
      write (text, '(i10)') i
      print *, text, (a(k, i), k=1, 3)
      if (a(1, i) < 0) stop 'negative'
    end do
  end
  subroutine unsafe_internal_file(n)
    integer :: n, i
    character(20) :: text
    !$omp parallel do
    do i = 1, n
      write (text, '(i10)') i
    end do
  end
  subroutine safe_threadprivate(n, a, s)
    integer :: n, i
    real :: a(n), s
    scale = s
    !$omp parallel do copyin(scale)
    do i = 1, n
      mine = i
      a(i) = mine*scale
    end do
  end
  subroutine race_copyin(n, a, s)
    integer :: n, i
    real :: a(n), s
    scale = s
    !$omp parallel do
    do i = 1, n
      a(i) = scale
    end do
  end
  subroutine safe_copyprivate(a)
    real :: a(0:*), t
    !$omp parallel private(t)
    !$omp single
    t = total
    !$omp end single copyprivate(t)
    a(omp_get_thread_num()) = t
    !$omp end parallel
  end
  subroutine safe_tasks(n, a)
    integer :: n, i
    real :: a(n)
    !$omp parallel
    !$omp single
    do i = 1, n
      !$omp task depend(out: a(i))
      a(i) = i
      !$omp end task
      !$omp task depend(inout: a(i))
      a(i) = a(i)*2
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel
  end
  subroutine race_tasks(n, a)
    integer :: n, i
    real :: a(n), t
    !$omp parallel
    !$omp single
    do i = 1, n
      t = i
      !$omp task
      a(i) = t
      !$omp end task
    end do
    !$omp end single
    !$omp end parallel
  end
  subroutine race_outlives()
    !$omp parallel
    !$omp single
    call race_start()
    !$omp end single
    !$omp end parallel
  end
  subroutine race_start()
    real :: x
    x = 1
    !$omp task shared(x)
    total = x
    !$omp end task
  end
  subroutine safe_orphan(n, a)
    integer :: n, i, k
    real :: a(n)
    !$omp do
    do i = 1, n
      do k = 1, 2
        a(i) = a(i) + k
      end do
    end do
  end
  subroutine safe_host(n, a)
    integer :: n
    real :: a(n), t
    call safe_guest()
  contains
    subroutine safe_guest()
      integer :: i
      !$omp parallel do private(t)
      do i = 1, n
        t = a(i)
        a(i) = t*t
      end do
    end
  end
  subroutine safe_directions(n, a, b)
    integer :: n, i
    real :: a(n), b(100)
    !$omp target teams distribute parallel do map(to: b) map(tofrom: a(1:n))
    do i = 1, n
      a(i) = b(1)
    end do
  end
  subroutine race_direction(n, a)
    integer :: n, i
    real :: a(n)
    !$omp target teams distribute parallel do map(from: a(1:n))
    do i = 1, n
      a(i) = a(i) + 1
    end do
  end
  subroutine open_no_end(a)
    real :: a(2)
    !$omp parallel
    a(1) = 1
  end
end module
