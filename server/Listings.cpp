#include "server/Listings.h"

#include "proto/wire/Meters.h"
#include "server/Validation.h"
#include "storage/Modules.h"
#include "storage/Results.h"

namespace scevtrack::server {
namespace {

constexpr int mostListings = 200;

} // namespace

v1::Listings listLoops(storage::Database &database, Dispatcher &dispatcher, unsigned serverJobs,
                       const v1::Run &run, const v1::ListingRequest &request) {
  if (request.loops_size() > mostListings)
    throw Error(Error::ResourceExhausted, "more than {} loops to list", mostListings);
  v1::Listings listings;
  std::map<std::string, std::vector<int>> byPath;
  for (const v1::ListingRequest::Loop &loop : request.loops()) {
    byPath[loop.path()].push_back(listings.texts_size());
    listings.add_texts();
  }

  // The default engine is always there and never rebuilt, and reads the IR of older releases.
  v1::Options options;
  options.set_passes(run.options().passes());
  options.set_meter(std::string(meters::time));
  if (serverJobs == 0)
    throw Error(Error::FailedPrecondition,
                "this server has no worker of its own to print IR; use `scevtrack extract`");
  Dispatcher::Posting posting(dispatcher, completeOptions(options, serverJobs),
                              {.isPrivate = true});
  std::vector<const std::vector<int> *> members;
  for (const auto &[path, indices] : byPath) {
    std::optional<storage::StoredResult> result = storage::findResult(database, run.id(), path);
    if (!result || result->module.status() != v1::OK)
      continue;
    Batch::Task task{
        static_cast<uint32_t>(members.size()), false,
        [&database, id = result->moduleId] { return storage::moduleContent(database, id); }};
    for (int index : indices) {
      task.focus.emplace_back().set_function(request.loops(index).function());
      task.focus.back().set_header(request.loops(index).header());
    }
    members.push_back(&indices);
    posting.batch().add(std::move(task));
  }
  posting.batch().close();
  for (std::vector<v1::TaskResult> results; !(results = posting.batch().collect()).empty();)
    for (const v1::TaskResult &result : results) {
      const std::vector<int> &indices = *members.at(result.id());
      for (int i = 0; i < std::min<int>(result.listings_size(), indices.size()); ++i)
        listings.set_texts(indices[i], result.listings(i));
    }
  return listings;
}

} // namespace scevtrack::server
