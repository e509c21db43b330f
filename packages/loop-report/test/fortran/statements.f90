! Loops, scalars, intrinsics and calls.
module kinds
  implicit none
  integer :: counter, limit
  real :: scratch(3)
  type :: point
    real :: x, y
  end type
  interface
    pure real function smooth(x)
      real, intent(in) :: x
    end function
    elemental subroutine halve(x, y)
      real, intent(in) :: x
      real, intent(out) :: y
    end subroutine
    pure subroutine clear(x)
      real, intent(out) :: x(:)
    end subroutine
    impure elemental real function noisy(x)
      real, intent(in) :: x
    end function
  end interface
contains
  subroutine counts(a, n, step)
    real :: a(-5:)
    integer :: n, step, i
    integer(8) :: long
    do i = n, 1, -1 ! => carried: a(i) -> a(i + 1)
      a(i) = a(i + 1)
    end do
    do i = 1, n, 2 ! => parallel
      a(i) = a(i + 1)
    end do
    do i = 1, n, step ! => parallel
      a(i) = 0
    end do
    do long = 1, size(a, kind=8) ! => parallel
      a(long) = 0
    end do
    skip: do i = 1, n ! => parallel
      if (a(i) > 0) cycle skip
      a(i) = 1
    end do skip
    do i = 1, n ! => neither
      if (a(i) > 0) exit
    end do
    do counter = 1, limit ! => parallel
      a(counter) = 0
    end do
    i = 0
    do while (i < n) ! => parallel
      i = i + 1
      a(i) = 0
    end do
    do ! => carried
      a(1) = a(1) / 2
      if (a(1) < 1) exit
    end do
    do concurrent (i = 2:n) ! => carried: a(i) -> a(i - 1)
      a(i) = a(i - 1)
    end do
    do i = 1, n ! => conditional: private n last
      n = 5
      a(i) = 0
    end do
    forall (i = 1:n) a(i) = 0
    where (a > 0) a = 1
    print *, (a(i), i = 1, n)
  end
  subroutine shared_blocks(a, n)
    real :: a(5)
    integer :: n, i
    if (n > 0) a(1) = 1
    do i = 2, 5 ! => carried: a(i) -> a(i - 1)
      a(i) = a(i - 1)
    end do
    do ! => not parallel
      do i = 1, 5 ! => parallel
        a(i) = a(i) / 2
      end do
    end do
  end
  subroutine jumps(a, n)
    real :: a(5)
    integer :: n, i, k
    k = 0
10  k = k + 1 ! => not parallel
    a(1) = a(1) / k
    if (k < n) go to 10
  end
  real function peek()
    peek = counter
  end
  subroutine seen_by_callee(a, n)
    real :: a(n)
    integer :: n
    do counter = 1, n ! => not parallel
      a(counter) = peek()
    end do
  end
  function scalars(a, z, n) result(last)
    integer :: n, i, k, bits
    real :: a(n), t, s, top, last
    complex :: z(n), c, total
    logical :: flag, found
    character(4) :: word
    character :: letter
    type(point) :: p
    do i = 1, n ! => parallel; private: c, flag, k, t
      t = a(i)
      k = i + 1
      c = z(i)
      flag = t > 0
      if (flag) z(i) = c * k
    end do
    do i = 1, n ! => parallel; private: p%x, p%y
      p%x = a(i)
      p%y = 1
      a(i) = p%x + p%y
    end do
    do i = 1, n ! => names: word
      word = merge('left', 'down', a(i) > 0)
      a(i) = index(word, 'o')
    end do
    do i = 1, n ! => names: letter
      letter = achar(i)
      a(i) = iachar(letter)
    end do
    do i = 1, n ! => conditional: private last last
      last = a(i)
    end do
    s = 0; top = 0; total = 0; found = .false.; bits = 0
    do i = 1, n ! => conditional: + s, + total, max top, | bits, | found
      s = s + a(i)
      top = max(top, a(i))
      total = total + z(i)
      found = found .or. a(i) > 0
      bits = ior(bits, i)
    end do
    print *, s, top, total, found, bits
    do i = 1, n ! => parallel; private: none
      block
        real :: own(3), u
        u = a(i)
        own = u
        a(i) = own(mod(i, 3) + 1)
      end block
    end do
    do i = 1, n ! => not parallel
      block
        real :: kept = 0
        kept = kept / 2 + a(i)
        a(i) = kept
      end block
    end do
  end
  subroutine arrays(a, b, m, n)
    integer :: n, j
    real :: a(:, :), b(n, n), m(3, 3), t(3)
    real, allocatable :: w(:)
    do j = 1, n ! => parallel
      a(:, j) = 2 * b(:, j) + sum(b(j, :))
    end do
    do j = 1, n ! => conditional: + a(2, 1)
      a(2, 1) = a(2, 1) + b(1, j)
    end do
    do j = 2, n ! => carried
      a(:, j) = a(:, j - 1)
    end do
    do j = 1, n ! => parallel
      a(2:n, j) = a(1:n - 1, j)
    end do
    do j = 1, n ! => carried
      b(1, j) = norm2(b(1, :))
    end do
    do j = 1, n ! => conditional: private t last
      t = a(1:3, j)
      a(1:3, j) = matmul(m, t) + maxloc(t, 1) + norm2(t)
    end do
    do j = 1, n ! => neither
      t(2:3) = t(1:2)
      t(1) = j
      a(1, j) = t(3)
    end do
    do j = 1, n ! => conditional: private scratch last
      scratch = a(1:3, j)
      a(1, j) = dot_product(scratch, scratch)
    end do
    do j = 1, n ! => parallel
      b(:, j) = cshift(b(:, j), 1)
    end do
    do j = 1, n ! => names: w
      allocate (w(j))
      w(:) = 1
      a(1, j) = sum(w)
      deallocate (w)
    end do
  end
  subroutine reallocates(a, w)
    integer :: j
    real :: a(:, :)
    real, allocatable :: w(:)
    do j = 1, size(a, 2) ! => not parallel
      w = a(:, j)
    end do
  end
  subroutine touch(x, i)
    real :: x(*)
    integer :: i
    x(i) = 1
  end
  subroutine calls(a, m, n)
    integer :: n, i
    real :: a(n), m(:, :)
    do i = 1, n ! => parallel
      a(i) = smooth(a(i)) + mod(a(i), 2.0) + a(i)**i + sqrt(a(i))
    end do
    do i = 1, n ! => not parallel
      scratch(1 + i) = smooth(1.0)
    end do
    do i = 1, n ! => parallel
      call halve(1.0, a(i))
    end do
    do i = 1, n ! => not parallel
      call clear(m(:, 1))
    end do
  end
  subroutine effects(a, m, n)
    integer :: n, i, hash
    real :: a(n), m(:, :)
    do i = 1, n ! => neither
      a(i) = noisy(a(i))
    end do
    do i = 1, n ! => neither
      call random_number(a(i))
    end do
    do i = 1, n ! => neither
      print *, a(i)
    end do
    do i = 1, n ! => parallel
      if (a(i) < 0) then
        print *, 'negative', i
        error stop
      end if
      a(i) = 1
    end do
    do i = 1, n ! => neither
      if (a(i) < 0) stop
    end do
    ! The row is copied in and out whole.
    do i = 1, n ! => not parallel
      call touch(m(1, :), i)
    end do
    do i = 1, n ! => not parallel
      hash = i * 1103515245
      a(iand(hash, 7) + 1) = i
    end do
  end
  subroutine checks(a, n, k, flag, gap)
    integer :: n, k, i
    integer, optional :: gap
    logical :: flag
    real :: a(*)
    do i = 1, n ! => conditional: k <= 0 .or. k >= n, k >= 0 .or. int(n, 8) + k <= 0
      a(i + k) = a(i)
    end do
    do i = 1, n ! => not parallel
      if (present(gap)) a(i + gap) = a(i)
    end do
  end
end
