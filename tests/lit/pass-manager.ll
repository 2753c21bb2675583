; The result outlives a pass that changes nothing, and no other.
; RUN: %opt -passes='require<scevtrack>,no-op-function,print<scevtrack>,instcombine<no-verify-fixpoint>,verify<scevtrack>,print<scevtrack>,invalidate<loops>,verify<scevtrack>' \
; RUN:   -debug-pass-manager %s 2>&1 | FileCheck %s
; RUN: %opt -passes='function(require<scevtrack>),default<O2>,function(verify<scevtrack>)' %s

; CHECK:     Running analysis: {{.*}}EvolutionAnalysis
; CHECK-NOT: scev::EvolutionAnalysis
; CHECK:     Loop %loop: backedge-taken count is (%n /u 2)
; CHECK:     Running pass: InstCombinePass
; CHECK:     Invalidating analysis: {{.*}}scev::EvolutionAnalysis
; CHECK:     Running analysis: {{.*}}scev::EvolutionAnalysis
; CHECK:     lshr i32 %n, 1
; CHECK:     Invalidating analysis: LoopAnalysis
; CHECK:     Invalidating analysis: {{.*}}scev::EvolutionAnalysis
; CHECK:     Running analysis: {{.*}}scev::EvolutionAnalysis
define void @f(i32 %n, ptr %p) {
entry:
  %half = udiv i32 %n, 2
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ne i32 %i, %half
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
