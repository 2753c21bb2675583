; The same checks hold of LLVM's own printer.
; RUN: %opt -passes='print<scevtrack>' %s 2>&1 | FileCheck --match-full-lines %s
; RUN: %opt -passes='print<scalar-evolution>' %s 2>&1 | FileCheck --match-full-lines %s

; CHECK:      Printing analysis 'Scalar Evolution Analysis' for function 'nest':
; CHECK-NEXT: Classifying expressions for: @nest
; CHECK-NEXT:   %0 = add i32 %n, 1
; CHECK-NEXT:   --> (1 + %n) U: full-set S: full-set
; CHECK-NEXT:   %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
; CHECK-NEXT:   --> {0,+,1}<%outer> U: full-set S: full-set Exits: <<Unknown>> LoopDispositions: { %outer: Computable, %inner: Invariant }
; CHECK-NEXT:   %i = phi i32 [ 0, %outer ], [ %next, %rest ]
; CHECK-NEXT:   --> {0,+,1}<nuw><nsw><%inner> U: [0,101) S: [0,101) Exits: (100 umin (-1 + (1 umax %n))) LoopDispositions: { %inner: Computable, %outer: Variant }
; CHECK:      Determining loop execution counts for: @nest
; CHECK-NEXT: Loop %inner: <multiple exits> backedge-taken count is (100 umin (-1 + (1 umax %n)))
; CHECK-NEXT:   exit count for inner: i32 100
; CHECK-NEXT:   exit count for rest: (-1 + (1 umax %n))
; CHECK-NEXT: Loop %inner: constant max backedge-taken count is i32 100
; CHECK-NEXT: Loop %inner: symbolic max backedge-taken count is (100 umin (-1 + (1 umax %n)))
; CHECK-NEXT:   symbolic max exit count for inner: i32 100
; CHECK-NEXT:   symbolic max exit count for rest: (-1 + (1 umax %n))
; CHECK-NEXT: Loop %inner: Trip multiple is 1
; CHECK-NEXT: Loop %outer: Unpredictable backedge-taken count.
; CHECK-NEXT: Loop %outer: Unpredictable constant max backedge-taken count.
; CHECK-NEXT: Loop %outer: Unpredictable symbolic max backedge-taken count.
; CHECK-NEXT: Loop %outer: Predicated backedge-taken count is (-1 + (1 umax %m))
; CHECK-NEXT:  Predicates:
define void @nest(i32 %n, i64 %m) {
entry:
  %0 = add i32 %n, 1
  br label %outer
outer:
  %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %rest ]
  %last = icmp eq i32 %i, 100
  br i1 %last, label %latch, label %rest
rest:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add i32 %j, 1
  %wide = zext i32 %j.next to i64
  %again = icmp ult i64 %wide, %m
  br i1 %again, label %outer, label %exit
exit:
  ret void
}
