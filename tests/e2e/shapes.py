"""Functions that are huge in one way, beyond those of tests/cases/scale. Each takes a size."""

TAIL = """
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, {bound}
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}
"""


def loop(before, phis, body, bound="%n", latch="loop"):
    return "\n".join([
        "define void @f(i32 %n, i32 %v0, ptr %p0, i1 %c) {", "start:", *before,
        "br label %entry", "entry:", "br label %loop", "loop:",
        f"%i = phi i32 [ 0, %entry ], [ %i.next, %{latch} ]", *phis, *body,
    ]) + TAIL.format(bound=bound)


def chain_inside_loop(n):
    steps = ["add nsw i32 {}, %i", "mul nsw i32 {}, 3", "udiv i32 {}, 5", "mul i32 {}, %i"]
    return loop([], [], [f"%v{k + 1} = " + steps[k % 4].format(f"%v{k}") for k in range(n)])


def unrolled_counter(n):
    body = [f"%w{k + 1} = add nsw i32 %w{k}, 1\n%x{k} = sext i32 %w{k} to i64" for k in range(n)]
    return loop([], [f"%w0 = phi i32 [ 0, %entry ], [ %w{n}, %loop ]"], body)


def pointer_chain(n):
    return loop([], [], [f"%p{k + 1} = getelementptr inbounds i8, ptr %p{k}, i32 %i"
                         for k in range(n)])


def tower_of_sums(n):
    """Each phi steps by the one before."""
    steps = ["%i", *(f"%s{k}" for k in range(n))]
    return loop([], [f"%s{k} = phi i32 [ 1, %entry ], [ %t{k}, %loop ]" for k in range(n)],
                [f"%t{k} = add i32 %s{k}, {steps[k]}" for k in range(n)])


def rotating_phis(n):
    return loop([], [f"%s{k} = phi i32 [ {k}, %entry ], [ %s{(k + 1) % n}, %loop ]"
                     for k in range(n)], [])


def guarded_phi_chain(n):
    before = [f"%c{k} = icmp slt i32 %v{k}, %n\nbr i1 %c{k}, label %a{k}, label %b{k}\n"
              f"a{k}:\n%w{k} = sdiv i32 %v{k}, 2\nbr label %j{k}\n"
              f"b{k}:\n%x{k} = xor i32 %v{k}, %n\nbr label %j{k}\n"
              f"j{k}:\n%v{k + 1} = phi i32 [ %w{k}, %a{k} ], [ %x{k}, %b{k} ]" for k in range(n)]
    return loop(before, [], [], f"%v{n}")


def chain_of_copies(n):
    blocks = ["loop", *(f"b{k}" for k in range(n))]
    body = [f"br label %b{k}\nb{k}:\n%v{k + 1} = phi i32 [ %v{k}, %{blocks[k]} ]" for k in range(n)]
    return loop([], [], body, f"%v{n}", blocks[-1])


def long_condition(n):
    body = [f"%t{k} = icmp ne i32 %i, {k + 9}\n%c{k + 1} = and i1 %c{k or ''}, %t{k}"
            for k in range(n)]
    return loop([], [], [*body, f"br i1 %c{n}, label %latch, label %exit", "latch:"], latch="latch")


def many_assumptions(n):
    return loop([f"%t{k} = icmp ne i32 %n, {k}\ncall void @llvm.assume(i1 %t{k})"
                 for k in range(n)], [], [])


def deep_nest(n):
    """LoopInfo itself is quadratic in the depth, so this is a twentieth of the size."""
    n //= 20
    lines = ["define void @f(i32 %i0) {", "h0:", "br label %h1"]
    for k in range(1, n + 1):
        lines += [f"h{k}:", f"%i{k} = phi i32 [ %i{k - 1}, %h{k - 1} ], [ %n{k}, %l{k} ]",
                  f"br label %h{k + 1}" if k < n else f"br label %l{n}"]
    for k in range(n, 0, -1):
        lines += [f"l{k}:", f"%n{k} = add nsw i32 %i{k}, 1", f"%c{k} = icmp slt i32 %n{k}, 100",
                  f"br i1 %c{k}, label %h{k}, label %l{k - 1}"]
    return "\n".join([*lines, "l0:", "ret void", "}"])


ALL = [chain_inside_loop, unrolled_counter, pointer_chain, tower_of_sums, rotating_phis,
       guarded_phi_chain, chain_of_copies, long_condition, many_assumptions, deep_nest]
