#include "phases/planning/planning.hpp"
#include "phases/steps/source_steps.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx::planning {

static const FileType &resultTypeOf(const Request &request, const Input &input) {
  if (request.mode <= Mode::Preprocess)
    return request.mode == Mode::Preprocess ? type::Preprocessed : type::None;
  if (request.mode == Mode::SyntaxOnly)
    return type::None;
  if (input.kind == Input::Kind::PlainHeader)
    return type::Pch;
  if (input.kind == Input::Kind::Assembly)
    return type::Assembly;
  if (request.mode == Mode::Assembly)
    return request.emitLlvm ? type::IrText : type::Assembly;
  return request.emitLlvm ? type::Ir : type::Object;
}

/// All of Clang's phases, in one run.
static AnyFile planCompile(const Context &context, const Owner &owner, const Input &input,
                           const SourceFacts &facts, const std::string &stem) {
  Plan &plan = context.plan;
  Command command = commandOf(
      step::Compile<File>{.emit = step::FrontendOutput::Native, .clangArguments = facts.host});
  command.after(plan.input(owner, type::Source, input.path, input.language));
  // Clang writes its output under another name and renames it.
  command.needsDisk = true;

  const FileType &type = resultTypeOf(context.request, input);
  const bool writesResult = &type != &type::None;
  const AnyFile result = writesResult ? plan.file(type, stem) : plan.fused<type::None>();
  plan.add(owner, phase::Compiler,
           writesResult ? command.add("-o").write("", result) : command.yield(result));
  return result;
}

CompiledInput planPlainSource(const Context &context, size_t index) {
  const auto &[request, installation, plan] = context;
  const Input &input = request.inputs[index];
  const SourceFacts &facts = installation.sources.at(index);
  const Owner owner{.group = static_cast<unsigned>(index)};
  const std::string stem = llvm::sys::path::stem(input.path).str();

  AnyFile result = input.language == "assembler"
                       ? plan.input(owner, type::Assembly, input.path, input.language)
                       : planCompile(context, owner, input, facts, stem);
  if (input.kind == Input::Kind::Assembly && request.mode >= Mode::Object) {
    const step::Assemble<File> assemble{.assembly = plan.as<type::Assembly>(result),
                                        .triple = installation.hostTriple,
                                        .sourceName = input.path,
                                        .includeFolders = facts.assemblerIncludeFolders,
                                        .object = plan.file<type::Object>(stem)};
    plan.add(owner, phase::Assembler, commandOf(assemble));
    result = assemble.object;
  }

  if (request.mode < Mode::DeviceLink || input.kind == Input::Kind::PlainHeader) {
    plan.deliver(result, plan.files[result].type == &type::None ? "" : facts.output);
    return {};
  }
  return {.object = plan.as<type::Object>(result),
          .mayBeFat = input.language == "ir" || input.language == "assembler"};
}

} // namespace dpcxx::planning
