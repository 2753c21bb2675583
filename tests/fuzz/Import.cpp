// Length-delimited RunRecords, as ImportRun reads them. A run that is accepted must be readable.
#include "server/Report.h"
#include "server/Transfer.h"
#include "storage/Upkeep.h"
#include "tests/fuzz/Fuzz.h"
#include <google/protobuf/util/delimited_message_util.h>

void scevtrack::fuzz::tryInput(const std::string &bytes) {
  static storage::Database database(fmt::format("import-{}.db", getpid()));
  google::protobuf::io::ArrayInputStream input(bytes.data(), static_cast<int>(bytes.size()));
  v1::Run run = server::importRun(database, [&](v1::RunRecord &record) {
    record.Clear();
    return google::protobuf::util::ParseDelimitedFromZeroCopyStream(&record, &input, nullptr);
  });
  try {
    server::makeReport(database, run, {});
  } catch (const Error &) {
    std::abort();
  }
  storage::deleteRuns(database, std::array{run.id()});
}
