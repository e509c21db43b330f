; a[i] = a[n - i], for i from 0 to n - 1
define void @mirror(i64 %n, ptr %a) {
entry:
  br label %test

test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %i, %n
  br i1 %more, label %body, label %done

body:
  %j = sub nsw i64 %n, %i
  %from = getelementptr inbounds i32, ptr %a, i64 %j
  %to = getelementptr inbounds i32, ptr %a, i64 %i
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  %next = add nsw i64 %i, 1
  br label %test

done:
  ret void
}
