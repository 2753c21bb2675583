#include "worker/adapter/Reader.h"

#include "worker/adapter/Abridging.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/SourceMgr.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

ReadResult failure(InputFault::Kind kind, const Twine &message) {
  constexpr size_t longestMessage = 2000;
  return {{}, InputFault{kind, StringRef(message.str()).take_front(longestMessage).trim().str()}};
}

MemoryBufferRef bufferOf(StringRef bytes) { return {bytes, "module"}; }

/// Requires a NUL after `text`.
ReadResult readText(StringRef text, LLVMContext &context) {
  std::string converted;
  ArrayRef<char> bytes(text.data(), text.size());
  if (hasUTF16ByteOrderMark(bytes) && convertUTF16ToUTF8String(bytes, converted))
    text = converted;
  text.consume_front("\xEF\xBB\xBF");
  if (text.trim().empty())
    return failure(InputFault::Unreadable, "the file is empty");
  // The parser skips NULs, so it would take a file of zeros for a module with nothing in it.
  if (text.contains('\0'))
    return failure(InputFault::Unreadable,
                   "binary data that is neither LLVM bitcode nor an object file");

  SMDiagnostic error;
  std::unique_ptr<Module> module = parseAssembly(bufferOf(text), error, context);
  if (!module) {
    bool atEnd = error.getLoc().getPointer() >= text.rtrim().end();
    return failure(InputFault::Unreadable,
                   "line " + Twine(error.getLineNo()) + ", column " +
                       Twine(error.getColumnNo() + 1) + ": " + error.getMessage() +
                       (atEnd ? " (the file ends here; it may be truncated)" : ""));
  }
  ReadResult result;
  result.modules.push_back(std::move(module));
  return result;
}

ReadResult damagedBitcode(Error error) {
  return failure(InputFault::Unreadable,
                 "truncated or damaged bitcode: " + toString(std::move(error)));
}

/// Such as "LLVM23.1.0".
std::string producerOf(StringRef bitcode) {
  return expectedToOptional(getBitcodeProducerString(bufferOf(bitcode))).value_or("");
}

/// A reader that is too old may crash, or quietly drop the flags that it does not know. Either
/// would look like a regression, so it is not tried.
bool isTooNew(StringRef producer) {
  unsigned major = 0;
  return producer.consume_front("LLVM") && !producer.consumeInteger(10, major) &&
         major > LLVM_VERSION_MAJOR;
}

ReadResult readBitcode(StringRef bitcode, LLVMContext &context) {
  if (std::string producer = producerOf(bitcode); isTooNew(producer))
    return failure(InputFault::TooNew,
                   "bitcode from " + producer + " is too new for LLVM " LLVM_VERSION_STRING);

  auto parts = getBitcodeModuleList(bufferOf(bitcode));
  if (!parts)
    return damagedBitcode(parts.takeError());
  if (parts->empty())
    return failure(InputFault::Unreadable, "truncated bitcode: it holds no module");
  ReadResult result;
  for (BitcodeModule &part : *parts) {
    auto module = part.parseModule(context);
    if (!module)
      return damagedBitcode(module.takeError());
    result.modules.push_back(std::move(*module));
  }
  return result;
}

// IRObjectFile knows only the first of these sections, but rustc and -fembed-bitcode use the
// others.
bool holdsBitcode(StringRef section) {
  return section == ".llvm.lto" || section == ".llvmbc" || section == "__bitcode";
}

ReadResult readObject(StringRef bytes, LLVMContext &context) {
  auto damaged = [](Error error) {
    return failure(InputFault::Unreadable,
                   "truncated or damaged object file: " + toString(std::move(error)));
  };
  auto object = object::ObjectFile::createObjectFile(bufferOf(bytes));
  if (!object)
    return damaged(object.takeError());
  for (const object::SectionRef &section : (*object)->sections()) {
    Expected<StringRef> name = section.getName();
    if (!name)
      return damaged(name.takeError());
    if (name->starts_with(".gnu.lto_"))
      return failure(InputFault::NoBitcode, "an LTO object from GCC, which is not LLVM IR");
    // -fembed-bitcode=marker leaves one byte.
    if (!holdsBitcode(*name) || section.getSize() <= 1)
      continue;
    Expected<StringRef> bitcode = section.getContents();
    return bitcode ? readBitcode(*bitcode, context) : damaged(bitcode.takeError());
  }
  return failure(InputFault::NoBitcode,
                 "an object file without bitcode; compile with -flto or -emit-llvm");
}

/// The bodies of the other functions are never read. `isWanted` is asked of each, in order.
ReadResult readSome(StringRef bitcode, LLVMContext &context,
                    function_ref<bool(const Function &)> isWanted) {
  if (isTooNew(producerOf(bitcode)))
    return failure(InputFault::TooNew, "");
  auto module = getLazyBitcodeModule(bufferOf(bitcode), context);
  if (!module)
    return damagedBitcode(module.takeError());
  for (Function &function : **module)
    if (!function.isDeclaration() && !isWanted(function))
      hollowOut(function);
  if (Error error = (*module)->materializeAll())
    return damagedBitcode(std::move(error));
  ReadResult result;
  result.modules.push_back(std::move(*module));
  return result;
}

ReadResult readUnverified(StringRef content, LLVMContext &context) {
  switch (identify_magic(content)) {
  case file_magic::bitcode:
    return readBitcode(content, context);
  case file_magic::elf:
  case file_magic::elf_relocatable:
  case file_magic::elf_executable:
  case file_magic::elf_shared_object:
  case file_magic::macho_object:
  case file_magic::wasm_object:
    return readObject(content, context);
  case file_magic::coff_object:
    // LLVM takes anything that starts with two zeros for a COFF object.
    return content[0] == '\0' ? readText(content, context) : readObject(content, context);
  default:
    return readText(content, context);
  }
}

ReadResult readWanted(StringRef content, LLVMContext &context, const Request &request) {
  if (size_t position = 0; request.shares > 1)
    return readSome(content, context,
                    [&](const Function &) { return position++ % request.shares == request.share; });
  if (!request.focus.empty() && identify_magic(content) == file_magic::bitcode)
    if (ReadResult some =
            readSome(content, context,
                     [&](const Function &function) { return isInFocus(function, request.focus); });
        !some.fault)
      return some;
  return readUnverified(content, context);
}

} // namespace

void leaveVerificationToReader() {
  StringRef name = "disable-auto-upgrade-debug-info";
  if (cl::Option *option = cl::getRegisteredOptions().lookup(name))
    option->addOccurrence(0, name, "true");
}

bool isInFocus(const Function &function, const answers::Focus &focus) {
  // One without a name goes by its number.
  return focus.empty() || !function.hasName() ||
         focus.contains(std::string_view(function.getName()));
}

ReadResult read(const std::string &content, LLVMContext &context, const Request &request) {
  ReadResult result = readWanted(content, context, request);
  if (request.isVerified)
    return result;
  for (const std::unique_ptr<Module> &module : result.modules) {
    std::string complaints;
    raw_string_ostream out(complaints);
    bool brokenDebugInfo = false;
    if (verifyModule(*module, &out, &brokenDebugInfo) || (brokenDebugInfo && request.shares > 1))
      return failure(InputFault::Invalid, "invalid IR: " + complaints);
    if (brokenDebugInfo)
      StripDebugInfo(*module);
  }
  return result;
}

} // namespace scevtrack::adapter
