// The waiver file. A line is "VERDICTS PATH FUNCTION LOOP-ID", or "VERDICTS PATH" for a module, and
// "#" starts a comment. In a name, "\XX" is the byte with that hexadecimal code.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

namespace scevtrack::cli {

struct WaiverFile {
  std::vector<v1::Waiver> waivers;
  /// Of each waiver.
  std::vector<size_t> lineNumbers;
};

/// Throws, with the line and the cause, if the file is not one.
WaiverFile readWaivers(const std::string &path);

/// The line that lets this change pass the gate.
std::string waiverFor(const v1::Change &change);

} // namespace scevtrack::cli
