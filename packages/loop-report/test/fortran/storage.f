C     Storage association, and fixed form.
      SUBROUTINE BLOCKS(N)
      COMMON /WORK/ A(100), B(100), T, K
      DO 10 I = 2, 100                  ! => parallel
   10 A(I) = B(I-1)
      DO 20 I = 2, 100                  ! => carried: b(i) -> b(i - 1)
        B(I) =
     &    B(I-1)
   20 CONTINUE
      DO 30 I = 1, 100                  ! => conditional: private t last
        T = B(I)
        A(I) = T * T
   30 CONTINUE
      DO 40 I = 1, N                    ! => parallel
   40 A(I) = B(I)
      END
C     Another procedure divides the block in its own way.
      SUBROUTINE BUMP(I)
      COMMON /WORK/ X(202)
      X(I+1) = X(I+1) + 1
      END
      SUBROUTINE TWONMS
      COMMON /WORK/ A(100), B(100), T, K
      DO 10 I = 1, 99                   ! => carried
        CALL BUMP(I)
        A(I) = 0
   10 CONTINUE
      DO 20 I = 1, 99                   ! => parallel
        CALL BUMP(I)
        B(I+1) = 0
   20 CONTINUE
      END
      SUBROUTINE EQUIV(Y)
      REAL P(100), Q(100), Y(100), R(10,10)
      EQUIVALENCE (P(2), Q(1)), (T, IT), (P, R)
      DO 10 I = 1, 99                   ! => carried
   10 Q(I) = P(I)
      DO 20 I = 1, 99                   ! => parallel
   20 Q(I) = P(I+1)
      DO 30 I = 1, 100                  ! => neither
        T = Y(I)
        Y(I) = IT
   30 CONTINUE
      DO 40 J = 1, 10                   ! => neither
      DO 40 I = 1, 10                   ! => not parallel
   40 R(I,J) = P(I+1)
      PRINT *, P
      END
      SUBROUTINE EQCOMM(Y)
      REAL Y(100)
      COMMON /PAIR/ U, V
      EQUIVALENCE (V, W)
      DO 10 I = 1, 100                  ! => neither
        V = Y(I)
        Y(I) = W
   10 CONTINUE
      END
      FUNCTION NEXT()
      DATA LAST /0/
      LAST = LAST + 1
      NEXT = LAST
      END
      FUNCTION SCALED(X)
      REAL :: FACTOR = 2
      SCALED = FACTOR * X
      END
      SUBROUTINE SAVED(Y)
      REAL Y(100)
      SAVE T
      DO 10 I = 1, 100                  ! => carried
   10 Y(I) = NEXT()
      DO 20 I = 1, 100                  ! => parallel
   20 Y(I) = SCALED(Y(I))
      DO 30 I = 1, 100                  ! => conditional: private t
        T = Y(I)
        Y(I) = T * T
   30 CONTINUE
      END
      SUBROUTINE CRAY(Y)
      REAL Y(100), Z(100)
      POINTER (IP, Z)
      IP = LOC(Y(2))
      DO 10 I = 1, 99                   ! => not parallel
   10 Z(I) = Y(I)
      END
      SUBROUTINE SHAKY(Y)
      REAL Y(100)
      VOLATILE V
      DO 10 I = 1, 100                  ! => neither
   10 Y(I) = V
      END
      SUBROUTINE FIRST(Y, N)
      REAL Y(N), Z(N)
      RETURN
      ENTRY SECOND(Y, Z, N)
      DO 10 I = 2, N                    ! => parallel
   10 Y(I) = Z(I-1)
      END
      SUBROUTINE FILL(X, N)
      REAL X(*)
      DO 10 I = 1, N                    ! => parallel
   10 X(I) = 0
      END
C     An element may stand for all that follows it.
      SUBROUTINE COLUMN(A, LDA, N)
      REAL A(LDA, *)
      DO 10 J = 1, N                    ! => parallel
   10 CALL FILL(A(1,J), LDA)
      DO 20 J = 1, N                    ! => not parallel
   20 CALL FILL(A(1,J), LDA + 1)
      DO 30 J = 1, N                    ! => not parallel
        CALL FILL(A(2,J), LDA)
        A(1,J) = 1
   30 CONTINUE
      END
C     Where the extents are constants, a subscript may be seen to leave its column.
      SUBROUTINE OVERUN
      REAL A(10, 10)
      SAVE A
      DO 10 J = 1, 9                    ! => not parallel
      DO 10 I = 1, 11                   ! => parallel
   10 A(I,J) = J
      PRINT *, A
      END
