#pragma once

// Changes where a loaded file's calls to a function of another file go.

#include <link.h>
#include <stdbool.h>

// Where the file keeps the function's address, or null if it does not import it.
void** find_import(const struct dl_phdr_info* file, const char* name);

// Until its first call, an import may lead to the file's own stub for the loader.
bool is_inside(const struct dl_phdr_info* file, const void* address);

bool replace_import(const struct dl_phdr_info* file, void** import, void* function);
