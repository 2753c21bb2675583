#include "server/check/Property.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Packing.h"
#include "server/compare/ModuleDiff.h"

#include <absl/strings/str_split.h>

namespace scevtrack::server {
namespace {

v1::Witness witnessAt(const std::string &function, const std::string &subject, bool isLoop,
                      std::initializer_list<std::string> description) {
  v1::Witness witness;
  witness.set_holds(true);
  witness.set_function(function);
  witness.set_subject(subject);
  witness.set_is_loop(isLoop);
  witness.mutable_description()->Add(description.begin(), description.end());
  return witness;
}

/// The line that tells one crash from another, if there is one.
std::string complaintIn(const std::string &error) {
  for (const auto &line : absl::StrSplit(error, '\n'))
    for (const char *start : {"Assertion", "UNREACHABLE", "LLVM ERROR"})
      if (size_t at = line.find(start); at != std::string::npos)
        return std::string(line.substr(at));
  return "";
}

/// The answer that a verdict is about.
std::string answerFor(const std::string &verdict, const v1::LoopResult &loop) {
  auto orUnknown = [](const std::string &text) { return text.empty() ? "unknown" : text; };
  if (verdict.starts_with("max"))
    return "constant maximum " + orUnknown(loop.constant_max());
  if (verdict.starts_with("symbolic"))
    return "symbolic maximum " + orUnknown(loop.symbolic_max());
  if (verdict.starts_with("multiple"))
    return fmt::format("trip multiple {}", loop.trip_multiple());
  if (verdict.starts_with("predicated"))
    return "predicated count " + orUnknown(loop.predicated().count());
  return "count " + orUnknown(loop.exact());
}

std::string answerFor(const v1::ValueResult &value) {
  return fmt::format("{} U: {} S: {}", value.expression(), value.unsigned_range(),
                     value.signed_range());
}

} // namespace

Property::Property(const v1::Item &item, Results stored)
    : kind(blamesEngine(stored[0].status())                                 ? Kind::Failure
           : stored.size() == 2                                             ? Kind::Change
           : item.header().empty() && !stored[0].check().findings().empty() ? Kind::Finding
                                                                            : Kind::Unknown),
      verdict(item.verdict()) {
  auto allows = [](const std::string &wanted, const std::string &actual) {
    return wanted.empty() || wanted == actual || wanted == '%' + actual;
  };
  for (Candidate &candidate : candidatesIn(stored))
    if (kind == Kind::Failure ||
        (allows(item.function(), candidate.witness.function()) &&
         allows(item.header(), candidate.header) && allows(item.cause(), candidate.signature))) {
      signature = candidate.signature;
      check = candidate.check;
      original = std::move(candidate.witness);
      if (kind == Kind::Change)
        verdict = signature.substr(0, signature.find(' '));
      return;
    }
  throw Error(Error::NotFound, "'{}' has no {} that fits", item.path(),
              kind == Kind::Change    ? "changed loop"
              : kind == Kind::Finding ? "finding"
                                      : "finding, and no loop without a count,");
}

void Property::narrow(v1::Options &options) const {
  if (kind == Kind::Finding) {
    options.mutable_check()->clear_kinds();
    options.mutable_check()->add_kinds(check);
  } else if (kind != Kind::Failure) {
    options.clear_check();
  }
}

v1::Witness Property::find(Results results) const {
  for (Candidate &candidate : candidatesIn(results))
    if (candidate.signature == signature)
      return std::move(candidate.witness);
  return {};
}

std::vector<Property::Candidate> Property::candidatesIn(Results results) const {
  std::vector<Candidate> candidates;
  const v1::TaskResult &own = results[0];
  if (std::ranges::any_of(results.subspan(kind == Kind::Failure),
                          [](const v1::TaskResult &result) { return result.status() != v1::OK; }))
    return candidates;

  if (kind == Kind::Failure) {
    std::string what = v1::Status_Name(own.status()) + ' ' + complaintIn(own.error());
    candidates.push_back({what, "", witnessAt("", "", false, {what})});
  } else if (kind == Kind::Change) {
    addChanges(results, candidates);
  } else if (kind == Kind::Finding) {
    for (const v1::Finding &finding : own.check().findings()) {
      candidates.push_back(
          {finding.cause(), "",
           witnessAt(
               finding.function(), finding.subject(), finding.is_loop(),
               {fmt::format("{}: {}: {}", finding.cause(), finding.subject(), finding.claim()),
                finding.event() + (finding.inputs().empty() ? "" : ", with " + finding.inputs())}),
           finding.kind()});
    }
  } else {
    for (const answers::Function &function : unpack(own.answers()))
      for (const answers::Loop &loop : function.loops)
        if (std::string header = toUtf8(function.symbol(loop.header).localName());
            !loop.reason.empty())
          candidates.push_back({loop.reason + ' ' + loop.shape, header,
                                witnessAt(toUtf8(function.name), '%' + header, true,
                                          {toUtf8(fmt::format("%{} has no exact count: {}, at %{}",
                                                              header, loop.reason, loop.blame))})});
  }
  return candidates;
}

void Property::addChanges(Results results, std::vector<Candidate> &candidates) const {
  auto answersOf = [](const v1::TaskResult &result) {
    return std::make_shared<const answers::Module>(unpack(result.answers()));
  };
  ModuleDiff module(answersOf(results[1]), answersOf(results[0]), /*sameIr=*/true);
  for (size_t index = 0; index < module.size(); ++index) {
    FunctionDiff function = module.function(index);
    for (size_t loop = 0; loop < function.size(); ++loop) {
      v1::Change change;
      function.judge(loop).appendNames(*change.mutable_verdicts());
      auto isWanted = [&](const std::string &name) { return verdict.empty() || name == verdict; };
      auto chosen = std::ranges::find_if(change.verdicts(), isWanted);
      if (chosen == change.verdicts().end() || !function.isOnBothSides(loop))
        continue;
      function.describe(loop, std::numeric_limits<size_t>::max(), change);
      auto value = std::ranges::find_if(change.values(), [&](const v1::ValueChange &each) {
        return each.has_base() && each.has_new_() &&
               std::ranges::count(each.verdicts(), *chosen) > 0;
      });
      bool isLoop = value == change.values().end();
      std::string subject = '%' + (isLoop ? change.new_().header() : value->new_().name());
      // Another rule, or another obstacle, would be another bug.
      std::string cause = chosen->starts_with("exact")
                              ? change.base().rule() + change.base().reason() + ' ' +
                                    change.new_().rule() + change.new_().reason()
                              : "";
      candidates.push_back({*chosen + ' ' + cause, change.new_().header(),
                            witnessAt(change.function(), subject, isLoop,
                                      {fmt::format("{}: {}: base has {}", *chosen, subject,
                                                   isLoop ? answerFor(*chosen, change.base())
                                                          : answerFor(value->base())),
                                       "and new has " + (isLoop ? answerFor(*chosen, change.new_())
                                                                : answerFor(value->new_()))})});
    }
  }
}

} // namespace scevtrack::server
