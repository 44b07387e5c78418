#pragma once

#include "runtime/src/backends/opencl/spirv/module.hpp"

namespace dpcxx::runtime::spirv {

/// Appends to the last of a list of blocks. Arithmetic is on 64-bit integers.
class Builder {
public:
  explicit Builder(Module &module)
      : module(module), boolean(module.declare(Op::TypeBool)),
        u32(module.declare(Op::TypeInt, {32, 0})), u64(module.declare(Op::TypeInt, {64, 0})),
        u64x3(module.declare(Op::TypeVector, {u64, 3})), blocks{{module.newId()}} {}

  void append(Instruction instruction) { blocks.back().code.push_back(std::move(instruction)); }
  void perform(Op op, Words operands = {}) { append({op, 0, 0, std::move(operands)}); }
  Id compute(Op op, Id type, Words operands) {
    append({op, type, module.newId(), std::move(operands)});
    return blocks.back().code.back().result;
  }

  Id constant(uint64_t value, Id type) {
    const auto low = static_cast<uint32_t>(value), high = static_cast<uint32_t>(value >> 32);
    return module.declare(Op::Constant, module.sizeOf(type) == 8 ? Words{low, high} : Words{low},
                          type);
  }
  Id number(uint64_t value) { return constant(value, u64); }
  Id truth(bool value) {
    return module.declare(value ? Op::ConstantTrue : Op::ConstantFalse, {}, boolean);
  }

  Id add(Id left, Id right) { return compute(Op::IAdd, u64, {left, right}); }
  Id subtract(Id left, Id right) { return compute(Op::ISub, u64, {left, right}); }
  Id multiply(Id left, Id right) { return compute(Op::IMul, u64, {left, right}); }
  Id isLess(Id left, Id right) { return compute(Op::ULessThan, boolean, {left, right}); }
  Id minimum(Id left, Id right) {
    return compute(Op::Select, u64, {isLess(left, right), left, right});
  }

  Id variable(Id type) { return declareVariable(module.pointerTo(type), module.newId()); }
  Id declareVariable(Id pointerType, Id result) {
    variables.push_back({Op::Variable, pointerType, result, {FunctionStorage}});
    return result;
  }
  Id arrayOf(Id type, uint64_t length) {
    return module.declare(Op::TypeArray, {type, number(length)});
  }
  Id element(Id type, Id array, Id index) {
    return compute(Op::InBoundsAccessChain, module.pointerTo(type), {array, index});
  }
  Id load(Id type, Id pointer) { return compute(Op::Load, type, {pointer}); }
  void store(Id pointer, Id value) { perform(Op::Store, {pointer, value}); }

  void ifThen(Id condition, const std::function<void()> &body) {
    const Id then = module.newId(), exit = module.newId();
    perform(Op::BranchConditional, {condition, then, exit});
    blocks.push_back({then});
    body();
    perform(Op::Branch, {exit});
    blocks.push_back({exit});
  }

  /// `body` returns the condition.
  void doWhile(const std::function<Id()> &body) {
    const Id head = module.newId(), exit = module.newId();
    perform(Op::Branch, {head});
    blocks.push_back({head});
    perform(Op::BranchConditional, {body(), head, exit});
    blocks.push_back({exit});
  }

  /// The range must not be empty.
  void forEach(Id begin, Id end, Id step, const std::function<void(Id index)> &body) {
    const Id counter = variable(u64);
    store(counter, begin);
    doWhile([&] {
      const Id index = load(u64, counter);
      body(index);
      const Id next = add(index, step);
      store(counter, next);
      return isLess(next, end);
    });
  }

  std::vector<Block> takeBlocks() {
    std::vector<Instruction> &entry = blocks.front().code;
    entry.insert(entry.begin(), variables.begin(), variables.end());
    return std::move(blocks);
  }

  Module &module;
  const Id boolean, u32, u64, u64x3;
  std::vector<Block> blocks;

private:
  std::vector<Instruction> variables;
};

} // namespace dpcxx::runtime::spirv
