#include "server/http/Page.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Json.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

namespace scevtrack::server {

std::string dashboardPage(const std::string &reach, const v1::Snapshot *snapshot) {
  std::filesystem::path folder = host::privateFolder() / "dashboard";
  std::string script = host::readFile(folder / "main.js");
  std::string style = host::readFile(folder / "main.css");
  v1::PageData data;
  data.set_reach(toUtf8(reach));
  if (snapshot)
    *data.mutable_snapshot() = *snapshot;

  // The policy lets just this script and this style run. No name can end the data's element.
  return fmt::format(R"html(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; connect-src {}; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>scevtrack</title>
<style>{}</style>
</head>
<body>
<noscript>This page needs JavaScript. The commands compare, report and history print the same as text.</noscript>
<script id="data" type="application/json">{}</script>
<script>{}</script>
</body>
</html>
)html",
                     absl::Base64Escape(sha256(script)), absl::Base64Escape(sha256(style)),
                     snapshot ? "'none'" : "'self'", style,
                     absl::StrReplaceAll(toJson(data), {{"<", "\\u003c"}}), script);
}

} // namespace scevtrack::server
