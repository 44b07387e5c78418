// The step `assemble`. GNU as does not know all the directives in the assembly that Clang writes.
#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/MC/MCAsmBackend.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCObjectWriter.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace dpcxx {

using std::unique_ptr;

static void report(const llvm::SMDiagnostic &message, void *step) {
  const Severity severity = message.getKind() == llvm::SourceMgr::DK_Error     ? Severity::Error
                            : message.getKind() == llvm::SourceMgr::DK_Warning ? Severity::Warning
                                                                               : Severity::Note;
  static_cast<Step *>(step)->report(
      {.severity = severity,
       .message = message.getMessage().str(),
       .range = {message.getFilename().str(), static_cast<unsigned>(message.getLineNo()),
                 static_cast<unsigned>(message.getColumnNo() + 1)}});
}

static llvm::Error assemble(const step::Assemble<Path> &given, Step &step) {
  llvm::InitializeAllTargetInfos();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmParsers();
  const llvm::Triple triple(given.triple);
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target || !target->hasMCAsmParser())
    return llvm::createStringError("cannot assemble for '" + triple.str() + "'");
  auto text = readFile(given.assembly);
  if (!text)
    return text.takeError();

  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer((*text)->getBuffer(), given.sourceName), {});
  sources.setIncludeDirs(given.includeFolders);
  sources.setVirtualFileSystem(llvm::vfs::getRealFileSystem());
  sources.setDiagHandler(report, &step);
  const llvm::MCTargetOptions options;
  const unique_ptr<llvm::MCRegisterInfo> registers(target->createMCRegInfo(triple));
  const unique_ptr<llvm::MCAsmInfo> syntax(target->createMCAsmInfo(*registers, triple, options));
  const unique_ptr<llvm::MCSubtargetInfo> processor(target->createMCSubtargetInfo(triple, "", ""));
  const unique_ptr<llvm::MCInstrInfo> instructions(target->createMCInstrInfo());
  llvm::MCContext context(triple, syntax.get(), registers.get(), processor.get(), &sources,
                          &options);
  context.setDiagnosticHandler(
      [&](const llvm::SMDiagnostic &message, bool, auto &, auto &) { report(message, &step); });
  const unique_ptr<llvm::MCObjectFileInfo> format(target->createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(format.get());

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  unique_ptr<llvm::MCAsmBackend> backend(
      target->createMCAsmBackend(*processor, *registers, options));
  unique_ptr<llvm::MCObjectWriter> writer = backend->createObjectWriter(stream);
  const unique_ptr<llvm::MCStreamer> streamer(target->createMCObjectStreamer(
      triple, context, std::move(backend), std::move(writer),
      unique_ptr<llvm::MCCodeEmitter>(target->createMCCodeEmitter(*instructions, context)),
      *processor));
  const unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, *streamer, *syntax));
  const unique_ptr<llvm::MCTargetAsmParser> targetParser(
      target->createMCAsmParser(*processor, *parser, *instructions, options));
  parser->setTargetParser(*targetParser);
  if (parser->Run(false))
    return llvm::createStringError("cannot assemble '" + given.sourceName + "'");
  return writeFile(given.object, object);
}

static const StepRegistration Registration(assemble);

} // namespace dpcxx
