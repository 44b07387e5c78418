// Keeps PoCL's work-group compiler away from our code.
//
// To put loops over the work-items around the regions between barriers, PoCL 7.1 copies code behind
// conditional barriers, adds barriers to loops, guesses which values are uniform, repeats loads
// after barriers, and lets the vectoriser reorder one work-item's accesses. Each of these
// miscompiles valid kernels, and a sub-group function becomes a barrier of the whole work-group. So
// the loops are made here, and PoCL gets kernels on which it has nothing to do:
//
//   - An entry point only calls a function that is marked as not to be inlined.
//     PoCL's passes change only entry points, and inline that function once they are done.
//   - It would inline earlier a function that holds a barrier or `OpUnreachable`; or that, itself
//     or in a callee, uses a built-in, local or global variable or takes a struct by value. So the
//     called function has neither instruction, and variables and structs are passed by address.
//   - Should it be inlined all the same, PoCL adds no barriers to it: it adds them only to loops
//     that all work-items enter, and the call is under a condition on the local id.
#include "runtime/src/backends/opencl/spirv/serial_kernels.hpp"

#include "runtime/src/backends/opencl/spirv/builder.hpp"
#include "runtime/src/backends/opencl/spirv/work_item_loops.hpp"

#include <algorithm>
#include <cassert>
#include <set>
#include <utility>

namespace dpcxx::runtime::spirv {
namespace {

constexpr uint32_t DontInline = 2, ByVal = 2;
enum ExecutionModeKind : uint32_t { LocalSize = 17, SubgroupSize = 35 };

void forEachInstruction(Function &function, const std::function<void(Instruction &)> &visit) {
  for (Block &block : function.blocks)
    std::ranges::for_each(block.code, visit);
}

bool hasCollective(Function &function) {
  return std::ranges::any_of(function.blocks, [](const Block &block) {
    return std::ranges::any_of(block.code, isCollective);
  });
}

class Serializer {
public:
  Serializer(Module &module, size_t maxWorkGroupSize, size_t stackSize)
      : module(module), maxWorkGroupSize(maxWorkGroupSize), stackSize(stackSize) {}

  std::map<std::string, size_t> run() {
    for (const Instruction &each : module.preamble)
      if (each.op == Op::EntryPoint)
        removeForwarder(each.operands.at(1));
    for (Function &function : module.functions)
      if (!isEntryPoint(function))
        copyArgumentsInCallee(function);
    findVariables();
    for (Function &function : module.functions)
      passVariablesAsArguments(function);
    replaceBuiltIns();
    std::map<std::string, size_t> capacities;
    for (Instruction &each : module.preamble)
      if (each.op == Op::EntryPoint)
        capacities.insert(serialize(each));
    std::erase_if(module.preamble, [](const Instruction &each) {
      return each.op == Op::ExecutionMode &&
             (each.operands.at(1) == LocalSize || each.operands[1] == SubgroupSize);
    });
    if (std::ranges::any_of(module.functions, hasCollective))
      refuse("a barrier or a group instruction outside a kernel's own function");
    return capacities;
  }

private:
  /// The translator's entry point only calls an exported function, which then takes its place.
  void removeForwarder(Id entry) {
    const std::vector<Instruction> &code = module.function(entry).blocks.at(0).code;
    if (code.size() != 2 || code[0].op != Op::FunctionCall ||
        !module.decorationOf(code[0].operands.at(0), LinkageAttributes))
      return;
    const Id callee = code[0].operands[0];
    std::erase_if(module.functions,
                  [&](const Function &each) { return each.definition.result == entry; });
    module.rename(module.function(callee), entry);
  }

  bool isEntryPoint(const Function &function) const {
    return std::ranges::any_of(module.preamble, [&](const Instruction &each) {
      return each.op == Op::EntryPoint && each.operands.at(1) == function.definition.result;
    });
  }

  /// Says whether the parameter was passed by value.
  bool passByAddress(Id parameter) {
    return std::erase_if(module.annotations, [&](const Instruction &each) {
      return each.operands == Words{parameter, FuncParamAttr, ByVal};
    });
  }

  void copyArgumentsInCallee(Function &function) {
    for (Instruction &parameter : function.parameters) {
      if (function.blocks.empty() || !passByAddress(parameter.result))
        continue;
      const Id copy = std::exchange(parameter.result, module.newId());
      std::vector<Instruction> &code = function.blocks.front().code;
      code.insert(std::ranges::find_if(code, [](auto &each) { return each.op != Op::Variable; }),
                  {{Op::Variable, parameter.type, copy, {FunctionStorage}},
                   {Op::CopyMemory, 0, 0, {copy, parameter.result}}});
    }
  }

  void findVariables() {
    for (const Instruction &each : module.globals) {
      if (const uint32_t storage = each.op == Op::Variable ? each.operands.at(0) : 0;
          storage == Input || storage == Workgroup || storage == CrossWorkgroup)
        variableTypes[each.result] = each.type;
      // The translator casts some addresses in constants, which then are passed as variables are.
      if (each.op == Op::SpecConstantOp &&
          std::any_of(each.operands.begin() + 1, each.operands.end(),
                      [&](Id id) { return variableTypes.contains(id); }))
        variableTypes[each.result] = each.type;
    }
    for (bool changed = true; std::exchange(changed, false);)
      for (Function &function : module.functions) {
        std::set<Id> &used = usedVariables[function.definition.result];
        const size_t known = used.size();
        forEachInstruction(function, [&](Instruction &instruction) {
          instruction.forEachId([&](Id id) {
            if (variableTypes.contains(id))
              used.insert(id);
          });
          if (instruction.op == Op::FunctionCall)
            used.merge(std::set(usedVariables[instruction.operands.at(0)]));
        });
        changed |= used.size() != known;
      }
  }

  void passVariablesAsArguments(Function &function) {
    std::map<Id, Id> parameterOf;
    for (const Id variable : usedVariables[function.definition.result]) {
      parameterOf[variable] = module.newId();
      function.parameters.push_back(
          {Op::FunctionParameter, variableTypes[variable], parameterOf[variable]});
    }
    module.updateType(function);
    forEachInstruction(function, [&](Instruction &instruction) {
      if (instruction.op == Op::FunctionCall)
        for (const Id variable : usedVariables[instruction.operands.at(0)])
          instruction.operands.push_back(variable);
      instruction.forEachId([&](Id &id) {
        if (variableTypes.contains(id))
          id = parameterOf.at(id);
      });
    });
  }

  /// The kernels' built-in variables become private ones, and three new ones are the driver's.
  void replaceBuiltIns() {
    std::erase_if(module.globals, [](const Instruction &each) {
      return each.op == Op::Variable && each.operands[0] == Input;
    });
    for (Instruction &each : module.globals)
      if (each.op == Op::TypePointer && each.operands.at(0) == Input)
        each.operands[0] = FunctionStorage;
    const Id type = module.pointerTo(Builder(module).u64x3, Input);
    const auto declare = [&](BuiltInKind kind) {
      const Id id = module.newId();
      module.globals.push_back({Op::Variable, type, id, {Input}});
      module.annotations.push_back(
          {Op::Decorate, 0, 0, {id, BuiltIn, static_cast<uint32_t>(kind)}});
      return id;
    };
    localId = declare(BuiltInKind::LocalInvocationId);
    groupId = declare(BuiltInKind::WorkgroupId);
    groupCount = declare(BuiltInKind::NumWorkgroups);
  }

  uint32_t subGroupSizeOf(Id entry) const {
    for (const auto &[op, type, result, operands, position] : module.preamble)
      if (op == Op::ExecutionMode && operands.at(0) == entry && operands.at(1) == SubgroupSize)
        return operands.at(2);
    return 1;
  }

  static Id addParameter(Function &function, Id type, Id result) {
    return function.parameters.emplace_back(Instruction{Op::FunctionParameter, type, result})
        .result;
  }

  void copyDecorations(Id from, Id to) {
    for (size_t i = 0, count = module.annotations.size(); i < count; ++i)
      if (Instruction each = module.annotations[i]; each.operands.at(0) == from) {
        each.operands[0] = to;
        module.annotations.push_back(std::move(each));
      }
  }

  std::pair<std::string, size_t> serialize(Instruction &entryPoint) {
    const Id id = entryPoint.operands[1];
    Function &body = module.function(id);
    Function entry = {body.definition};
    Builder builder(module);
    module.rename(body, module.newId());
    body.definition.operands.at(0) = DontInline;
    Words call = {body.definition.result};
    LoopOptions options = {.subGroupSize = subGroupSizeOf(id),
                           .maxWorkGroupSize = maxWorkGroupSize,
                           .stackSize = stackSize};

    const std::vector<Instruction> parameters = std::exchange(body.parameters, {});
    auto parameter = parameters.begin();
    for (; parameter != parameters.end() - usedVariables[id].size(); ++parameter) {
      body.parameters.push_back(*parameter);
      call.push_back(addParameter(entry, parameter->type, module.newId()));
      copyDecorations(parameter->result, call.back());
      // The work-items only read it.
      passByAddress(parameter->result);
    }
    for (const Id variable : usedVariables[id]) {
      if (const uint32_t *kind = module.decorationOf(variable, BuiltIn)) {
        options.builtIns.emplace_back(*parameter, static_cast<BuiltInKind>(*kind));
      } else {
        body.parameters.push_back(*parameter);
        call.push_back(variable);
      }
      ++parameter;
    }
    assert(parameter == parameters.end());

    const Id ids = builder.load(builder.u64x3, groupId);
    const Id counts = builder.load(builder.u64x3, groupCount);
    const auto pass = [&](Id argument) {
      call.push_back(argument);
      return addParameter(body, builder.u64, module.newId());
    };
    for (uint32_t axis = 0; axis < 3; ++axis) {
      options.group.size[axis] = pass(addParameter(entry, builder.u64, module.newId()));
      options.group.id[axis] =
          pass(builder.compute(Op::CompositeExtract, builder.u64, {ids, axis}));
      options.group.count[axis] =
          pass(builder.compute(Op::CompositeExtract, builder.u64, {counts, axis}));
    }
    const Id own = builder.compute(Op::CompositeExtract, builder.u64,
                                   {builder.load(builder.u64x3, localId), 0});
    builder.ifThen(builder.isLess(own, builder.number(1)), [&] {
      builder.append({Op::FunctionCall, body.definition.type, module.newId(), call,
                      module.describeWrapper(entry, body)});
    });
    builder.perform(Op::Return);
    entry.blocks = builder.takeBlocks();

    const size_t capacity = addWorkItemLoops(module, body, options);
    module.updateType(body);
    module.updateType(entry);
    module.functions.push_back(std::move(entry));
    return {updateInterface(entryPoint.operands), capacity};
  }

  /// The operands are the execution model, the function, its name and its variables. Returns the
  /// name.
  std::string updateInterface(Words &operands) {
    std::string name(stringAt(std::span(operands).subspan(2)));
    const auto variables = operands.begin() + std::min(3 + name.size() / 4, operands.size());
    operands.erase(std::remove_if(variables, operands.end(),
                                  [&](Id id) { return module.decorationOf(id, BuiltIn); }),
                   operands.end());
    operands.insert(operands.end(), {localId, groupId, groupCount});
    return name;
  }

  Module &module;
  size_t maxWorkGroupSize, stackSize;
  /// The types of the variables that become arguments.
  std::map<Id, Id> variableTypes;
  /// Those that each function uses, itself or in its callees.
  std::map<Id, std::set<Id>> usedVariables;
  Id localId = 0, groupId = 0, groupCount = 0;
};

} // namespace

std::map<std::string, size_t> serializeKernels(Words &words, size_t maxWorkGroupSize,
                                               size_t stackSize) {
  Module module(words);
  auto capacities = Serializer(module, maxWorkGroupSize, stackSize).run();
  words = module.encode();
  return capacities;
}

} // namespace dpcxx::runtime::spirv
