#include "tests/engine/Model.h"

#include "tests/engine/Editor.h"
#include "tests/engine/Harness.h"

#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace scevtrack::harness {
namespace {

class Model {
public:
  Model(adapter::Subject &subject, uint64_t seed)
      : subject(subject), evolution(subject.function, subject.dominators, subject.loopInfo),
        editor(subject, evolution, seed) {}

  /// What the edit meets varies from a full cache to an almost empty one.
  void stirCache() {
    if (editor.chance(15))
      evolution.forget({&subject.function});
    else if (editor.chance(15) && !subject.loopInfo.empty())
      evolution.forgetLoops({editor.pick(subject.loopInfo.getLoopsInPreorder())});
    unsigned share = editor.chance(50) ? 100 : 20;
    for (Question question : allQuestions(subject.function, subject.loopInfo))
      if (editor.chance(share))
        agreeOn(question, evolution, evolution);
  }

  void step(EditReport &report) {
    stirCache();
    std::string edits;
    do {
      edits += editor.edit() + ", ";
      ++report.edits;
    } while (editor.chance(10));
    std::string finding = findMismatch(report);
    if (!finding.empty())
      report.finding = "after " + edits + "edit " + std::to_string(report.edits) + ": " + finding;
  }

private:
  std::string findMismatch(EditReport &report) {
    std::string faults;
    raw_string_ostream out(faults);
    if (verifyFunction(subject.function, &out))
      return "the editor broke the IR: " + faults;
    report.survivors += evolution.statistics().kept;
    if (!evolution.verify(out))
      return faults;
    scev::Evolution fresh(subject.function, subject.dominators, subject.loopInfo,
                          scev::Tracking::Off);
    for (Question question : allQuestions(subject.function, subject.loopInfo))
      if (!agreeOn(question, evolution, fresh))
        return nameOf(question) + " differs from a fresh instance's";
    return "";
  }

  adapter::Subject &subject;
  scev::Evolution evolution;
  Editor editor;
};

} // namespace

EditReport editAtRandom(adapter::Subject &subject, uint64_t seed, unsigned edits) {
  Model model(subject, seed);
  EditReport report;
  while (report.edits < edits && report.finding.empty())
    model.step(report);
  return report;
}

} // namespace scevtrack::harness
