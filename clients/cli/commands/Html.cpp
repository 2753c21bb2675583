#include "clients/cli/commands/Html.h"

#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Findings.h"
#include "proto/wire/Commands.h"
#include "proto/wire/Error.h"
#include "server/http/Page.h"
#include "worker/host/Files.h"

#include <set>

namespace scevtrack::cli {
namespace {

constexpr unsigned clustersShown = 3;
constexpr unsigned commitsShown = 100;
/// Of the changed loops, and again of the examples, these many have a view of their own.
constexpr int loopsDetailed = 100;

/// Leaves out a part that the server cannot give, which the page then says.
void ifPossible(const std::function<void()> &fetch) {
  try {
    fetch();
  } catch (const Error &error) {
    if (!error.blamesRequest())
      throw;
  }
}

v1::History historyOf(Client &client, v1::HistoryRequest request, const v1::Run &run) {
  request.set_run(idOf(run));
  request.set_limit(commitsShown);
  v1::History history = client.call(&Client::Stub::GetHistory, request);
  // The names of other people's branches are no part of this report.
  history.clear_branches();
  history.clear_corpora();
  return history;
}

std::vector<v1::LoopRequest> loopsIn(const v1::Snapshot &snapshot) {
  std::vector<v1::LoopRequest> loops;
  std::set<std::array<std::string, 3>> seen;
  auto add = [&](const auto &item, const v1::LoopResult &loop, size_t most) {
    if (loops.size() == most || !seen.insert({item.path(), item.function(), loop.id()}).second)
      return;
    v1::LoopRequest &request = loops.emplace_back();
    request.set_run(idOf(snapshot.report().run()));
    if (snapshot.has_comparison())
      request.set_base(idOf(snapshot.comparison().base()));
    request.set_path(item.path());
    request.set_function(item.function());
    request.set_loop(loop.id());
  };
  for (const v1::Change &change : snapshot.comparison().changes())
    if (change.has_new_())
      add(change, change.new_(), loopsDetailed);
  size_t most = loops.size() + loopsDetailed;
  for (const v1::Report::Cluster &cluster : snapshot.report().clusters())
    add(cluster, cluster.example(), most);
  return loops;
}

void addLoops(Client &client, v1::Snapshot &snapshot) {
  const v1::Run &run = snapshot.report().run();
  v1::ListingRequest wanted;
  wanted.set_run(idOf(run));
  for (const v1::LoopRequest &request : loopsIn(snapshot)) {
    v1::Snapshot::Loop &loop = *snapshot.add_loops();
    *loop.mutable_detail() = client.call(&Client::Stub::GetLoop, request);
    v1::HistoryRequest past;
    past.set_path_prefix(request.path());
    past.set_function(request.function());
    past.set_loop(request.loop());
    ifPossible([&] { *loop.mutable_history() = historyOf(client, past, run); });
    v1::ListingRequest::Loop &place = *wanted.add_loops();
    place.set_path(request.path());
    place.set_function(request.function());
    place.set_header(loop.detail().answers(0).loop().header());
  }
  if (!wanted.loops().empty())
    ifPossible([&] {
      v1::Listings listings = client.call(&Client::Stub::GetListings, wanted);
      for (int i = 0; i < std::min(listings.texts_size(), snapshot.loops_size()); ++i)
        snapshot.mutable_loops(i)->set_listing(listings.texts(i));
    });
}

void completeAndWrite(Client &client, const Arguments &arguments, const v1::Run &run,
                      v1::Snapshot &snapshot) {
  v1::ReportRequest request;
  request.set_run(idOf(run));
  request.set_project_depth(arguments.projectDepth);
  request.set_clusters(clustersShown);
  // The page adds the options that reach the runs.
  scevtrack::addCommands("", *snapshot.mutable_report() =
                                 client.call(&Client::Stub::GetReport, request));
  v1::RunRequest name;
  name.set_run(idOf(run));
  *snapshot.mutable_rivals() = client.call(&Client::Stub::GetRivals, name);
  *snapshot.mutable_history() = historyOf(client, {}, run);
  addLoops(client, snapshot);
  host::writeFile(arguments.html, server::dashboardPage(reachOf(arguments), &snapshot));
}

} // namespace

void writeHtml(Client &client, const Arguments &arguments, v1::Comparison comparison) {
  v1::Snapshot snapshot;
  scevtrack::addCommands("", *snapshot.mutable_comparison() = std::move(comparison));
  completeAndWrite(client, arguments, snapshot.comparison().new_(), snapshot);
}

void writeHtml(Client &client, const Arguments &arguments, const v1::Run &run) {
  v1::Snapshot snapshot;
  completeAndWrite(client, arguments, run, snapshot);
}

} // namespace scevtrack::cli
