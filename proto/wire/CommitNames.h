// Commit names that come from git: a hash, which "-dirty" may follow.
#pragma once

#include <algorithm>
#include <string_view>

namespace scevtrack {

struct HashName {
  std::string_view digits;
  std::string_view suffix;

  /// Whether the digits are a whole SHA-1 or SHA-256.
  bool isWhole() const { return digits.size() == 40 || digits.size() == 64; }
};

inline HashName splitHash(std::string_view commit) {
  size_t end = std::min(commit.find_first_not_of("0123456789abcdef"), commit.size());
  return {commit.substr(0, end), commit.substr(end)};
}

} // namespace scevtrack
