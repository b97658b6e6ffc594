#include "imports.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info* file, ElfW(Word) type) {
  for (int at = 0; at < file->dlpi_phnum; ++at) {
    if (file->dlpi_phdr[at].p_type == type) return &file->dlpi_phdr[at];
  }
  return NULL;
}

static uintptr_t dynamic_entry(const struct dl_phdr_info* file, ElfW(Sxword) tag) {
  const ElfW(Phdr)* segment = find_segment(file, PT_DYNAMIC);
  if (segment == NULL) return 0;
  for (const ElfW(Dyn)* entry = (const void*)(file->dlpi_addr + segment->p_vaddr); entry->d_tag != DT_NULL;
       ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader makes these addresses absolute only where the section can be written.
static void* dynamic_table(const struct dl_phdr_info* file, ElfW(Sxword) tag) {
  const uintptr_t address = dynamic_entry(file, tag);
  return (void*)(address < file->dlpi_addr ? file->dlpi_addr + address : address);
}

static bool is_import(const ElfW(Rela) * relocation) {
  const uint64_t type = ELF64_R_TYPE(relocation->r_info);
#ifdef __x86_64__
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#else
  return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#endif
}

static void** find_in_table(const struct dl_phdr_info* file, ElfW(Sxword) table, ElfW(Sxword) size,
                            const char* name) {
  const ElfW(Sym)* symbols = dynamic_table(file, DT_SYMTAB);
  const char* names = dynamic_table(file, DT_STRTAB);
  const ElfW(Rela)* entries = dynamic_table(file, table);
  const size_t count = dynamic_entry(file, size) / sizeof *entries;
  for (const ElfW(Rela)* entry = entries; entry < entries + count; ++entry) {
    if (is_import(entry) && strcmp(names + symbols[ELF64_R_SYM(entry->r_info)].st_name, name) == 0)
      return (void**)(file->dlpi_addr + entry->r_offset);
  }
  return NULL;
}

// Code that was compiled with -fno-plt uses the second table.
void** find_import(const struct dl_phdr_info* file, const char* name) {
  void** import = find_in_table(file, DT_JMPREL, DT_PLTRELSZ, name);
  return import != NULL ? import : find_in_table(file, DT_RELA, DT_RELASZ, name);
}

bool is_inside(const struct dl_phdr_info* file, const void* address) {
  for (int at = 0; at < file->dlpi_phnum; ++at) {
    const ElfW(Phdr)* segment = &file->dlpi_phdr[at];
    if (segment->p_type == PT_LOAD &&
        (uintptr_t)address - (file->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
      return true;
  }
  return false;
}

bool replace_import(const struct dl_phdr_info* file, void** import, void* function) {
  // The loader has locked the whole pages of this segment after filling it.
  const ElfW(Phdr)* locked = find_segment(file, PT_GNU_RELRO);
  const uintptr_t page_bytes = (uintptr_t)getpagesize();
  const uintptr_t page = (uintptr_t)import & ~(page_bytes - 1);
  const uintptr_t start = locked != NULL ? file->dlpi_addr + locked->p_vaddr : 0;
  const bool is_locked =
      locked != NULL && page + page_bytes > start && page + page_bytes <= start + locked->p_memsz;
  if (is_locked && mprotect((void*)page, page_bytes, PROT_READ | PROT_WRITE) != 0) return false;
  __atomic_store_n(import, function, __ATOMIC_RELEASE);
  if (is_locked) mprotect((void*)page, page_bytes, PROT_READ);
  return true;
}

// NOLINTEND(performance-no-int-to-ptr)
