! Every variable that a loop writes must be accounted for, since a patch writes its clauses from the report.
module shapes
  implicit none
  type :: point
    real :: x, y
    real :: history(4)
  end type
  type :: node
    real :: v(10)
    type(node), allocatable :: next
  end type
  type :: solver
    real, allocatable :: u(:)
  contains
    procedure :: at
  end type
  real :: level
  integer :: row
  real, target :: gauge
contains
  real function at(this, i)
    class(solver) :: this
    integer :: i
    at = this%u(i - 1)
  end
  subroutine methods(this, n)
    class(solver) :: this
    integer :: n, i
    do i = 1, n ! => parallel
      this%u(i) = 2 * this%u(i)
    end do
    do i = 2, n ! => carried
      this%u(i) = this%u(i - 1)
    end do
    do i = 2, n ! => neither
      this%u(i) = this%at(i)
    end do
  end
  subroutine kinds_of_scalar(a, n, given, copy, text, maybe)
    integer :: n, i
    real :: a(n), given
    real, value :: copy
    real, optional :: maybe
    character(*) :: text
    character(n) :: automatic
    character(:), allocatable :: grown
    real, allocatable :: boxed
    class(point), allocatable :: any_point
    type(point) :: p
    real :: work(n)
    real, pointer :: cursor
    procedure(at), pointer :: method
    real, target :: pair(2)
    allocate (boxed, any_point)
    allocate (character(4) :: grown)
    do i = 1, n ! => accounts for: given
      given = a(i); a(i) = given**2
    end do
    do i = 1, n ! => accounts for: copy
      copy = a(i); a(i) = copy**2
    end do
    do i = 1, n ! => accounts for: maybe
      maybe = a(i); a(i) = maybe**2
    end do
    do i = 1, n ! => accounts for: text
      text(1:1) = achar(i); a(i) = iachar(text(1:1))
    end do
    do i = 1, n ! => accounts for: automatic
      automatic(1:1) = achar(i); a(i) = iachar(automatic(1:1))
    end do
    do i = 1, n ! => accounts for: grown
      grown(1:1) = achar(i); a(i) = iachar(grown(1:1))
    end do
    do i = 1, n ! => accounts for: boxed
      boxed = a(i); a(i) = boxed**2
    end do
    do i = 1, n ! => accounts for: any_point
      any_point%x = a(i); a(i) = any_point%x**2
    end do
    do i = 1, n ! => accounts for: p
      p = point(a(i), 1, 0); a(i) = p%x + p%history(mod(i, 4) + 1)
    end do
    do i = 1, n ! => accounts for: work
      work(1) = a(i); a(i) = work(1)**2
    end do
    do i = 1, n ! => accounts for: cursor
      cursor => pair(1 + mod(i, 2)); a(i) = cursor
    end do
    do i = 1, n ! => accounts for: method
      method => at
      if (associated(method)) a(i) = 0
    end do
    do i = 1, n ! => accounts for: level
      level = a(i); a(i) = level**2
    end do
  end
  subroutine seen_through_pointer(a, n, far)
    integer :: n, i
    real :: a(n)
    real, target :: t
    real, pointer :: near, far
    near => t
    do i = 1, n ! => accounts for: t
      t = a(i); a(i) = near
    end do
    do i = 1, n ! => not parallel
      gauge = a(i); a(i) = far
    end do
  end
  subroutine renamed(a, n)
    integer :: n, i
    real :: a(n), t
    associate (u => t)
      do i = 1, n ! => accounts for: t
        u = a(i); a(i) = u**2
      end do
    end associate
  end
  subroutine counters(a, n)
    integer :: n, i, j
    integer(1) :: tiny
    real :: a(n, n)
    do j = 1, n ! => conditional: private row last; private: row
      do row = 1, n ! => parallel
        a(row, j) = 0
      end do
    end do
    do j = 1, n ! => not parallel
      a(1, j) = row
      do row = 1, j ! => parallel
        a(row + 1, j) = 0
      end do
    end do
    do row = 1, n ! => carried
      if (a(row, 1) > 0) exit
      a(row + 1, 1) = 1
    end do
    do tiny = 1, 100 ! => carried
      a(tiny + 1, 1) = a(tiny, 1)
    end do
    do concurrent (i = 1:n, j = 1:n, i /= j) ! => parallel
      a(i, j) = 0
    end do
  end
  subroutine lists(head, n)
    type(node), target :: head
    type(node), pointer :: here
    integer :: n, i
    do i = 2, 10 ! => parallel
      head%v(i) = head%next%v(i - 1)
    end do
    here => head
    do i = 1, n ! => neither
      here%next%v(1) = here%v(1)
      here => here%next
    end do
  end
  subroutine structures(p, q, s, n)
    integer :: n, i
    type(point) :: p(n), q(:)
    type(solver) :: s(n)
    do i = 2, n ! => parallel
      p(i)%x = p(i - 1)%y
      q(i)%x = q(i - 1)%y
    end do
    do i = 2, n ! => carried: p(i)%history(2) -> p(i - 1)%history(2)
      p(i)%history(2) = p(i - 1)%history(2)
    end do
    do i = 2, n ! => carried
      q(i) = q(i - 1)
    end do
    do i = 2, n ! => neither
      q(i)%x = sum(q(i - 1:i)%x)
    end do
    do i = 2, n ! => neither
      s(i) = s(i - 1)
    end do
  end
  subroutine strings(words, line, z, n)
    integer :: n, i
    character(*) :: words(:), line
    complex :: z(:)
    do i = 2, n ! => neither
      words(i) = trim(words(i - 1)) // 'x'
    end do
    do i = 2, n ! => neither
      if (words(i - 1) == 'x') words(i)(1:1) = 'x'
    end do
    do i = 2, n ! => carried
      line(i:i) = line(i - 1:i - 1)
    end do
    do i = 2, n ! => carried
      z(i)%re = real(z(i - 1))
    end do
    do i = 1, n ! => neither
      write (line, *) i
    end do
  end
  subroutine stencil(a, n)
    integer :: n, i, j
    real :: a(n, n), f
    f(i) = a(i - 1, 1)
    do j = 2, n ! => carried
      a(j, 1) = f(j)
    end do
    do j = 2, n ! => neither
      a(:, j) = pack(a(:, j - 1), .true.)
    end do
    do j = 2, n ! => neither
      a(1, j) = sum(reshape(a(:, j - 1), [1, n]))
    end do
    do j = 2, n ! => neither
      where (a(:, j - 1) > 0) a(:, j) = 1
    end do
    do j = 1, n ! => neither
      a(j, :) = a(:, j)
    end do
  end
end
function twice(a, n)
  integer :: n, i
  real :: a(n), twice, again
  entry again(a, n)
  do i = 1, n ! => accounts for: twice
    twice = a(i); a(i) = twice**2
  end do
end
