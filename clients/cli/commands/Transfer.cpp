// `export` and `import`.
//
// An exported run is one line that names the format, and then each RunRecord in a zstd frame, as
// the content of a length-delimited Upload whose digest guards it.
#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Exports.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <google/protobuf/util/delimited_message_util.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view formatName = "scevtrack run ";
constexpr std::string_view formatLine = "scevtrack run 1\n";

/// Standard output, or a file that is replaced only once all of it is written.
class Output {
public:
  explicit Output(const std::string &name) {
    if (name.empty() || name == "-")
      return;
    if (fs::file_status status = fs::symlink_status(name);
        !exists(status) || is_regular_file(status))
      replacement.emplace(name);
    // A device, a pipe or a link is written in place.
    else if (!std::freopen(name.c_str(), "w", stdout))
      throw Error(Error::FailedPrecondition, "cannot write {}: {}", name,
                  std::generic_category().message(errno));
  }

  bool isTerminal() const { return !replacement && isatty(STDOUT_FILENO) != 0; }

  void write(std::string_view bytes) {
    if (replacement)
      replacement->write(bytes);
    else
      fmt::print("{}", bytes);
  }
  void finish() {
    if (replacement)
      replacement->commit();
  }

private:
  std::optional<host::Replacement> replacement;
};

void writeRun(Client &client, const v1::RunRequest &name, Output &output) {
  if (output.isTerminal())
    throw Error(Error::InvalidArgument,
                "an exported run is not for a terminal; name a file with -o");
  auto context = client.newContext();
  auto stream = client.stub().ExportRun(context.get(), name);
  output.write(formatLine);
  for (v1::RunRecord record; stream->Read(&record);) {
    v1::Upload frame;
    frame.set_content(compress(record.SerializeAsString()));
    frame.set_digest(sha256(frame.content()));
    std::ostringstream bytes;
    google::protobuf::util::SerializeDelimitedToOstream(frame, &bytes);
    output.write(bytes.view());
  }
  client.check(stream->Finish());
}

void writeLoops(Client &client, const v1::Run &run, Output &output) {
  if (run.state() != v1::Run::COMPLETE)
    throw Error(Error::FailedPrecondition, "run {} is {}", idOf(run),
                v1::Run::State_Name(run.state()));
  v1::ListResultsRequest request;
  request.set_run(idOf(run));
  output.write(loopsCsvHeader());
  client.forEachPage(&Client::Stub::ListResults, request, [&](const v1::ListResultsResponse &page) {
    for (const v1::ModuleResult &module : page.modules())
      output.write(loopsAsCsv(module));
    return true;
  });
}

void requireFormat(std::istream &file, const std::string &path) {
  std::string line(formatLine.size(), '\0');
  if (!file.read(line.data(), line.size()) && !file.eof())
    throw Error(Error::InvalidArgument, "cannot read {}: {}", path,
                std::generic_category().message(errno));
  if (line == formatLine)
    return;
  throw Error(Error::InvalidArgument, "{} {}", path,
              line.starts_with("PK") ? "is a zip archive; unpack it first"
              : !line.starts_with(formatName)
                  ? "is not a file that `scevtrack export` wrote as a run"
              : line.ends_with('\r') ? "was copied as text, which changed its line ends"
                                     : "is from a newer scevtrack");
}

v1::Run sendRun(Client &client, std::istream &file, const std::string &path) {
  auto context = client.newContext();
  v1::Run run;
  auto stream = client.stub().ImportRun(context.get(), &run);
  google::protobuf::io::IstreamInputStream input(&file);
  bool ended = false;
  for (v1::Upload frame;
       google::protobuf::util::ParseDelimitedFromZeroCopyStream(&frame, &input, &ended) || !ended;
       frame.Clear()) {
    v1::RunRecord record;
    bool intact = sha256(frame.content()) == frame.digest() &&
                  record.ParseFromString(decompress(frame.content()));
    if (intact && stream->Write(record))
      continue;
    if (intact)
      break;
    // The server finds the run short, and has dropped it by the time that it says so.
    stream->WritesDone();
    if (!stream->Finish().ok())
      throw Error(Error::InvalidArgument, "{} is damaged or cut short; nothing was imported", path);
    printNote(path + " has other data after the run");
    return run;
  }
  stream->WritesDone();
  client.check(stream->Finish());
  return run;
}

} // namespace

ExitStatus exportRun(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::RunRequest name;
  name.set_run(client.runName(arguments.runs[0]));
  v1::Run run = client.call(&Client::Stub::GetRun, name);
  name.set_run(idOf(run));
  Output output(arguments.output);
  if (arguments.format == "run") {
    writeRun(client, name, output);
  } else if (arguments.format == "csv") {
    writeLoops(client, run, output);
  } else {
    v1::ReportRequest request;
    request.set_run(name.run());
    request.set_project_depth(arguments.projectDepth);
    v1::Report report = client.call(&Client::Stub::GetReport, request);
    output.write(arguments.format == "lnt"
                     ? asLntReport(report, arguments.order)
                     : asBencherMetrics(report, arguments.format == "bencher" ? 0 : 1));
  }
  output.finish();
  return Success;
}

ExitStatus importRun(const Arguments &arguments) {
  std::optional<Client> client;
  for (const std::string &path : arguments.paths) {
    std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
    requireFormat(file, path);
    if (!client)
      client.emplace(arguments, Client::Storage::Create);
    v1::Run run = sendRun(*client, file, path);
    if (arguments.json)
      printJson(run);
    else
      printLine("Imported run {}: {}", describeRun(run), counted(run.modules(), "module"));
  }
  return Success;
}

} // namespace scevtrack::cli
