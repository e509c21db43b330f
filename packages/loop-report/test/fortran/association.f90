! Who may share storage with whom. See fortran.test.ts for the comments that start with `=>`.
module state
  implicit none
  type :: field
    real, allocatable :: old(:), new(:)
    real, pointer :: p(:), q(:)
    real, allocatable :: weight
  end type
  real, allocatable :: a(:), b(:)
  real, allocatable, target :: at(:)
  real, pointer :: mp(:)
  real :: plain(100)
  real, target :: shared(100)
  type(field) :: whole
  type(field), pointer :: remote
contains
  subroutine dummies(x, y, n)
    integer :: n, i
    real :: x(n), y(n)
    do i = 2, n ! => parallel
      x(i) = y(i - 1) + plain(i - 1) + mp(i - 1)
    end do
  end
  subroutine assumed_shape(x, y)
    real :: x(:, :), y(0:, :)
    integer :: i, j
    do j = 1, size(x, 2) ! => parallel; private: i
      do i = 1, size(x, 1) ! => parallel
        x(i, j) = y(i - 1, j)
      end do
    end do
    do j = 2, size(x, 2) ! => carried: x(i, j) -> x(i, j - 1)
      do i = 1, size(x, 1) ! => parallel
        x(i, j) = x(i, j - 1)
      end do
    end do
  end
  subroutine targets(x, y, z)
    real, target :: x(:), y(:)
    real :: z(:)
    integer :: i
    do i = 2, size(x) ! => conditional: distinct(x, y)
      x(i) = y(i - 1)
    end do
    do i = 2, size(x) ! => parallel
      x(i) = z(i - 1) + plain(i - 1) + a(i - 1)
    end do
    do i = 2, size(x) ! => not parallel
      x(i) = shared(i - 1)
    end do
    do i = 2, size(x) ! => not parallel
      x(i) = at(i - 1)
    end do
    do i = 2, size(x) ! => not parallel
      x(i) = mp(i - 1)
    end do
  end
  subroutine target_by_statement(x, y, s)
    real :: x(:), y(:), s
    target x, y, s
    integer :: i
    do i = 2, size(x) ! => not parallel
      x(i) = y(i - 1)
    end do
    do i = 1, size(x) ! => not parallel
      x(i) = s + 1
    end do
  end
  subroutine allocatable_targets(x, y)
    real, allocatable, target :: x(:), y(:)
    integer :: i
    do i = 2, size(x) ! => not parallel
      x(i) = y(i - 1)
    end do
    do i = 2, size(x) ! => not parallel
      x(i) = mp(i - 1)
    end do
  end
  subroutine allocatables(n)
    integer :: n, i
    do i = 2, n ! => parallel
      a(i) = b(i - 1) + at(i - 1) + mp(i - 1) + plain(i) + whole%old(i - 1)
    end do
    do i = 2, n ! => not parallel
      at(i) = mp(i - 1)
    end do
    do i = 2, n ! => carried: a(i) -> a(i - 1)
      a(i) = a(i - 1)
    end do
  end
  subroutine components(g, h, n)
    type(field) :: g, h
    integer :: n, i
    do i = 2, n ! => parallel
      g%new(i) = g%old(i - 1) + h%new(i - 1) + g%p(i - 1) * g%weight
    end do
    do i = 2, n ! => conditional: distinct(g%p, g%q)
      g%p(i) = g%q(i - 1)
    end do
    do i = 2, n ! => not parallel
      g%p(i) = h%p(i - 1)
    end do
    do i = 2, n ! => carried: g%new(i) -> g%new(i - 1)
      g%new(i) = g%new(i - 1)
    end do
  end
  subroutine through_pointers(g, t, n)
    type(field), pointer :: g
    type(field), target :: t
    integer :: n, i
    do i = 2, n ! => parallel
      g%new(i) = remote%old(i - 1)
    end do
    do i = 2, n ! => not parallel
      g%new(i) = remote%new(i - 1)
    end do
    do i = 2, n ! => not parallel
      g%new(i) = t%new(i - 1)
    end do
    do i = 2, n ! => not parallel
      g%new(i) = g%p(i - 1)
    end do
  end
  subroutine tiles(t, n, k)
    type(field) :: t(:)
    integer :: n, i, j, k
    do j = 1, size(t) ! => parallel
      do i = 2, n ! => carried
        t(j)%new(i) = t(j)%new(i - 1) + t(j)%old(i)
      end do
    end do
    do j = 2, size(t) ! => not parallel
      t(j)%new(1) = t(j - 1)%new(1)
    end do
    do i = 2, n ! => not parallel
      t(1)%new(i) = t(k)%new(i - 1)
    end do
    do j = 1, size(t) ! => not parallel
      t(j)%p(1) = j
    end do
  end
  subroutine local_pointers(n)
    integer :: n, i
    real, target :: t(100), m(10, 10)
    real, pointer :: p(:), q(:), flat(:, :)
    p => t(2:)
    do i = 1, n ! => carried
      p(i) = t(i)
    end do
    q => t(1::2)
    do i = 1, 50 ! => carried
      q(i) = t(i)
    end do
    do i = 1, 50 ! => parallel
      q(i) = t(2 * i)
    end do
    do i = 1, 10 ! => parallel; private: p
      p => m(:, i)
      p(3) = p(2)
    end do
    flat(1:10, 1:10) => t
    do i = 1, 10 ! => not parallel
      flat(i, 1) = t(i + 1)
    end do
    print *, t, m
  end
  subroutine pointer_sections(p, n)
    real, pointer :: p(:, :), row(:), odd(:, :)
    integer :: n, i
    row => p(2, :)
    do i = 1, n ! => not parallel
      row(i) = p(2, i + 1)
    end do
    odd => p(1::2, :)
    do i = 1, n ! => not parallel
      odd(i, 1) = p(i, 1)
    end do
    odd => p(n:1:-1, :)
    do i = 1, n ! => not parallel
      odd(i, 1) = p(i, 1)
    end do
  end
  subroutine associated_names(x, n)
    real :: x(:)
    integer :: n, i
    associate (y => x(2:), z => a)
      do i = 1, n ! => not parallel
        y(i) = x(i)
      end do
      do i = 2, n ! => not parallel
        z(i) = a(i - 1)
      end do
    end associate
  end
  subroutine moved(n)
    integer :: n, i
    real, allocatable, target :: x(:), y(:)
    real, pointer :: p(:)
    allocate (x(n))
    p => x
    call move_alloc(x, y)
    do i = 2, n ! => not parallel
      y(i) = p(i - 1)
    end do
    print *, y
  end
  subroutine moved_component(g, n)
    type(field), target :: g
    integer :: n, i
    real, pointer :: p(:)
    p => g%old
    call move_alloc(g%old, g%new)
    do i = 2, n ! => not parallel
      g%new(i) = p(i - 1)
    end do
  end
  subroutine from_c(address, other, n)
    use iso_c_binding
    type(c_ptr) :: address, other
    integer :: n, i
    real, pointer :: p(:), q(:)
    call c_f_pointer(address, p, [n])
    call c_f_pointer(other, q, [n])
    do i = 2, n ! => not parallel
      p(i) = q(i - 1)
    end do
  end
  ! A dummy argument that is a target lets a pointer reach a variable that is none, for the length of the call.
  subroutine through_dummy(x, i)
    real, target :: x(100)
    integer :: i
    mp => x
    mp(i + 1) = 1
  end
  subroutine lends(y)
    real :: y(100)
    integer :: i
    do i = 1, 99 ! => not parallel
      call through_dummy(y, i)
      y(i) = 2
    end do
  end
  subroutine shift(x, y, i)
    real :: x(:), y(:)
    integer :: i
    x(i) = y(i)
  end
  subroutine passes_sections(x, n)
    real :: x(:, :)
    integer :: n, i
    do i = 2, n ! => carried
      call shift(x(:, i), x(:, i - 1), 1)
    end do
    do i = 1, n ! => parallel
      call shift(x(:, 1), x(:, 2), i)
    end do
    do i = 1, n ! => not parallel
      call shift(x(i::2, 1), x(:, 2), 1 + mod(i, 2))
    end do
  end
  subroutine host(x, n)
    real :: x(n), y(100), t
    real, target :: u(100)
    real, pointer :: p(:)
    real :: e(100), f(100)
    equivalence (e(2), f(1))
    integer :: n
    p => u
    call inner(x)
    print *, y, u, e
  contains
    subroutine inner(z)
      real :: z(:)
      integer :: i
      do i = 2, n ! => parallel
        y(i) = x(i - 1) + z(i - 1) + plain(i - 1)
      end do
      do i = 2, n ! => not parallel
        u(i) = p(i - 1)
      end do
      do i = 1, 99 ! => not parallel
        f(i) = e(i)
      end do
      do i = 1, n ! => conditional: private t last
        t = x(i)
        y(i) = t
      end do
    end
  end
end
