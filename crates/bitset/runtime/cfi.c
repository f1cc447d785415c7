// Judges the pointers that an inline check has not accepted. Each program or shared library with checks has a copy.
//
// A module with checks has a directory of its members, which a note leads to. docs/bit-sets.md has the formats. This
// file needs no headers of the C library, so that `generate` works for every target on any machine.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENTRY __attribute__((visibility("hidden")))
#define APART __attribute__((noinline))
#ifdef __x86_64__
#define SPARES_REGISTERS __attribute__((preserve_most))
#else
#define SPARES_REGISTERS
#endif

// The distance from the field to what it leads to, or 0.
typedef int32_t link;

enum kind { FUNCTION, METHOD, CLASS, SLOT, OTHER };
enum { KEY_START = 1, KEY_UNTYPED = 2 };

struct expectation {
  uint64_t key, other_key;
  link name, run_time_name, next;
  uint16_t kind, is_strict;
};

struct site {
  link expectation, function, file, is_reported;
  uint32_t line;
};

// Addresses count from the directory. The members and the ranges that follow them are sorted.
struct directory {
  uint32_t member_count, range_count;
  int32_t check, ask;
  struct member {
    int32_t address, name;
    uint64_t key;
  } members[];
};

struct range {
  int32_t address;
  uint32_t size;
};

struct note {
  uint32_t name_size, size, type;
  union {
    char name[12];
    uint32_t name_start;
  };
  link directory;
};

enum { NOTE_TYPE = 0x31494643 /* CFI1 */, NOTE_NAME_START = 0x696c6150 /* Pali */ };

// What the C library provides.

enum { PT_LOAD = 1, PT_NOTE = 4, PT_GNU_EH_FRAME = 0x6474e550, PT_GNU_RELRO = 0x6474e552, PF_X = 1, PF_W = 2 };
enum { PROT_READ = 1, PROT_WRITE = 2, PAGE_BYTES = 4096 };

struct segment {
  uint32_t type;
#ifdef __LP64__
  uint32_t flags;
#endif
  uintptr_t offset, address, physical_address, file_size, size;
#ifndef __LP64__
  uint32_t flags;
#endif
  uintptr_t align;
};

struct loaded {
  uintptr_t base;
  const char *name;
  const struct segment *segments;
  uint16_t segment_count;
  unsigned long long loads, unloads;
};

struct symbol {
  const char *file, *base, *name, *address;
};

int dl_iterate_phdr(int (*visit)(const struct loaded *, size_t, void *), void *);
int mprotect(void *, size_t, int);
int dprintf(int, const char *, ...);
int *__errno_location(void);
_Noreturn void abort(void);
__attribute__((weak)) int dladdr(const void *, struct symbol *);
__attribute__((weak)) char *__cxa_demangle(const char *, char *, size_t *, int *);

static const void *follow(const link *field) { return *field ? (const char *)field + *field : NULL; }

// Where an address is.

struct place {
  uintptr_t address;
  // The rest is zero unless the address is in a module. Modules count from 1, and so do the unloads.
  uint32_t module, unloads;
  bool is_mapped, is_code, is_constant;
  const struct directory *directory;
  const int32_t *unwind_index;
};

static const struct directory *find_directory(uintptr_t at, const struct segment *notes) {
  // Notes that are aligned to 8 bytes have a segment of their own.
  for (uintptr_t end = at + notes->size; notes->align == 4 && at + sizeof(struct note) <= end;) {
    const struct note *note = (const struct note *)at;
    if (note->type == NOTE_TYPE && note->name_start == NOTE_NAME_START)
      return follow(&note->directory);
    at += offsetof(struct note, name) + (note->name_size + 3 & -4) + (note->size + 3 & -4);
  }
  return NULL;
}

static int visit(const struct loaded *module, size_t size, void *context) {
  struct place *place = context;
  place->module++;
  place->unloads = module->unloads + 1;
  place->directory = NULL;
  place->unwind_index = NULL;
  bool has_protected_part = false, is_protected = false;
  uint32_t flags = 0;
  for (const struct segment *segment = module->segments; segment < module->segments + module->segment_count; segment++) {
    uintptr_t start = module->base + segment->address;
    bool holds = place->address - start < segment->size;
    if (segment->type == PT_LOAD && holds)
      flags = segment->flags;
    else if (segment->type == PT_GNU_RELRO)
      has_protected_part = true, is_protected |= holds;
    else if (segment->type == PT_GNU_EH_FRAME)
      place->unwind_index = (const int32_t *)start;
    else if (segment->type == PT_NOTE && !place->directory)
      place->directory = find_directory(start, segment);
  }
  place->is_code = flags & PF_X;
  // A module that protects nothing after relocation has its vtables among its variables.
  place->is_constant = flags && (!(flags & PF_W) || is_protected || !has_protected_part);
  return place->is_mapped = flags;
}

APART static void locate(struct place *place, const void *address) {
  *place = (struct place){.address = (uintptr_t)address};
  dl_iterate_phdr(visit, place);
}

APART static bool is_constant(const void *address) {
  struct place place;
  locate(&place, address);
  return place.is_constant && (uintptr_t)address % sizeof(void *) == 0;
}

// In a sorted table whose rows start with an address, the last row that is not past `address`. Null if there is none.
APART static const void *search(const void *table, size_t count, size_t row_bytes, intptr_t address) {
  const char *found = NULL;
  for (size_t low = 0; low < count;) {
    size_t middle = (low + count) / 2;
    const char *row = (const char *)table + middle * row_bytes;
    if (*(const int32_t *)row <= address)
      found = row, low = middle + 1;
    else
      count = middle;
  }
  return found;
}

// Targets that were built without checks.

// Only an unwind table can show that an address is inside a function. An entry of a PLT is a function in its own right.
static bool is_entry(const struct place *place) {
  enum { USUAL_ENCODINGS = 0x3b031b01, JUMP_THROUGH_GOT = 0x25ff, END_BRANCH = 0xfa1e0ff3 };
  const int32_t *index = place->unwind_index;
  if (!index || index[0] != USUAL_ENCODINGS)
    return true;
  intptr_t address = place->address - (uintptr_t)index;
  const int32_t *row = search(index + 3, index[2], 2 * sizeof *row, address);
  if (!row || row[0] == address)
    return true;
  const uint32_t *description = (const uint32_t *)((const char *)index + row[1]);
  if ((uintptr_t)(address - row[0]) >= description[3])
    return true;
  const uint32_t *code = (const uint32_t *)place->address;
  return place->address % 8 == 0 && ((uint16_t)*code == JUMP_THROUGH_GOT || *code == END_BRANCH);
}

// The Itanium C++ ABI, "RTTI Layout".
struct type_info {
  const struct type_info *const *vtable;
  const char *name;
  union {
    const struct type_info *only_base;
    struct {
      uint32_t flags, base_count;
    };
  };
  struct {
    const struct type_info *type;
    intptr_t offset_and_flags;
  } bases[];
};

enum { ANYWHERE = INTPTR_MIN };

// A name that ends in `*` is a prefix.
static bool is_named(const struct type_info *type, const char *name) {
  const char *actual = type->name + (type->name[0] == '*');
  while (*name && *name == *actual)
    name++, actual++;
  return *name == *actual || *name == '*';
}

// libstdc++ gives the type of its stream exceptions a class of its own.
static bool has_only_base(const struct type_info *layout) {
  return is_named(layout, "N10__cxxabiv120__si_class_type_infoE") || is_named(layout, "St19__iosfail_type_info");
}

// Whether the class has one of this name at this offset. Where a virtual base is, only an object can tell.
static bool has_base(const struct type_info *type, const char *name, intptr_t offset) {
  if ((offset == 0 || offset == ANYWHERE) && is_named(type, name))
    return true;
  if (has_only_base(type->vtable[-1]))
    return has_base(type->only_base, name, offset);
  if (is_named(type->vtable[-1], "N10__cxxabiv121__vmi_class_type_infoE"))
    for (uint32_t i = 0; i < type->base_count; i++) {
      intptr_t entry = type->bases[i].offset_and_flags;
      if (has_base(type->bases[i].type, name, entry & 1 || offset == ANYWHERE ? ANYWHERE : offset - (entry >> 8)))
        return true;
    }
  return false;
}

// The type of the objects that have this vtable pointer. Each step is checked, since it may be no such thing.
APART static const struct type_info *dynamic_type(const struct type_info *const *vtable) {
  const struct type_info *type = (const struct type_info *)&vtable;
  // The class's type, and then the type of that type.
  for (int step = 0; step < 2; step++) {
    if (!is_constant(type->vtable - 1) || !is_constant(type->vtable - 2) || !is_constant(type = type->vtable[-1]))
      return NULL;
  }
  struct place name;
  locate(&name, type->name);
  return name.is_mapped && (is_named(type, "N10__cxxabiv1*") || has_only_base(type)) ? vtable[-1] : NULL;
}

APART static bool leads_to_code(const void *const *slot) {
  struct place target;
  return is_constant(slot) && (locate(&target, *slot), target.is_code);
}

static bool is_vtable(const struct type_info *const *vtable, const char *class) {
  const struct type_info *type = dynamic_type(vtable);
  if (type)
    return has_base(type, class, -(intptr_t)vtable[-2]);
  // Without run-time type information there is only the shape. An abstract class may lack its two destructors.
  const void *const *slots = (const void *const *)vtable;
  return is_constant(slots - 2) && is_constant(slots) && !slots[-1] && (intptr_t)slots[-2] <= 0 &&
         (leads_to_code(slots) || (!slots[0] && leads_to_code(slots + 2)));
}

// The verdict.

static const struct member *nearest_member(const struct place *place) {
  const struct directory *directory = place->directory;
  if (!directory)
    return NULL;
  return search(directory->members, directory->member_count, sizeof(struct member), place->address - (uintptr_t)directory);
}

static bool allows(const struct expectation *expected, const struct place *place) {
  const struct directory *directory = place->directory;
  if (directory) {
    intptr_t address = place->address - (uintptr_t)directory;
    const struct member *member = nearest_member(place);
    for (; member && member >= directory->members && member->address == address; member--)
      if (member->key == expected->key || member->key == expected->other_key ||
          (member->key == KEY_UNTYPED && expected->kind <= METHOD))
        return true;
    const struct range *range =
        search(directory->members + directory->member_count, directory->range_count, sizeof *range, address);
    if (range && (uintptr_t)(address - range->address) < range->size)
      return false;
  }
  if (expected->is_strict)
    return false;
  if (expected->kind <= METHOD)
    return place->is_code && is_entry(place);
  if (expected->kind == SLOT)
    return leads_to_code((const void *const *)place->address);
  return expected->kind == CLASS && is_vtable((const void *)place->address, follow(&expected->run_time_name));
}

// Pointers that were allowed. An attacker who could write here could allow any, so it is read-only between updates.
// A row is never given to another pointer, which lets threads read without a lock.

enum { ROW_BITS = 12, ROWS = 1 << ROW_BITS, PROBES = 8 };

static struct {
  _Alignas(PAGE_BYTES) struct row {
    const void *pointer;
    const struct expectation *expected;
    // 0 if the pointer's module was there from the start. Else the row holds until another module is unloaded.
    uint32_t unloads;
  } rows[ROWS + PROBES];
  struct place at_start;
} cache;

static bool is_updating;

// The row of this pair, or else a free one, or else null.
static inline struct row *find_row(const void *pointer, const struct expectation *expected) {
  uint32_t hash = (uint32_t)((uintptr_t)pointer + 31 * (uintptr_t)expected) * 0x9e3779b1u;
  for (struct row *row = &cache.rows[hash >> (32 - ROW_BITS)], *end = row + PROBES; row < end; row++) {
    const void *held = __atomic_load_n(&row->pointer, __ATOMIC_ACQUIRE);
    if (!held || (held == pointer && row->expected == expected))
      return row;
  }
  return NULL;
}

static void remember(struct row *row, const struct expectation *expected, const struct place *place) {
  // Waiting could be for ever, in a signal handler or after a fork.
  if (!row || __atomic_exchange_n(&is_updating, true, __ATOMIC_ACQUIRE))
    return;
  const void *pointer = (const void *)place->address;
  bool is_free = !row->pointer || (row->pointer == pointer && row->expected == expected);
  int error = *__errno_location();
  if (is_free && !mprotect(&cache, sizeof cache, PROT_READ | PROT_WRITE)) {
    bool stays = place->module <= cache.at_start.module && place->unloads == cache.at_start.unloads;
    row->expected = expected;
    __atomic_store_n(&row->unloads, stays ? 0 : place->unloads, __ATOMIC_RELAXED);
    __atomic_store_n(&row->pointer, pointer, __ATOMIC_RELEASE);
    mprotect(&cache, sizeof cache, PROT_READ);
  }
  *__errno_location() = error;
  __atomic_store_n(&is_updating, false, __ATOMIC_RELEASE);
}

// No module holds the null address, so this counts them all.
__attribute__((constructor(101))) static void start(void) {
  struct place all;
  locate(&all, NULL);
  if (!mprotect(&cache, sizeof cache, PROT_READ | PROT_WRITE))
    cache.at_start = all;
  mprotect(&cache, sizeof cache, PROT_READ);
}

static int count_unloads(const struct loaded *module, size_t size, void *context) { return module->unloads + 1; }

APART static bool is_allowed(const void *pointer, const struct site *site) {
  const struct expectation *first = follow(&site->expectation);
  struct row *row = find_row(pointer, first);
  if (row && pointer && __atomic_load_n(&row->pointer, __ATOMIC_ACQUIRE) == pointer && row->expected == first) {
    uint32_t unloads = __atomic_load_n(&row->unloads, __ATOMIC_RELAXED);
    if (!unloads || unloads == (uint32_t)dl_iterate_phdr(count_unloads, NULL))
      return true;
  }
  struct place place;
  locate(&place, pointer);
  for (const struct expectation *expected = first; expected && place.is_mapped; expected = follow(&expected->next))
    if (allows(expected, &place))
      return remember(row, first, &place), true;
  return false;
}

// Violations.

// The name of what the pointer leads to, and how far into that.
static const char *identify(const void *pointer, uintptr_t *offset) {
  struct place place;
  locate(&place, pointer);
  if (!place.is_mapped)
    return pointer ? "memory outside the program and its libraries" : "a null pointer";
  const struct member *member = nearest_member(&place);
  if (member && member->name) {
    while (member > place.directory->members && member[-1].name == member->name && !place.is_code)
      member--;
    *offset = place.address - (uintptr_t)place.directory - member->address;
    if (!*offset || member->key == KEY_START)
      return (const char *)place.directory + member->name;
  }
  const struct type_info *type = dynamic_type(pointer);
  struct symbol symbol = {.name = type ? type->name : NULL, .address = pointer};
  if (!type && dladdr)
    dladdr(pointer, &symbol);
  *offset = symbol.name ? (const char *)pointer - symbol.address : 0;
  if (!symbol.name)
    return place.is_code ? "code that is not a known function" : "data";
  bool is_mangled = type || symbol.name[0] == '_';
  const char *readable = __cxa_demangle && is_mangled ? __cxa_demangle(symbol.name, NULL, NULL, NULL) : NULL;
  return readable ? readable : symbol.name;
}

APART static void report(const void *pointer, const struct site *site) {
  bool *is_reported = (bool *)follow(&site->is_reported);
  if (is_reported && __atomic_exchange_n(is_reported, true, __ATOMIC_RELAXED))
    return;
  int error = *__errno_location();
  const struct expectation *expected = follow(&site->expectation);
  const char *file = follow(&site->file);
  uintptr_t offset = 0;
  const char *found = identify(pointer, &offset);
  // A number with a precision of 0 is printed only if it is not zero.
  dprintf(2, "palisade: control-flow violation in %s%s%s%s%.0u: expected %s, found %s%s%.0zu (%p)\n", follow(&site->function),
          file ? " at " : "", file ? file : "", file ? ":" : "", site->line, follow(&expected->name), found,
          offset ? " + " : "", offset, pointer);
  if (!is_reported)
    abort();
  *__errno_location() = error;
}

ENTRY SPARES_REGISTERS void __palisade_cfi_check(const void *pointer, const struct site *site) {
  const bool *is_reported = follow(&site->is_reported);
  if (!(is_reported && __atomic_load_n(is_reported, __ATOMIC_RELAXED)) && !is_allowed(pointer, site))
    report(pointer, site);
}

// For a test that the optimiser has parted from its trap, and may have moved to where its answer does not matter.

static const void *volatile refused_pointer;
static const struct site *volatile refused_site;

ENTRY bool __palisade_cfi_ask(const void *pointer, const struct site *site, int is_member) {
  if (is_member || is_allowed(pointer, site))
    return true;
  if (site->is_reported && pointer)
    return report(pointer, site), true;
  refused_pointer = pointer, refused_site = site;
  return false;
}

ENTRY void __palisade_cfi_fail(void) {
  if (refused_site)
    report(refused_pointer, refused_site);
}
