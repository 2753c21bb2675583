; The symbolic maximum is evaluated on entry, even where the first exit spares the loop its division.
define void @f(i8 noundef %divisor, ptr noundef %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %go = load volatile i1, ptr %p
  br i1 %go, label %latch, label %exit
latch:
  %bound = udiv i8 90, %divisor
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i, %bound
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
