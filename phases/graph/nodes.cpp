#include "phases/graph/nodes.hpp"

namespace dpcxx::node {

template <typename... Files> static FileId idOf(const std::variant<Files...> &file) {
  return std::visit([](auto alternative) { return alternative.id; }, file);
}

static Command frontEnd(const ClangPass &pass, const char *emit) {
  return Command::step("compile")
      .addEach("", pass.stepOptions)
      .addValue("--emit=", emit)
      .read("--stdin=", pass.standardInput);
}

static Command withClangArguments(Command command, const Arguments &arguments) {
  return command.add("--").addEach("", arguments);
}

static Command hostCodeGeneration(const HostModule &module, const char *emit, FileId output) {
  return withClangArguments(Command::step("backend")
                                .read("", module.ir)
                                .read("--package=", module.package)
                                .addValue("--emit=", emit)
                                .write("--output=", output),
                            module.clangArguments);
}

Command Input::command() const {
  return savesStandardInput ? Command::step("save-input").write("--output=", file)
                            : Command().yield(file);
}

Command Preprocess::command() const {
  if (makes == Makes::Nothing)
    return Command().after(source).yield(text);
  Command command = makes == Makes::Text ? frontEnd(pass, "preprocessed").write("--output=", text)
                                         : frontEnd(pass, "dependencies");
  return withClangArguments(command.after(source).write("--dependencies=", includes),
                            pass.clangArguments);
}

Command Compile::command() const {
  Command command;
  if (const auto *module = std::get_if<Module>(&result))
    command = frontEnd(pass, "bitcode")
                  .write("--output=", module->ir)
                  .write("--kernel-table=", module->kernels);
  else if (const auto *pch = std::get_if<File<Pch>>(&result))
    command = frontEnd(pass, "pch").write("--output=", *pch);
  else
    command = frontEnd(pass, "none").yield(std::get<File<None>>(result));
  command.after(text).write("--dependencies=", includes);
  return withClangArguments(std::move(command), pass.clangArguments);
}

Command Offload::command() const {
  Command command =
      Command::step("package").add("--source=" + sourceName).read("--host-table=", hostKernels);
  for (const Unit &unit : units)
    command
        .read("--unit=" + nameOf(unit.target.kind).str() + "," + unit.target.architecture + ",",
              idOf(unit.code))
        .read("--table=", unit.kernels);
  return command.addEach("", stepOptions).write("--output=", package);
}

Command Backend::command() const {
  if (fused) {
    Command command = Command().after(module.ir).yield(idOf(result));
    return module.package ? command.after(*module.package) : command;
  }
  constexpr const char *Emits[] = {"assembly", "bitcode", "ir"};
  return hostCodeGeneration(module, Emits[result.index()], idOf(result));
}

Command Assemble::command() const {
  return hostCodeGeneration(module, linkTimeOptimization ? "lto" : "object", object)
      .after(assembly);
}

Command PlainCompile::command() const {
  Command command = withClangArguments(
      Command::step("compile").add("--side=plain").add("--emit=native").after(source).yield(result),
      clangArguments);
  if (writesResult)
    command.add("-o").words.push_back({"", result});
  // Clang writes its output under another name and renames it.
  command.needsDisk = true;
  return command;
}

Command AssembleText::command() const {
  return Command::step("assemble")
      .read("", assembly)
      .addEach("", stepOptions)
      .write("--output=", object);
}

Command Bundle::command() const {
  Command command = Command::step("bundle").add("--kind=" + kind);
  for (const auto &[pass, file] : parts)
    command.read("--part=" + pass + ",", file);
  return command.write("--output=", bundle);
}

Command Depfile::command() const {
  Command command = Command::step("depfile");
  for (const File<Includes> file : includes)
    command.read("", file);
  return command.addEach("", stepOptions).write("--output=", rule);
}

Command PrintIr::command() const {
  return Command::step("print-module").read("", ir).write("--output=", text);
}

Command Unbundle::command() const {
  Command command = Command::step("unbundle").addEach("", stepOptions);
  for (const File<Package> package : packages)
    command.read("--package=", package);
  for (const File<SpirV> module : modules)
    command.read("--module=", module);
  for (const FileId container : containers)
    command.read("", container);
  return command.read("--selection=", trialLink).write("--output=", units);
}

Command PostLink::command() const {
  return Command::step("post-link")
      .read("", linked)
      .addEach("", stepOptions)
      .write("--images=", images)
      .write("--properties=", properties);
}

Command Ptxas::command() const {
  return Command::program(program)
      .add("-m64")
      .add("--gpu-name=" + architecture)
      .addEach("", options)
      .write("--output-file=", cubin)
      .read("", ptx);
}

Command CudaFatbinary::command() const {
  const std::string sm = ",sm=" + architecture.substr(architecture.find('_') + 1) + ",file=";
  return Command::program(program)
      .add("--64")
      .write("--create=", fatbinary)
      .read("--image3=kind=elf" + sm, cubin)
      .read("--image3=kind=ptx" + sm, ptx);
}

Command ArchiveImages::command() const {
  return Command::step("archive").read("", images).write("--output=", archive);
}

Command OffloadWrapper::command() const {
  Command command = Command::step("wrapper").addEach("", stepOptions);
  for (const Images &group : images)
    command.add("--target=" + nameOf(group.target.kind).str())
        .add("--arch=" + group.target.architecture)
        .read("--code=", idOf(group.code))
        .read("--properties=", group.properties)
        .add("--build-options=" + group.buildOptions);
  return command.write("--output=", wrapper);
}

Command HostLink::command() const {
  Command command = Command::program(program).add("-o").write("", idOf(result));
  for (const auto &argument : arguments) {
    if (const auto *text = std::get_if<std::string>(&argument))
      command.add(*text);
    else
      command.read("", std::get<FileId>(argument));
  }
  return command.write("--dependency-file=", rule);
}

Command LinkDepfile::command() const {
  Command command = Command::step("link-depfile")
                        .read("", linkersRule)
                        .read("--image=", image)
                        .add("--rule-target=" + output);
  for (const FileId input : temporaryInputs)
    command.read("--temporary=", input);
  return command.write("--output=", rule);
}

} // namespace dpcxx::node
