#include "server/http/Metrics.h"

#include <fmt/core.h>

#include <map>

namespace scevtrack::server {

std::string toMetrics(const v1::Activity &activity) {
  using Samples = std::map<std::string, double>;
  std::string text;
  auto family = [&](std::string_view name, const char *help, const char *label,
                    const Samples &samples) {
    text += fmt::format("# HELP scevtrack_{0} {1}\n# TYPE scevtrack_{0} {2}\n", name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
    for (const auto &[value, number] : samples)
      text += fmt::format("scevtrack_{}{} {}\n", name,
                          label ? fmt::format("{{{}=\"{}\"}}", label, value) : "", number);
  };
  auto single = [&](const char *name, const char *help, auto number) {
    family(name, help, nullptr, {{"", static_cast<double>(number)}});
  };

  Samples batches{{"run", 0}, {"other", 0}};
  Samples modules{{"waiting", 0}, {"held", 0}};
  for (const v1::Activity::Batch &batch : activity.batches()) {
    ++batches[batch.has_run() ? "run" : "other"];
    modules["waiting"] += batch.modules_waiting();
    modules["held"] += batch.modules_held();
  }
  Samples workers{{"idle", 0}, {"busy", 0}};
  for (const v1::Activity::Worker &worker : activity.workers())
    ++workers[worker.idle() ? "idle" : "busy"];

  family("calls_total", "Calls that have ended.", "code",
         {activity.calls().begin(), activity.calls().end()});
  single("calls_in_progress", "Calls, with one for each worker.", activity.calls_in_progress());
  family("batches", "Runs and other analyses in progress.", "kind", batches);
  family("pending_modules", "Modules that have no result yet.", "state", modules);
  family("modules_total", "Modules that workers have answered.", "status",
         {activity.modules().begin(), activity.modules().end()});
  family("workers", "Connected worker processes.", "state", workers);
  single("workers_lost_total", "Workers that went while they held modules.",
         activity.workers_lost());
  single("database_bytes", "The size of the database.", activity.database_bytes());
  single("write_seconds_total", "Time in writing to the database, which is serial.",
         activity.write_seconds());
  return text;
}

} // namespace scevtrack::server
