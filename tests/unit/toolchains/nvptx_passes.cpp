// Each pass of the NVPTX lowering on small IR. None of this needs the CUDA toolkit.
#include "tests/support/pass_check.hpp"
#include "tests/support/workspace.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/nvptx/lowering.hpp"
#include "wrapper/kernel_record.hpp"

using namespace dpcxx;
using namespace dpcxx::test;

namespace {

PassList passesFor(nvptx::LoweringOptions options = {}) {
  options.settings.architecture = "sm_90";
  options.settings.capability = 90;
  static const auto machine = [&] {
    llvm::LLVMContext context;
    llvm::Module empty("", context);
    return llvm::cantFail(nvptx::createMachine(empty, options.settings));
  }();
  return nvptx::lowering(options, *machine, /*optimize=*/true);
}

/// Like `checkPass`. The functions whose names begin with "kernel" get `record`.
void checkKernels(llvm::StringRef pass, const std::string &ir, const KernelRecord &record = {}) {
  llvm::LLVMContext context;
  const auto module = parseModule(ir, context);
  for (llvm::Function &function : *module)
    if (function.getName().starts_with("kernel"))
      setKernelRecord(function, record);
  REQUIRE(llvm::toString(passesFor().runOnly(pass, *module)) == "");
  checkText(llvm::formatv("{0}", *module), ir);
}

std::string kernel(const std::string &name, const std::string &body,
                   const std::string &closure = "readonly") {
  return "; CHECK-LABEL: @kernel_" + name + "(\ndefine void @kernel_" + name + "(ptr " + closure +
         " byval([64 x i8]) align 8 %closure, ptr %launch, ptr %grid) {\n" + body +
         "\nret void\n}\n";
}

} // namespace

TEST_CASE("an entry point takes its arguments by value, and has launch bounds that fit a GPU") {
  const std::string ir = R"(
    ; CHECK: define ptx_kernel void @kernel(ptr byval([24 x i8]) align 16 %0,
    ; CHECK-SAME: ptr byval([16 x i8]) align 4 %2)
    ; CHECK-NEXT: load i32, ptr %0
    define void @kernel(ptr %closure, ptr %launch) {
      %x = load i32, ptr %closure
      ret void
    }
  )";
  KernelRecord record = {.closureSize = 24, .closureAlignment = 16};
  record.requiredWorkGroupSize = {32, 4, 2};
  checkKernels("nvptx-entry-points", ir + R"(; CHECK: "nvvm.reqntid"="32,4,2")", record);
  record.requiredWorkGroupSize = {1, 1, 128};
  checkKernels("nvptx-entry-points", ir + "; CHECK-NOT: reqntid", record);
}

TEST_CASE("launch queries become required sizes and reads of the grid's part") {
  checkKernels("nvptx-launch-queries", kernel("queries", R"(
      ; CHECK: [[FIELD:%.*]] = getelementptr inbounds i8, ptr %grid, i64 12
      ; CHECK: [[COUNT:%.*]] = load i32, ptr [[FIELD]]
      ; CHECK: mul i32 [[COUNT]], 4
      %count = call i32 @__dpcxx_gpu_group_count(i32 2)
      %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
      %product = mul i32 %count, %size)") + "declare i32 @__dpcxx_gpu_group_count(i32)",
               {.requiredWorkGroupSize = {32, 4, 2}});
}

TEST_CASE("local memory is static up to CUDA's limit, and beyond it lies in the spill area") {
  checkKernels("nvptx-local-memory", R"(
      ; CHECK: @local_memory = internal addrspace(3) global [40000 x i8] undef, align 16
      ; CHECK-NEXT: @kernel_small_spill = addrspace(1) global [1 x i8]
      ; CHECK-NEXT: @kernel_large_spill = addrspace(1) global [472 x i8]
      declare ptr @__dpcxx_local_allocate(i64, i64, i32)
    )" + kernel("small", R"(
      ; CHECK: addrspacecast ptr addrspace(3) @local_memory
      %a = call ptr @__dpcxx_local_allocate(i64 40000, i64 4, i32 0))") +
                                         kernel("large", R"(
      ; CHECK-DAG: sub i64 %{{.*}}, 30080
      ; CHECK-DAG: @llvm.ptrmask{{.*}} i64 -256)
      ; CHECK-DAG: sub i64 %{{.*}}, 60208
      %a = call ptr @__dpcxx_local_allocate(i64 30000, i64 256, i32 0)
      %b = call ptr @__dpcxx_local_allocate(i64 30000, i64 4, i32 0))"));
}

TEST_CASE("a copy of a capture goes only if nothing can tell it from the closure") {
  const auto copying = [](const std::string &use,
                          const std::string &variable = "[16 x i8], align 8") {
    return "%copy = alloca " + variable + R"(
      %part = getelementptr i8, ptr %closure, i64 8
      call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %part, i64 16, i1 false)
      )" + use;
  };
  const std::string read = "%x = load i32, ptr %copy\n", stays = "\n; CHECK: load i32, ptr %copy";
  checkKernels("nvptx-closure-copies",
               kernel("reads", copying(read + "; CHECK-NOT: {{alloca|memcpy}}\n; CHECK: load")) +
                   kernel("writes", copying(read + "store i8 0, ptr %copy" + stays)) +
                   kernel("escapes", copying(read + "store ptr %copy, ptr %launch" + stays)) +
                   kernel("compares", copying(read + "%same = icmp eq ptr %copy, %part" + stays)) +
                   kernel("larger", copying(read + stays, "[20 x i8]")) +
                   kernel("aligned", copying(read + stays, "[16 x i8], align 16")) +
                   kernel("mutable", copying(read + stays), ""));
}

TEST_CASE("a kernel is versioned only on words that lie in a closure which it never writes") {
  const auto indexing = [](int offset) {
    return "%word = getelementptr i8, ptr %closure, i64 " + std::to_string(offset) + R"(
      %size = load i64, ptr %word
      %variable = alloca i32
      %given = load i64, ptr %launch
      %row = call i64 @__dpcxx_row_offset(i64 %given, i64 %size)
      %element = getelementptr i8, ptr %grid, i64 %row
      store ptr %variable, ptr %element
    )";
  };
  const std::string stays = "; CHECK-NOT: br\n; CHECK: ret";
  checkKernels("nvptx-common-case", kernel("versioned", indexing(56) + R"(
      ; CHECK-NEXT: alloca
      ; CHECK: and i64 %{{.*}}, -2147483648
      ; CHECK: br i1
      ; CHECK: getelementptr i8, ptr %grid, i64 %row
      ; CHECK: load i32, {{.*}} !range
      ; CHECK: [[LOW:%.*]] = call i32 @__dpcxx_nvptx_narrow
      ; CHECK: [[ROW:%.*]] = sext i32 [[LOW]]
      ; CHECK: getelementptr i8, ptr %grid, i64 [[ROW]])") +
                                        kernel("outside", indexing(60) + stays) +
                                        kernel("mutable", indexing(56) + stays, "") +
                                        "\ndeclare i64 @__dpcxx_row_offset(i64, i64)");
}

TEST_CASE("a captured pointer is global unless the kernel may have changed it") {
  const std::string body = "%p = load ptr, ptr %closure\nstore i8 0, ptr %p\n";
  checkKernels("nvptx-global-pointers",
               kernel("reads", body + "; CHECK: addrspacecast ptr %p to ptr addrspace(1)") +
                   kernel("mutable", body + "; CHECK: store i8 0, ptr %p", ""));
}

TEST_CASE("only a literal format that the driver knows goes straight to it") {
  const auto check = [](const std::string &format, const std::string &callee,
                        const std::string &kind = "constant") {
    checkPass(passesFor(), "nvptx-print-formats",
              "@format = " + kind + " [" + std::to_string(format.size() + 1) + " x i8] c\"" +
                  format + "\\00\"\n; CHECK: call i32 @" + callee + R"((
      declare i32 @vprintf(ptr, ptr)
      define void @print() {
        call i32 @vprintf(ptr @format, ptr null)
        ret void
      })");
  };
  std::string most;
  while (most.size() < 64)
    most += "%d";
  for (const std::string &format : {std::string("%-+08.3lld %%zu %hx %s"), most})
    check(format, "vprintf");
  for (const std::string format : {"%zu", "%%%hhd", "%*d", "%.*s", "%F", "%d%"})
    check(format, "__dpcxx_nvptx_vprintf");
  check(most + "%d", "__dpcxx_nvptx_vprintf");
  check("%d", "__dpcxx_nvptx_vprintf", "global");
}

TEST_CASE("a structure is copied in the widest pieces that are aligned, loads first") {
  checkPass(passesFor(), "nvptx-structure-copies", R"(
    define void @copy(ptr %to, ptr %from) {
      ; CHECK-COUNT-2: load <4 x i32>
      ; CHECK-COUNT-2: store <4 x i32>
      call void @llvm.memmove.p0.p0.i64(ptr align 16 %to, ptr align 32 %from, i64 32, i1 false)
      ; CHECK-COUNT-3: load i32
      call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 8 %from, i64 12, i1 false)
      ; CHECK: i64 16, i1 true)
      call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 16, i1 true)
      ; CHECK: i64 17, i1 false)
      call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 17, i1 false)
      ret void
    })");
}

TEST_CASE("an array is filled in the widest pieces that are aligned") {
  checkPass(passesFor(), "nvptx-structure-copies", R"(
    define void @fill(ptr %to) {
      ; CHECK-COUNT-8: store <4 x i32> splat (i32 16843009)
      ; CHECK-NOT: store <4 x i32>
      call void @llvm.memset.p0.i64(ptr align 16 %to, i8 1, i64 128, i1 false)
      ; CHECK-COUNT-33: store i32 0
      call void @llvm.memset.p0.i64(ptr align 16 %to, i8 0, i64 132, i1 false)
      ; CHECK-NEXT: i64 128, i1 true)
      call void @llvm.memset.p0.i64(ptr align 16 %to, i8 0, i64 128, i1 true)
      ret void
    })");
}

TEST_CASE("a long copy or fill is a loop over aligned pieces that ptxas leaves rolled") {
  checkPass(passesFor(), "nvptx-structure-copies", R"(
    define void @long(ptr %to, ptr %from) {
      ; CHECK-COUNT-8: load i32
      ; CHECK-COUNT-8: store i32
      ; CHECK: icmp eq i64 %{{.*}}, 4
      ; CHECK-NEXT: !llvm.loop
      ; CHECK: ptr %from, i64 128
      ; CHECK: ptr %to, i64 128
      call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 4 %from, i64 132, i1 false)
      ; CHECK-COUNT-8: store i8 7
      ; CHECK: !llvm.loop
      call void @llvm.memset.p0.i64(ptr %to, i8 7, i64 256, i1 false)
      ; CHECK-NOT: store
      ; CHECK: call void @llvm.memmove
      call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 256, i1 false)
      ret void
    }
    ; CHECK: llvm.loop.unroll.disable)");
}

TEST_CASE("a shuffle takes the whole warp's mask only where all lanes arrive") {
  const std::string start = R"(
    %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
    %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
    %size = load i32, ptr %closure
    %some = icmp ult i32 %lane, 16
    %all = icmp ult i32 %block, %size
  )";
  const auto shuffle = [](const std::string &mask) {
    return "\n; CHECK: shfl.sync.idx.i32(i32 " + mask +
           ",\ncall i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %lane, i32 1, i32 0, i32 4127)\n";
  };
  const std::string wide = shuffle("-1"), kept = shuffle("%lane");
  const auto branch = [&](const std::string &condition, const std::string &inside) {
    return "br i1 " + condition + ", label %then, label %join\nthen:" + inside +
           "br label %join\njoin:";
  };
  const auto loop = [&](const std::string &bound, const std::string &inside) {
    return "br label %entry\nentry: br label %loop\nloop: %i = phi i32 [0, %entry], [%next, "
           "%loop]" +
           inside + "%next = add i32 %i, 1\n%more = icmp ult i32 %next, " + bound +
           "\nbr i1 %more, label %loop, label %after\nafter:" + wide;
  };
  checkKernels(
      "nvptx-warp-masks",
      kernel("uniform", start + branch("%all", wide) + wide) +
          kernel("divergent", start + branch("%some", kept) + wide) +
          kernel("written", start + branch("%all", kept) + wide, "") +
          kernel("exit", start + branch("%some", wide)) +
          kernel("even", start + loop("%size", wide)) +
          kernel("uneven", start + loop("%lane", kept) + "%late = icmp eq i32 %i, 3\n" +
                               branch("%late", kept) + wide) +
          kernel("joined", start +
                               "br i1 %some, label %a, label %b\na: br label %c\nb: br label %c\n"
                               "c: %way = phi i1 [true, %a], [false, %b]\n" +
                               branch("%way", kept) + wide) +
          kernel("atomic", start + "load atomic i32, ptr %launch monotonic, align 4" + kept) +
          kernel("volatile", start + "load volatile i32, ptr %launch" + kept) +
          kernel("call", start + "call void @other()" + kept) + "declare void @other()");
}

TEST_CASE("32-bit values are hidden from the optimiser only while it runs") {
  const std::string ir = R"(
    declare i32 @__dpcxx_nvptx_small(i32) convergent
    define i32 @id(i32 %x) {
      %small = call i32 @__dpcxx_nvptx_small(i32 %x)
      ret i32 %small
    }
  )";
  checkPass(passesFor(), "nvptx-narrow-layout", ir + R"(; CHECK: -n16:32")");
  checkPass(passesFor(), "nvptx-small-values", ir + "; CHECK: declare range(i32 0, -2147483648)");
  checkPass(passesFor(), "nvptx-unwrap-narrow", ir + "; CHECK: -n16:32:64\n; CHECK: ret i32 %x");
}

TEST_CASE("functions become alike, and those with one caller are inlined unless they forbid it") {
  const std::string ir = R"(
    define void @once() "target-cpu"="sm_70" { ret void }
    define void @twice() { ret void }
    define void @never() noinline { ret void }
    define ptx_kernel void @entry() {
      call void @once()
      call void @twice()
      call void @twice()
      call void @never()
      ret void
    }
  )";
  checkPass(passesFor({.settings = {.fastMath = true}}), "nvptx-retarget",
            ir + R"(; CHECK: #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" })");
  checkPass(passesFor(), "nvptx-mark-inline", ir + R"(
    ; CHECK: Attrs: alwaysinline
    ; CHECK-NEXT: @once
    ; CHECK: @twice() {
    ; CHECK: Attrs: noinline)");
}

TEST_CASE("optimised code keeps only the lines of its debug information") {
  checkPass(passesFor(), "nvptx-debug-lines", R"(
    ; CHECK: ret void, !dbg
    ; CHECK: emissionKind: DebugDirectivesOnly
    ; CHECK-NOT: FullDebug
    define void @f() !dbg !2 { ret void, !dbg !DILocation(line: 1, scope: !2) }
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!3}
    !0 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: FullDebug)
    !1 = !DIFile(filename: "a.cpp", directory: "")
    !2 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0,
                                spFlags: DISPFlagDefinition)
    !3 = !{i32 2, !"Debug Info Version", i32 3})");
}

TEST_CASE("libdevice is linked, and keeps only the branches for the architecture") {
  const Workspace workspace;
  llvm::LLVMContext context;
  workspace.write("libdevice.bc", toBitcode(*parseModule(R"(
    @name = private constant [12 x i8] c"__CUDA_ARCH\00"
    declare i32 @__nvvm_reflect(ptr)
    define float @__nv_sinf(float %x) {
      %architecture = call i32 @__nvvm_reflect(ptr @name)
      %isNew = icmp ugt i32 %architecture, 900
      br i1 %isNew, label %new, label %old
      new: ret float 1.0
      old: ret float 2.0
    })",
                                                         context)));
  checkPass(passesFor({.library = buildPath("lib/dpcxx/device-nvptx64.bc"),
                       .libdevice = workspace.path("libdevice.bc")}),
            "nvptx-link-libraries", R"(
    ; CHECK: call float @sinf
    ; CHECK: define internal float @__nv_sinf
    ; CHECK-NOT: ret float 1.0
    ; CHECK: ret float 2.0
    define float @f(float %x) {
      %y = call float @llvm.sin.f32(float %x)
      ret float %y
    })");
}

TEST_CASE("a call to a function that the driver does not supply is refused") {
  const auto errorFor = [](const std::string &name) {
    return errorOfPass(passesFor(), "nvptx-check-undefined",
                       "declare void @" + name + "()\ndefine void @f() { call void @" + name +
                           "()\nret void }");
  };
  CHECK(errorFor("vprintf") == "");
  CHECK_CONTAINS(errorFor("_Z4openv"), "calls 'open()'");
}

TEST_CASE("lanes take turns at a tangle, at the end of its loop and at a later barrier") {
  checkKernels("nvptx-tangles", R"(
    ; CHECK-LABEL: @kernel(
    ; CHECK: %tangle = freeze i64 [[LANES:%[0-9]+]]
    ; CHECK: vote:
    ; CHECK-NEXT: phi i32 [ %point, %vote ], [ 0, %entry{{.*}} ], [ 1, %taken ], [ 2, %latch ], [ 3, %done ]
    ; CHECK-NEXT: [[LANES]] = call i64 @__dpcxx_warp_turn(i32 %point, i32 4)
    declare i64 @__dpcxx_warp_tangle() convergent
    declare void @__dpcxx_work_group_barrier() convergent
    declare void @__dpcxx_fence() convergent
    define void @kernel(ptr %out, i1 %takes, i1 %again) {
    entry:
      br label %head
    done:
      call void @__dpcxx_work_group_barrier()
      ret void
    head:
      br i1 %takes, label %taken, label %latch
    taken:
      %lanes = call i64 @__dpcxx_warp_tangle()
      store i64 %lanes, ptr %out
      br label %latch
    latch:
      call void @__dpcxx_fence()
      br i1 %again, label %head, label %done
    })");
}

TEST_CASE("a matrix's barrier stays only between a write and another access") {
  checkKernels("nvptx-matrix-barriers", R"(
    declare void @__dpcxx_nvptx_matrix_barrier()
    ; CHECK-LABEL: @reads(
    ; CHECK: store
    ; CHECK-NEXT: bar.warp.sync
    ; CHECK-NOT: call
    ; CHECK: done:
    ; CHECK-NEXT: bar.warp.sync
    ; CHECK-NEXT: store
    ; CHECK-NEXT: ret
    define ptx_kernel void @reads(ptr %p, i1 %again) {
      call void @__dpcxx_nvptx_matrix_barrier()
      store i32 1, ptr %p
      call void @__dpcxx_nvptx_matrix_barrier()
      br label %loop
    loop:
      call void @__dpcxx_nvptx_matrix_barrier()
      %x = load i32, ptr %p
      call void @__dpcxx_nvptx_matrix_barrier()
      br i1 %again, label %loop, label %done
    done:
      call void @__dpcxx_nvptx_matrix_barrier()
      store i32 %x, ptr %p
      call void @__dpcxx_nvptx_matrix_barrier()
      ret void
    }
    ; CHECK-LABEL: @around_a_loop(
    ; CHECK: bar.warp.sync
    define ptx_kernel void @around_a_loop(ptr %p, i1 %again) {
      br label %loop
    loop:
      call void @__dpcxx_nvptx_matrix_barrier()
      store i32 1, ptr %p
      br i1 %again, label %loop, label %done
    done:
      ret void
    }
    ; CHECK-LABEL: @after_the_group(
    ; CHECK-NOT: bar.warp.sync
    define ptx_kernel void @after_the_group(ptr %p) {
      store i32 1, ptr %p
      call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
      call void @__dpcxx_nvptx_matrix_barrier()
      %x = load i32, ptr %p
      ret void
    }
    ; CHECK-LABEL: @called(
    ; CHECK: bar.warp.sync
    define void @called() {
      call void @__dpcxx_nvptx_matrix_barrier()
      ret void
    }
  )");
}

TEST_CASE("restrict survives the inlining of unoptimised code") {
  checkKernels("nvptx-inline", R"(
    ; CHECK: store i32 1, ptr %a, align 4, !alias.scope
    define internal void @body(ptr noalias %p) alwaysinline {
      %variable = alloca ptr
      store ptr %p, ptr %variable
      %copy = load ptr, ptr %variable
      store i32 1, ptr %copy
      ret void
    }
    define void @caller(ptr %a) {
      call void @body(ptr %a)
      ret void
    })");
}

TEST_CASE("a change of sign is a mask wherever the bits of a NaN can be seen") {
  checkKernels("nvptx-sign-bits", R"(
    ; CHECK-LABEL: @stored(
    ; CHECK: asm "mov.b64 $0, 0x8000000000000000;"
    ; CHECK: xor i64
    ; CHECK: asm "mov.b16 $0, 0x7fff;"
    ; CHECK: and <2 x i16>
    define void @stored(double %x, <2 x half> %y, i1 %c, ptr %p) {
      %negated = fneg double %x
      %chosen = select i1 %c, double %negated, double %x
      store double %chosen, ptr %p
      %size = call <2 x half> @llvm.fabs(<2 x half> %y)
      store <2 x half> %size, ptr %p
      ret void
    }
    ; CHECK-LABEL: @unseen(
    ; CHECK-NOT: asm
    define float @unseen(float %x, ptr %p) {
      %size = call float @llvm.fabs(float %x)
      %sum = fadd float %size, %x
      %negated = fneg float %sum
      %number = fneg nnan float %x
      store float %number, ptr %p
      ret float %negated
    })");
}

TEST_CASE("a kernel waits for the last one before all else, unless it has read-only loads") {
  const std::string plain = kernel("plain", R"(
    ; CHECK-NEXT: call void asm sideeffect "griddepcontrol.wait;", "~{memory}"()
    %x = load i32, ptr %closure)");
  const std::string readOnly = "%x = load i32, ptr addrspace(1) null, !invariant.load !{}";
  checkKernels("nvptx-early-start",
               "; CHECK: @kernel_plain_waits = addrspace(1) global i8\n; CHECK-NOT: _waits\n" +
                   plain + kernel("cached", "; CHECK-NOT: griddep\n" + readOnly) +
                   kernel("assembly", R"(; CHECK-NOT: griddep
                     %x = call i32 asm "ld.global.nc.b32 $0, [0];", "=r"())"));
  checkKernels("nvptx-early-start",
               "; CHECK-NOT: _waits\n" +
                   kernel("caller", "; CHECK-NOT: griddep\ncall void @helper()") +
                   "define void @helper() {\n" + readOnly + "\nret void\n}");
}

TEST_CASE("a constant comes out of a product, unless something may wrap around") {
  checkKernels("nvptx-constant-offsets", kernel("rows", R"(
    %i = load i32, ptr %closure
    %next = or disjoint i32 %i, 3
    ; CHECK: %1 = shl nuw nsw i32 %i, 11
    ; CHECK-NEXT: add nuw nsw i32 %1, 6144
    %row = shl nuw nsw i32 %next, 11
    ; CHECK-NEXT: %3 = mul nuw i32 %i, 100
    ; CHECK-NEXT: add nuw i32 %3, 300
    %other = mul nuw i32 %next, 100
    ; CHECK-NEXT: %signed = mul nsw i32 %next, 100
    %signed = mul nsw i32 %next, 100
    %wraps = add nsw i32 %i, 3
    ; CHECK: %kept = mul nuw i32 %wraps, 100
    %kept = mul nuw i32 %wraps, 100)"));
}

TEST_CASE("beside specialization constants, ptxas cannot fuse a sum with a minimum") {
  const std::string constant = R"(%c = call i32 asm "mov.b32 $0, dpcxx_constant_0;", "=r"())"
                               "\n";
  const std::string difference = R"(
    %x = load i32, ptr %closure
    %d = sub i32 %c, %x
  )";
  const std::string minimum = "%m = call i32 @llvm.smin.i32(i32 %d, i32 7)\n";
  const std::string hidden = "; CHECK: dynamic_smem_size\n; CHECK: [[H:%[0-9]+]] = xor i32 %d,\n";
  checkKernels("nvptx-extrema",
               kernel("minimum", constant + difference + hidden +
                                     "; CHECK-NEXT: smin.i32(i32 [[H]], i32 7)\n" + minimum) +
                   kernel("selection", constant + difference + hidden + R"(
                     ; CHECK-NEXT: select i1 %less, i32 [[H]], i32 %c
                     %less = icmp slt i32 %d, 7
                     %m = select i1 %less, i32 %d, i32 %c)") +
                   kernel("folded", constant + "%d = sub i32 5, %c\n; CHECK-NOT: xor\n" + minimum) +
                   kernel("plain", "%c = load i32, ptr %launch" + difference +
                                       "; CHECK-NOT: xor\n" + minimum));
}
