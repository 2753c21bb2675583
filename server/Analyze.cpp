#include "server/Analyze.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Workloads.h"
#include "server/Presentation.h"
#include "server/Validation.h"

#include <future>

namespace scevtrack::server {
namespace {

/// The modules that have been read but not yet answered. It holds the client back when it is full.
class Window {
public:
  /// Waits for room. False once the window is shut.
  bool enter(const std::string &path, size_t size) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return isShut || (open.size() < mostModules && bytes < mostBytes); });
    open.emplace_back(path, size);
    bytes += size;
    return !isShut;
  }

  /// Removes the oldest module and returns its path.
  std::string leave() {
    std::scoped_lock lock(mutex);
    auto [path, size] = std::move(open.front());
    open.pop_front();
    bytes -= size;
    changed.notify_all();
    return path;
  }

  void shut() {
    std::scoped_lock lock(mutex);
    isShut = true;
    changed.notify_all();
  }

private:
  static constexpr size_t mostModules = 1024;
  static constexpr size_t mostBytes = 64 * limits::mebibyte;

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::pair<std::string, size_t>> open;
  size_t bytes = 0;
  bool isShut = false;
};

void readModules(AnalyzeStream &stream, v1::AnalyzeRequest request, Window &window, Batch &batch) {
  uint32_t id = 0;
  do {
    if (!request.has_module())
      continue;
    const v1::ModuleEntry &entry = request.module();
    checkEntry(entry);
    checkContent(request.content());
    if (!window.enter(entry.path(), request.content().size()))
      return;
    if (entry.status() == v1::PENDING) {
      auto content = std::make_shared<const std::string>(std::move(*request.mutable_content()));
      Batch::Task task{id++, entry.discovered(), [content] { return *content; }};
      if (allowsShortcuts(batch.options()))
        task.bytes = content->size();
      batch.add(std::move(task));
    } else {
      v1::TaskResult result;
      result.set_id(id++);
      result.set_status(entry.status());
      result.set_error(entry.error());
      batch.settle(std::move(result));
    }
  } while (stream.Read(&request));
  batch.close();
}

v1::ModuleResult present(std::string path, const v1::TaskResult &result, bool withValues) {
  v1::ModuleResult module;
  module.set_path(std::move(path));
  module.set_status(result.status());
  if (result.has_check())
    *module.mutable_check() = result.check();
  if (result.status() == v1::OK)
    presentAnswers(result.answers(), result.costs(), result.pipeline(), withValues, module);
  else
    module.set_error(result.error());
  return module;
}

void writeAnswers(AnalyzeStream &stream, bool withValues, Window &window, Batch &batch) {
  std::map<uint32_t, v1::TaskResult> early;
  uint32_t next = 0;
  for (std::vector<v1::TaskResult> results; !(results = batch.collect()).empty();) {
    for (v1::TaskResult &result : results)
      early.emplace(result.id(), std::move(result));
    for (; early.contains(next); ++next)
      if (!stream.Write(present(window.leave(), early.extract(next).mapped(), withValues)))
        throw Error(Error::Cancelled, "the client has gone");
  }
}

} // namespace

void analyze(grpc::ServerContext &context, AnalyzeStream &stream, Dispatcher &dispatcher,
             unsigned serverJobs) {
  using namespace std::chrono_literals;
  v1::AnalyzeRequest first;
  if (!stream.Read(&first))
    return;
  bool withValues = first.values();
  Dispatcher::Posting posting(dispatcher, completeOptions(first.options(), serverJobs));
  Batch &batch = posting.batch();
  Window window;

  std::promise<void> readerDone;
  std::jthread reader([&](const std::stop_token &stop) {
    try {
      readModules(stream, std::move(first), window, batch);
    } catch (const Error &error) {
      batch.abort(error);
    }
    readerDone.set_value();
    // The synchronous API has no callback for a client that leaves.
    for (Batch::Attendance now; !now.over && !stop.stop_requested();
         now = batch.attendance(now, 100ms))
      if (context.IsCancelled())
        batch.abort(Error(Error::Cancelled, "the client has gone"));
  });
  try {
    writeAnswers(stream, withValues, window, batch);
  } catch (...) {
    // The reader stops at its next message. Only cancelling frees it if the client sends none, and
    // then the client does not learn the cause.
    window.shut();
    if (readerDone.get_future().wait_for(5s) == std::future_status::timeout)
      context.TryCancel();
    throw;
  }
}

} // namespace scevtrack::server
