"""Inputs, and helpers to read answers."""

import subprocess
import sys
import time
from pathlib import Path

CASES = Path(__file__).parents[1] / "cases"

SUM_C = """int sum(int *a, int n) {
  int s = 0;
  for (int i = 0; i < n; ++i)
    s += a[i];
  return s;
}
"""


def counting_loop(name="f", bound="%n"):
    return f"""define void @{name}(i8 %n, ptr %p) {{
entry:
  %loaded = load i8, ptr %p
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, {bound}
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}
"""


# Only simulation counts this: 1, 3, 9, 27, 81.
TRIPLING = """define void @tripling() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %i.next, %loop ]
  %i.next = mul i32 %i, 3
  %more = icmp ne i32 %i, 81
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
"""


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def tool(*command, stdin=None):
    return subprocess.run(command, input=stdin, check=True, stdout=subprocess.PIPE,
                          timeout=300).stdout


def bitcode(text):
    return tool("llvm-as-22", stdin=text.encode())


def scale_case(name, size):
    return tool(sys.executable, CASES / "scale" / f"{name}.py", str(size))


def loops(module):
    return [loop for function in module["functions"] for loop in function["loops"]]


def without(item, keys):
    if isinstance(item, dict):
        return {key: without(value, keys) for key, value in item.items() if key not in keys}
    return [without(each, keys) for each in item] if isinstance(item, list) else item


def answers(item):
    return without(item, {"analysis_seconds", "instructions", "path"})


def verdicts(comparison):
    return {name: count for name, count in comparison["summary"].items() if count}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


def workers_of(process):
    tasks = Path(f"/proc/{process.pid}/task")
    try:
        return [int(pid) for task in tasks.iterdir()
                for pid in (task / "children").read_text().split()]
    except OSError:  # A thread ended meanwhile.
        return []


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True
