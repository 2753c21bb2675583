#include "server/Validation.h"

#include "proto/answers/Answers.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "proto/wire/Meters.h"
#include "worker/host/Engines.h"
#include "worker/host/Process.h"
#include "worker/meters/Meter.h"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include <cmath>

namespace scevtrack::server {
namespace {

void checkLabel(std::string_view what, const std::string &text, size_t limit = limits::labelBytes) {
  if (text.size() > limit)
    throw Error(Error::InvalidArgument, "{} is longer than {} bytes", what, limit);
  if (text.find('\0') != std::string::npos)
    throw Error(Error::InvalidArgument, "{} holds a NUL byte", what);
}

void completeLabels(v1::RunLabels &labels) {
  if (labels.commit().empty() || labels.commit().starts_with('#'))
    throw Error(Error::InvalidArgument, "a run needs a commit name that does not start with '#'");
  checkLabel("the commit", labels.commit());
  checkLabel("the parent", labels.parent());
  checkLabel("the branch", labels.branch());
  checkLabel("the corpus name", labels.corpus());
  labels.set_date(normaliseDate(labels.date()));
}

void validate(const v1::CheckOptions &check, const v1::Options &options) {
  constexpr uint32_t mostAttempts = 1'000'000;
  if (!options.pipeline().empty())
    throw Error(Error::InvalidArgument, "a --pipeline gives no answers to check");
  if (check.attempts() > mostAttempts)
    throw Error(Error::InvalidArgument, "a check makes at most {} attempts", mostAttempts);
  for (int kind : check.kinds())
    if (!v1::CheckKind_IsValid(kind) || kind == v1::CHECK_KIND_UNSPECIFIED)
      throw Error(Error::InvalidArgument, "there is no check of kind {}", kind);
}

/// A server without workers of its own cannot know what those that dial in will have.
void completeMeter(v1::Options &options, bool hasWorkers) {
  if (options.meter().empty())
    options.set_meter(std::string(
        hasWorkers && worker::canUseMeter(meters::counter) ? meters::counter : meters::time));
  if (std::ranges::count(meters::all, options.meter()) == 0)
    throw Error(Error::InvalidArgument, "there is no meter '{}'; the meters are: {}",
                options.meter(), fmt::join(meters::all, ", "));
  if (!hasWorkers)
    return;
  if (options.meter() != meters::callgrind)
    worker::makeMeter(options.meter());
  else if (!host::findProgram("valgrind"))
    throw Error(Error::FailedPrecondition,
                "--meter callgrind needs valgrind, which is not in PATH");
}

} // namespace

std::string normaliseDate(const std::string &date) {
  absl::Time time = absl::FromTimeT(std::time(nullptr));
  if (!date.empty() && !absl::ParseTime(absl::RFC3339_full, date, &time, nullptr) &&
      !absl::ParseTime("%Y-%m-%d", date, &time, nullptr))
    throw Error(Error::InvalidArgument,
                "'{}' is not a date like 2026-03-31 or 2026-03-31T14:05:00+02:00", date);
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

v1::Options completeOptions(v1::Options options, unsigned serverJobs) {
  constexpr uint32_t defaultMemoryMib = 8192;
  constexpr size_t longestPipeline = 64 * size_t{1024};
  constexpr int mostLlvmOptions = 256;

  if (options.engine().empty())
    options.set_engine(host::defaultEngine);
  checkLabel("the engine's name", options.engine());
  checkLabel("the engine's build", options.engine_build());

  if (!options.has_passes())
    options.set_passes(options.pipeline().empty() ? std::string(answers::defaultPasses) : "");
  checkLabel("the pass pipeline", options.passes(), longestPipeline);
  checkLabel("the pass pipeline", options.pipeline(), longestPipeline);
  if (options.verify_scev() && options.pipeline().empty())
    throw Error(Error::InvalidArgument, "--verify-scev needs a --pipeline");

  if (options.has_check())
    validate(options.check(), options);

  if (options.llvm_options_size() > mostLlvmOptions)
    throw Error(Error::InvalidArgument, "more than {} LLVM options", mostLlvmOptions);
  for (const std::string &option : options.llvm_options()) {
    checkLabel("an LLVM option", option);
    // This also keeps LLVM from reading "@FILE".
    if (!option.starts_with('-'))
      throw Error(Error::InvalidArgument,
                  "the LLVM option '{}' must have the form -NAME or -NAME=VALUE", option);
  }

  completeMeter(options, serverJobs > 0);

  if (!std::isfinite(options.timeout_seconds()) || options.timeout_seconds() < 0)
    throw Error(Error::InvalidArgument, "the time limit must be a positive number of seconds");
  if (options.memory_limit_mib() == 0)
    options.set_memory_limit_mib(defaultMemoryMib);
  if (options.jobs() == 0 || options.jobs() > serverJobs)
    options.set_jobs(serverJobs);
  return options;
}

void checkEntry(const v1::ModuleEntry &entry) {
  if (entry.path().empty())
    throw Error(Error::InvalidArgument, "a module has no path");
  checkLabel("a module's path", entry.path());
  checkLabel("a module's error", entry.error());
  if (entry.status() != v1::PENDING && entry.status() != v1::UNREADABLE &&
      entry.status() != v1::TOO_LARGE)
    throw Error(Error::InvalidArgument, "{} has a status that only a worker can give",
                entry.path());
}

void checkContent(const std::string &content) {
  if (content.size() > limits::moduleBytes)
    throw Error(Error::ResourceExhausted, "a module is larger than {} MiB",
                limits::moduleBytes / limits::mebibyte);
}

v1::StartRunRequest completeRunRequest(v1::StartRunRequest request, unsigned serverJobs) {
  completeLabels(*request.mutable_labels());
  *request.mutable_options() = completeOptions(request.options(), serverJobs);
  for (const v1::Commit &commit : request.ancestry()) {
    checkLabel("an ancestor", commit.name());
    for (const std::string &parent : commit.parents())
      checkLabel("an ancestor", parent);
  }

  auto &modules = *request.mutable_modules();
  if (modules.empty() || std::cmp_greater(modules.size(), limits::modulesInRun))
    throw Error(Error::InvalidArgument, "a run must have from 1 to {} modules",
                limits::modulesInRun);
  std::sort(
      modules.pointer_begin(), modules.pointer_end(),
      [](const v1::ModuleEntry *a, const v1::ModuleEntry *b) { return a->path() < b->path(); });
  for (int i = 0; i < modules.size(); ++i) {
    checkEntry(modules[i]);
    if (i > 0 && modules[i].path() == modules[i - 1].path())
      throw Error(Error::InvalidArgument, "two modules have the path {}", modules[i].path());
  }
  return request;
}

v1::StartPairRequest completePairRequest(v1::StartPairRequest request, unsigned serverJobs) {
  *request.mutable_new_() = completeRunRequest(request.new_(), serverJobs);
  completeLabels(*request.mutable_base_labels());
  *request.mutable_base_options() = completeOptions(request.base_options(), serverJobs);

  const v1::Options &base = request.base_options();
  const v1::Options &next = request.new_().options();
  if (base.meter() != next.meter() || base.pipeline().empty() != next.pipeline().empty())
    throw Error(Error::InvalidArgument, "a pair needs one meter and one kind of workload");
  if (serverJobs == 0 && !meters::countsInstructions(next.meter()))
    throw Error(Error::FailedPrecondition, "timing a pair needs the server's own workers");
  for (const v1::Options *side : {&base, &next})
    if (serverJobs > 0)
      host::readyEngine(side->engine());
  if (request.rounds() != 0 &&
      (request.rounds() < limits::fewestRounds || request.rounds() > limits::mostRounds))
    throw Error(Error::InvalidArgument, "a pair takes from {} to {} rounds", limits::fewestRounds,
                limits::mostRounds);
  return request;
}

uint32_t pageSizeOf(uint32_t requested) {
  return requested == 0 ? 100 : std::min(requested, 1000U);
}

uint32_t pageStartOf(const std::string &token, uint32_t first) {
  if (!token.empty() && !absl::SimpleAtoi(token, &first))
    throw Error(Error::InvalidArgument, "the page token is not one that this server gave");
  return first;
}

} // namespace scevtrack::server
