// Opens a secret link in the user's browser.
#pragma once

#include <filesystem>

namespace scevtrack::cli {

/// Any user can read a command line, so the browser is given a private file that leads to the link.
/// The file lasts as long as this object. Does nothing where there is no desktop.
class Browser {
public:
  /// The link must need no escaping in HTML.
  explicit Browser(const std::string &link);
  Browser(const Browser &) = delete;
  ~Browser();

private:
  std::filesystem::path file;
};

} // namespace scevtrack::cli
