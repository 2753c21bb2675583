// The complete runs and their lineages, kept in memory so that a request need not read them all.
#pragma once

#include "server/history/Lineage.h"

namespace scevtrack::server {

/// The runs at one moment. Thread-safe.
class Catalog {
public:
  struct Family {
    Family(const v1::Run &model, const std::vector<v1::Run> &runs,
           const storage::Ancestry &ancestry)
        : lineage(model, runs, ancestry), links(lineage.links()) {}

    Lineage lineage;
    std::vector<Lineage::Link> links;
  };

  explicit Catalog(storage::Database &database);

  /// Newest first.
  const std::vector<v1::Run> &runs() const { return complete; }

  /// Among the runs of the corpus with this name, if one is given.
  std::shared_ptr<const Family> familyOf(const v1::Run &model,
                                         const std::string &corpus = "") const;
  /// As Rivals.Rival describes them.
  std::vector<const v1::Run *> rivalsOf(const v1::Run &run) const;

  /// Fills in the engines, corpora and branches.
  void listChoices(v1::History &history) const { history.MergeFrom(choices); }

private:
  std::vector<v1::Run> complete;
  storage::Ancestry ancestry;
  v1::History choices;
  mutable std::mutex mutex;
  mutable std::map<std::vector<std::string>, std::shared_ptr<const Family>> families;
};

} // namespace scevtrack::server
