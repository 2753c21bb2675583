// How a corpus divides into projects.
#pragma once

#include <string>
#include <vector>

namespace scevtrack::server {

/// The first `depth` folders of a module's path, or "." if it has none.
inline std::string projectOf(const std::string &path, unsigned depth) {
  size_t end = 0;
  for (size_t slash = 0; depth > 0 && (slash = path.find('/', end + 1)) != std::string::npos;
       --depth)
    end = slash;
  return end == 0 ? "." : path.substr(0, end);
}

/// Every path is in the project "".
inline bool isInProject(const std::string &path, const std::string &project) {
  return project.empty() || (project == "." && projectOf(path, 1) == project) ||
         (path.starts_with(project) && path[project.size()] == '/');
}

/// A range of depths, at each of which a module counts towards a project.
struct Depths {
  unsigned least;
  unsigned most;

  bool operator==(const Depths &) const = default;

  std::vector<std::string> projectsOf(const std::string &path) const {
    std::vector<std::string> projects{projectOf(path, least)};
    for (unsigned depth = least; depth < most; ++depth)
      if (std::string project = projectOf(path, depth + 1); project != projects.back())
        projects.push_back(std::move(project));
    return projects;
  }
};

/// The projects that have a history, and that a filter offers.
inline constexpr Depths trackedDepths{1, 2};

} // namespace scevtrack::server
