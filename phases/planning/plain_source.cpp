#include "phases/planning/planning.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx::planning {

static FileType resultTypeOf(const Request &request, const Input &input) {
  if (request.mode <= Mode::Preprocess)
    return request.mode == Mode::Preprocess ? FileType::Preprocessed : FileType::None;
  if (request.mode == Mode::SyntaxOnly)
    return FileType::None;
  if (input.kind == Input::Kind::PlainHeader)
    return FileType::Pch;
  if (input.kind == Input::Kind::Assembly)
    return FileType::Assembly;
  if (request.mode == Mode::Assembly)
    return request.emitLlvm ? FileType::IrText : FileType::Assembly;
  return request.emitLlvm ? FileType::Ir : FileType::Object;
}

CompiledInput planPlainSource(const Context &context, size_t index) {
  const auto &[request, installation, plan] = context;
  const Input &input = request.inputs[index];
  const SourceFacts &facts = installation.sources.at(index);
  const Lane lane{.group = static_cast<unsigned>(index)};
  const std::string stem = llvm::sys::path::stem(input.path).str();

  FileId result = 0;
  if (input.language == "assembler") {
    result = plan.existing<FileType::Assembly>(input.path);
    plan.add(lane, node::Input{result, input.language});
  } else {
    const auto source = plan.existing<FileType::Source>(input.path);
    plan.add(lane, node::Input{source, input.language});
    const FileType type = resultTypeOf(request, input);
    result =
        type == FileType::None ? plan.fused<FileType::None>().id : plan.addFile(type, stem, false);
    plan.add(lane, node::PlainCompile{source, facts.host, result, type != FileType::None});
  }
  if (input.kind == Input::Kind::Assembly && request.mode >= Mode::Object) {
    const auto object = plan.file<FileType::Object>(stem);
    Arguments options = {"--triple=" + installation.hostTriple, "--name=" + input.path};
    for (const std::string &folder : facts.assemblerIncludeFolders)
      options.push_back("--include=" + folder);
    plan.add(lane, node::AssembleText{{result}, options, object});
    result = object;
  }

  if (request.mode < Mode::DeviceLink || input.kind == Input::Kind::PlainHeader) {
    plan.deliver(result, plan.files[result].type == FileType::None ? "" : facts.output);
    return {};
  }
  return {.object = File<FileType::Object>{result},
          .mayBeFat = input.language == "ir" || input.language == "assembler"};
}

} // namespace dpcxx::planning
