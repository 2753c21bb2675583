// The names of the meters. docs/cost.md says what each measures.
#pragma once

#include <array>
#include <string_view>

namespace scevtrack::meters {

inline constexpr std::string_view counter = "counter";
inline constexpr std::string_view callgrind = "callgrind";
inline constexpr std::string_view time = "time";
/// The counter's code on a software event, which needs no counting hardware.
inline constexpr std::string_view taskClock = "counter:task-clock";

inline constexpr std::array all{counter, callgrind, time, taskClock};

constexpr bool countsInstructions(std::string_view meter) {
  return meter == counter || meter == callgrind;
}

} // namespace scevtrack::meters
