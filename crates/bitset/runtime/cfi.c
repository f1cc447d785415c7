// Judges the pointers that an inline check has not accepted. Each program or shared library with checks has a copy.
//
// A module with checks has a directory of its members, which a note leads to. docs/bit-sets.md has the formats. This
// file needs no headers of the C library, so that `generate` works for every target on any machine.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENTRY __attribute__((visibility("hidden")))
#define APART __attribute__((noinline))
// The link step empties the functions of a part that no check of the module needs.
#define FOR_CLASSES __attribute__((noinline, section("classes")))
#define FOR_GUARDS __attribute__((noinline, section("guards")))
#ifdef __x86_64__
#define SPARES_REGISTERS __attribute__((preserve_most))
// The registers of the first arguments mostly hold those of the call that is being checked.
#define UNUSED_ARGUMENTS void *first, void *second, void *third, void *fourth,
#else
#define SPARES_REGISTERS
#define UNUSED_ARGUMENTS
#endif

// The caller may clear its stack, and hold secrets in any register. So an entry saves the registers in its own frame,
// which it wipes, and zeroes them before it calls code that would save them again.
#define WIPES __attribute__((annotate("clear-stack=exit"), noinline))
#define ZERO(name) register uintptr_t name __asm__(#name) = 0
#ifdef __x86_64__
#define HIDE_REGISTERS() \
  ZERO(rax); ZERO(rbx); ZERO(rcx); ZERO(rbp); ZERO(r8); ZERO(r9); ZERO(r10); ZERO(r12); ZERO(r13); ZERO(r14); ZERO(r15); \
  __asm__ volatile("" ::"r"(rax), "r"(rbx), "r"(rcx), "r"(rbp), "r"(r8), "r"(r9), "r"(r10), "r"(r12), "r"(r13), "r"(r14), "r"(r15))
#else
#define HIDE_REGISTERS() \
  ZERO(r3); ZERO(r4); ZERO(r5); ZERO(r6); ZERO(r7); ZERO(r8); ZERO(r9); ZERO(r10); ZERO(r11); \
  __asm__ volatile("" ::"r"(r3), "r"(r4), "r"(r5), "r"(r6), "r"(r7), "r"(r8), "r"(r9), "r"(r10), "r"(r11))
#endif

// The distance from the field to what it leads to. Only `next`, `is_reported` and `run_time_name` can be 0, for none.
typedef int32_t link;

enum kind { FUNCTION, METHOD, CLASS, SLOT, OTHER };
enum { KEY_START = 1, KEY_UNTYPED = 2 };

struct expectation {
  uint64_t keys[3];
  link name, run_time_name, next;
  uint16_t kind, is_strict;
};

// `file` is what a message has between the function and the line.
struct site {
  link expectation, function, file, is_reported;
  uint32_t line;
};

// Addresses count from the directory. The members and the ranges that follow them are sorted. Until the link
// step has sorted them, one range covers every address, so that nothing passes for code without checks.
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

static const void *follow(const link *field) { return (const char *)field + *field; }

// Where an address is.

struct place {
  uintptr_t address;
  // The rest is zero unless the address is in a module. Modules count from 1, and so do the unloads.
  uint32_t module, unloads;
  // Those of its segment.
  uint32_t flags;
  // 1 if the module protects a part of itself after relocation, and 2 if the address is in that part.
  uint32_t protection;
  const struct directory *directory;
  const int32_t *unwind_index;
};

static int visit(const struct loaded *module, size_t size, void *context) {
  struct place *place = context;
  place->module++;
  place->unloads = module->unloads + 1;
  place->protection = 0;
  place->directory = NULL;
  place->unwind_index = NULL;
  const struct segment *segment = module->segments;
  for (uint32_t left = module->segment_count; left; left--, segment++) {
    uintptr_t start = module->base + segment->address, end = start + segment->size;
    if (segment->type == PT_GNU_EH_FRAME)
      place->unwind_index = (const int32_t *)start;
    if (segment->type == PT_GNU_RELRO)
      place->protection |= 1;
    if (place->address - start < segment->size) {
      if (segment->type == PT_LOAD)
        place->flags = segment->flags;
      if (segment->type == PT_GNU_RELRO)
        place->protection = 2;
    }
    // Notes that are aligned to 8 bytes have a segment of their own.
    if (segment->type == PT_NOTE && segment->align == 4)
      while (start + sizeof(struct note) <= end) {
        const struct note *note = (const struct note *)start;
        if (note->type == NOTE_TYPE && note->name_start == NOTE_NAME_START)
          place->directory = follow(&note->directory);
        start += offsetof(struct note, name) + (note->name_size + 3 & -4) + (note->size + 3 & -4);
      }
  }
  return place->flags;
}

APART static void locate(struct place *place, const void *address) {
  *place = (struct place){.address = (uintptr_t)address};
  dl_iterate_phdr(visit, place);
}

// A module that protects nothing after relocation has its vtables among its variables.
FOR_CLASSES static bool is_constant(const void *address) {
  struct place place;
  locate(&place, address);
  return place.flags && (!(place.flags & PF_W) || place.protection != 1) && (uintptr_t)address % sizeof(void *) == 0;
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
FOR_CLASSES static bool is_named(const struct type_info *type, const char *name) {
  const char *actual = type->name + (type->name[0] == '*');
  while (*name && *name == *actual)
    name++, actual++;
  return *name == *actual || *name == '*';
}

// libstdc++ gives the type of its stream exceptions a class of its own.
FOR_CLASSES static bool has_only_base(const struct type_info *layout) {
  return is_named(layout, "N10__cxxabiv120__si_class_type_infoE") || is_named(layout, "St19__iosfail_type_info");
}

// Whether the class has one of this name at this offset. Where a virtual base is, only an object can tell.
FOR_CLASSES static bool has_base(const struct type_info *type, const char *name, intptr_t offset) {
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
FOR_CLASSES static const struct type_info *dynamic_type(const struct type_info *const *vtable) {
  const struct type_info *type = (const struct type_info *)&vtable;
  // The class's type, and then the type of that type.
  for (int step = 0; step < 2; step++) {
    if (!is_constant(type->vtable - 1) || !is_constant(type->vtable - 2) || !is_constant(type = type->vtable[-1]))
      return NULL;
  }
  struct place name;
  locate(&name, type->name);
  return name.flags && (is_named(type, "N10__cxxabiv1*") || has_only_base(type)) ? vtable[-1] : NULL;
}

FOR_CLASSES static bool leads_to_code(const void *const *slot) {
  struct place target;
  return is_constant(slot) && (locate(&target, *slot), target.flags & PF_X);
}

FOR_CLASSES static bool is_vtable_or_slot(const struct type_info *const *vtable, const struct expectation *expected) {
  const void *const *slots = (const void *const *)vtable;
  if (expected->kind != CLASS)
    return expected->kind == SLOT && leads_to_code(slots);
  const struct type_info *type = dynamic_type(vtable);
  if (type)
    return has_base(type, follow(&expected->run_time_name), -(intptr_t)vtable[-2]);
  // Without run-time type information there is only the shape. An abstract class may lack its two destructors.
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

APART static bool allows(const struct expectation *expected, const struct place *place) {
  const struct directory *directory = place->directory;
  if (directory) {
    intptr_t address = place->address - (uintptr_t)directory;
    const struct member *member = nearest_member(place);
    for (; member && member >= directory->members && member->address == address; member--)
      if (member->key == expected->keys[0] || member->key == expected->keys[1] || member->key == expected->keys[2] ||
          (member->key == KEY_UNTYPED && expected->kind <= METHOD))
        return true;
    const struct range *range =
        search(directory->members + directory->member_count, directory->range_count, sizeof *range, address);
    if (range && (uintptr_t)(address - range->address) < range->size)
      return false;
  }
  if (expected->is_strict)
    return false;
  return expected->kind <= METHOD ? place->flags & PF_X && is_entry(place)
                                  : is_vtable_or_slot((const void *)place->address, expected);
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
  uint32_t modules_at_start, unloads_at_start;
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

APART static bool protect(int protection) { return !mprotect(&cache, sizeof cache, protection); }

static void remember(struct row *row, const struct expectation *expected, const struct place *place) {
  // Waiting could be for ever, in a signal handler or after a fork.
  if (!row || __atomic_exchange_n(&is_updating, true, __ATOMIC_ACQUIRE))
    return;
  const void *pointer = (const void *)place->address;
  bool is_free = !row->pointer || (row->pointer == pointer && row->expected == expected);
  if (is_free && protect(PROT_READ | PROT_WRITE)) {
    bool stays = place->module <= cache.modules_at_start && place->unloads == cache.unloads_at_start;
    row->expected = expected;
    __atomic_store_n(&row->unloads, stays ? 0 : place->unloads, __ATOMIC_RELAXED);
    __atomic_store_n(&row->pointer, pointer, __ATOMIC_RELEASE);
    protect(PROT_READ);
  }
  __atomic_store_n(&is_updating, false, __ATOMIC_RELEASE);
}

// No module holds the null address, so this counts them all. It also binds the functions that a good call needs, since
// lazy binding would leave the caller's vector registers on the stack.
__attribute__((constructor(101))) static void start(void) {
  struct place all;
  locate(&all, NULL);
  __errno_location();
  if (protect(PROT_READ | PROT_WRITE))
    cache.modules_at_start = all.module, cache.unloads_at_start = all.unloads;
  protect(PROT_READ);
}

static int count_unloads(const struct loaded *module, size_t size, void *context) { return module->unloads + 1; }

static bool is_remembered(const struct row *row, const void *pointer, const struct expectation *expected) {
  if (!row || !pointer || __atomic_load_n(&row->pointer, __ATOMIC_ACQUIRE) != pointer || row->expected != expected)
    return false;
  uint32_t unloads = __atomic_load_n(&row->unloads, __ATOMIC_RELAXED);
  return !unloads || unloads == (uint32_t)dl_iterate_phdr(count_unloads, NULL);
}

// Violations.

// The name of what the pointer leads to. `start` is moved back to where that starts.
APART static const char *identify(const struct place *place, const char **start) {
  if (!place->flags)
    return *start ? "memory outside the program and its libraries" : "a null pointer";
  const struct member *member = nearest_member(place);
  if (member && member->name) {
    const struct directory *directory = place->directory;
    while (member > directory->members && member[-1].name == member->name && !(place->flags & PF_X))
      member--;
    const char *address = (const char *)directory + member->address;
    if (address == *start || member->key == KEY_START)
      return *start = address, (const char *)directory + member->name;
  }
  struct symbol symbol;
  const struct type_info *type = dynamic_type((const void *)*start);
  if (type)
    symbol.name = type->name;
  else if (dladdr && dladdr(*start, &symbol) && symbol.name)
    *start = symbol.address;
  else
    return place->flags & PF_X ? "code that is not a known function" : "data";
  const char *readable = NULL;
  if (__cxa_demangle && (type || symbol.name[0] == '_'))
    readable = __cxa_demangle(symbol.name, NULL, NULL, NULL);
  return readable ? readable : symbol.name;
}

static bool *reported_flag(const struct site *site) { return (bool *)follow(&site->is_reported); }

static void report(const struct place *place, const struct site *site) {
  if (site->is_reported && __atomic_exchange_n(reported_flag(site), true, __ATOMIC_RELAXED))
    return;
  const struct expectation *expected = follow(&site->expectation);
  const char *start = (const char *)place->address, *found = identify(place, &start);
  uintptr_t offset = place->address - (uintptr_t)start;
  // A number with a precision of 0 is printed only if it is not zero.
  dprintf(2, "palisade: control-flow violation in %s%s%.0u: expected %s, found %s%s%.0zu (%p)\n", follow(&site->function),
          follow(&site->file), site->line, follow(&expected->name), found, offset ? " + " : "", offset, place->address);
  if (!site->is_reported)
    abort();
}

// The entries.

// Whether the pointer is allowed. If it is not and the call is certain, that is a violation.
APART static bool judge(const void *pointer, const struct site *site, bool is_certain) {
  const struct expectation *first = follow(&site->expectation), *expected = first;
  struct row *row = find_row(pointer, first);
  if (is_remembered(row, pointer, first) ||
      (site->is_reported && is_certain && __atomic_load_n(reported_flag(site), __ATOMIC_RELAXED)))
    return true;
  int *error = __errno_location(), old_error = *error;
  struct place place;
  locate(&place, pointer);
  bool is_allowed = false;
  while (place.flags && !(is_allowed = allows(expected, &place)) && expected->next)
    expected = follow(&expected->next);
  if (is_allowed)
    remember(row, first, &place);
  else if (is_certain)
    report(&place, site);
  *error = old_error;
  return is_allowed;
}

ENTRY SPARES_REGISTERS WIPES void __palisade_cfi_check(UNUSED_ARGUMENTS const void *pointer, const struct site *site) {
  HIDE_REGISTERS();
  judge(pointer, site, true);
}

// For a test that the optimiser has parted from its trap, and may have moved to where its answer does not matter.

static const void *volatile refused_pointer;
static const struct site *volatile refused_site;

FOR_GUARDS WIPES static bool __palisade_cfi_judge(const void *pointer, const struct site *site) {
  bool goes_ahead = site->is_reported && pointer;
  HIDE_REGISTERS();
  if (judge(pointer, site, goes_ahead) || goes_ahead)
    return true;
  refused_pointer = pointer, refused_site = site;
  return false;
}

ENTRY FOR_GUARDS bool __palisade_cfi_ask(const void *pointer, const struct site *site, int is_member) {
  return is_member || __palisade_cfi_judge(pointer, site);
}

ENTRY FOR_GUARDS void __palisade_cfi_fail(void) {
  if (refused_site)
    judge(refused_pointer, refused_site, true);
}
