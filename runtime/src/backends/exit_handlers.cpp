// `atexit` and static objects both register through `__cxa_atexit`. The library calls that through
// a slot of its own global offset table, which we point elsewhere. No other library is affected.
#include "runtime/src/backends/exit_handlers.hpp"

#include <cstdint>
#include <span>
#include <string_view>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace dpcxx::runtime {

namespace {

int ignoreHandler(void (*)(void *), void *, void *) { return 0; }

uintptr_t pageOf(uintptr_t address) { return address / getpagesize() * getpagesize(); }

uintptr_t valueOf(const link_map &library, int tag) {
  for (const Elf64_Dyn *entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == tag)
      return entry->d_un.d_val;
  return 0;
}

/// The loader has relocated the addresses in the dynamic section.
template <typename T> const T *tableOf(const link_map &library, int tag) {
  return reinterpret_cast<const T *>(valueOf(library, tag));
}

/// Whether the loader made this page read-only after relocating it.
bool isReadOnly(uintptr_t page) {
  const auto covers = [](dl_phdr_info *object, size_t, void *wanted) -> int {
    const uintptr_t page = *static_cast<uintptr_t *>(wanted);
    for (const Elf64_Phdr &segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
      if (const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
          segment.p_type == PT_GNU_RELRO && pageOf(start) <= page &&
          page < pageOf(start + segment.p_memsz))
        return 1;
    return 0;
  };
  return dl_iterate_phdr(covers, &page) != 0;
}

void redirect(uintptr_t slot) {
  auto *const page = reinterpret_cast<void *>(pageOf(slot));
  if (mprotect(page, getpagesize(), PROT_READ | PROT_WRITE) != 0)
    return;
  *reinterpret_cast<decltype(&ignoreHandler) *>(slot) = ignoreHandler;
  if (isReadOnly(pageOf(slot)))
    mprotect(page, getpagesize(), PROT_READ);
}

} // namespace

void ignoreExitHandlersOf(void *library) {
  const link_map *map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&map)) != 0)
    return;
  const auto *const symbols = tableOf<Elf64_Sym>(*map, DT_SYMTAB);
  const auto *const names = tableOf<char>(*map, DT_STRTAB);
  for (const auto &[table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}})
    for (const Elf64_Rela &relocation :
         std::span(tableOf<Elf64_Rela>(*map, table), valueOf(*map, size) / sizeof(Elf64_Rela)))
      if (std::string_view(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name) ==
          "__cxa_atexit")
        redirect(map->l_addr + relocation.r_offset);
}

} // namespace dpcxx::runtime
