C     Fixed form, with the preprocessor. Names are as in constructs.f90.
#define WIDTH 4
      SUBROUTINE SAFE_LABELS(N, A)
      REAL A(N, N)
C$OMP PARALLEL DO PRIVATE(T)                                            00000010
C$OMP+ SCHEDULE(STATIC, WIDTH) DEFAULT(SHARED)
      DO 10 J = 1, N
      DO 10 I = 1, N
      IF (A(I, J) .LT. 0) GO TO 10
      T = A(I, J)
      A(I, J) = T * T
   10 CONTINUE
      END
      SUBROUTINE SAFE_INNER(N, A)
      REAL A(N, N)
      DO 10 J = 2, N
*$omp paralleldoshared(a)num_threads(WIDTH)
      DO10I=1,N
   10 A(I, J) = A(I, J - 1)
      END
      SUBROUTINE RACE_OUTER(N, A)
      REAL A(N, N)
!$omp parallel do
      DO 10 J = 2, N
      DO 10 I = 1, N
   10 A(I, J) = A(I, J - 1)
!$omp end parallel do
      END
      SUBROUTINE RACE_COMMON(N, A)
      REAL A(N)
      COMMON /WORK/ T, U(2)
c$omp parallel do private(t)
      DO I = 1, N
        T = A(I)
        U(2) = T
        A(I) = U(2)
      END DO
      END
      SUBROUTINE SAFE_COMMON(N, A)
      REAL A(N)
      COMMON /WORK/ T, U(2)
c$omp parallel do private(/WORK/)
      DO I = 1, N
        T = A(I)
        U(2) = T
        A(I) = U(2)
      END DO
      END
      SUBROUTINE SAFE_THREADPRIVATE(N, A, C)
      REAL A(N)
      COMMON /OWN/ T, S
c$omp threadprivate(/own/)
      S = C
c$omp parallel do copyin(/own/)
      DO I = 1, N
        T = A(I) * S
        A(I) = T
      END DO
      END
      SUBROUTINE SAFE_SAVED(N, A)
      REAL A(N)
      SAVE T
c$omp threadprivate(t)
c$omp parallel do
      DO I = 1, N
        T = A(I)
        A(I) = T * T
      END DO
      END
      SUBROUTINE RACE_EQUIVALENCE
      REAL A(100), B(100)
      EQUIVALENCE (A(2), B(1))
c$omp parallel do
      DO I = 1, 99
        A(I) = B(I)
      END DO
      END
      SUBROUTINE SAFE_CHOSEN(N, A)
      REAL A(N)
#if WIDTH > 8
c$omp parallel
#else
c$omp parallel private(t)
#endif
c$omp do
      DO I = 1, N
        T = A(I)
        A(I) = T * T
      END DO
c$omp end parallel
      END
      SUBROUTINE SAFE_EXTERNAL(A)
      REAL A(0:*)
c$    INTEGER OMP_GET_THREAD_NUM
c$omp parallel
c$    A(OMP_GET_THREAD_NUM()) = 1
c$omp end parallel
      END
