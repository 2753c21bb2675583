#include "worker/Confinement.h"

#include "proto/wire/Error.h"

#include <fcntl.h>
#include <seccomp.h>
#include <valgrind/valgrind.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace scevtrack::worker {

void confineProcess() {
  auto check = [](int result) {
    if (result < 0)
      throw Error(Error::Internal, "cannot confine the worker with seccomp: {}",
                  std::generic_category().message(-result));
  };
  std::unique_ptr<void, decltype(&seccomp_release)> filter(seccomp_init(SCMP_ACT_ALLOW),
                                                           seccomp_release);
  // Valgrind lacks the call that reaches other threads. Those that exist by now never run LLVM.
  if (!RUNNING_ON_VALGRIND)
    check(seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_TSYNC, 1));

  const uint32_t deny = SCMP_ACT_ERRNO(EPERM);
  for (const char *call :
       {"execve", "execveat", "creat", "openat2", "mkdir", "mkdirat", "rmdir", "unlink", "unlinkat",
        "rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat", "truncate"})
    check(seccomp_rule_add(filter.get(), deny, seccomp_syscall_resolve_name(call), 0));

  for (scmp_datum_t flag : {O_WRONLY, O_RDWR, O_CREAT, O_TRUNC}) {
    auto argumentHasFlag = [&](unsigned index) {
      return scmp_arg_cmp{index, SCMP_CMP_MASKED_EQ, flag, flag};
    };
    check(seccomp_rule_add(filter.get(), deny, SCMP_SYS(open), 1, argumentHasFlag(1)));
    check(seccomp_rule_add(filter.get(), deny, SCMP_SYS(openat), 1, argumentHasFlag(2)));
  }
  check(seccomp_load(filter.get()));
}

} // namespace scevtrack::worker
