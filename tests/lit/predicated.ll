; RUN: %opt -passes='print<scevtrack>' %s 2>&1 | FileCheck %s

; CHECK-LABEL: counts for: @inclusive
; CHECK:       Predicated backedge-taken count is %n
; CHECK-NEXT:  Predicates:
; CHECK-NEXT:    ule(%n, -2)
define void @inclusive(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ule i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: counts for: @may_miss
; CHECK:       Predicated backedge-taken count is (%n /u 4)
; CHECK-NEXT:  Predicates:
; CHECK-NEXT:    eq((4 * (%n /u 4)), %n)
define void @may_miss(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 4
  %more = icmp ne i32 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: counts for: @any_step
; CHECK:       Predicated backedge-taken count is [[COUNT:.*]]
; CHECK-NEXT:  Predicates:
; CHECK-NEXT:    sgt(%step, 0)
; CHECK-NEXT:    ule([[COUNT]], (2147483647 /u (1 umax %step)))
; CHECK-NEXT:    sge({{.*}}, %n)
define void @any_step(i32 %n, i32 noundef %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, %step
  %more = icmp slt i32 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
