// Virtual calls and pointers to members, under `--cfi`.

// --- wrong_objects
// RUN: $ROOT/tests/cfi/build %s -O2 SHARED PLAIN_SHARED && $ROOT/tests/cfi/try 0 1 2 3 4 5 6 7 8 9
// RUN: $ROOT/tests/cfi/build %s '-O0 -fuse-ld=lld -fdata-sections -Wl,--gc-sections' SHARED PLAIN_SHARED && $ROOT/tests/cfi/try 0 1 2 3 4 5 6 7 8 9
// STDOUT: palisade: control-flow violation in main: expected Sink, found vtable for Other + 16
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected Sink, found vtable for Both + 16
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected Sink, found vtable for Checked + 16
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected Sink, found Plain
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected Sink, found vtable for Both + 48
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected Sink, found data
// STDOUT: status 134
struct __attribute__((visibility("default"))) Sink { virtual int put() { return 0; } virtual void flush() {} };
struct Other { virtual int get() { return 1; } };
struct Checked : Other, Sink {};
struct Plain : Other, Sink {};
Checked *checked();
Plain *plain();
#if SHARED
Checked *checked() { return new Checked; }
#elif PLAIN_SHARED
Plain *plain() { return new Plain; }
#else
struct Both : Other, Sink {};
static int forged() { return 0; }
static int (*const forged_table[])() = {nullptr, nullptr, forged};
int main(int count, char **arguments) {
  Sink *sink = new Both;
  const void *moved = *(char **)sink + 8, *forged_object = forged_table + 2;
  void *objects[] = {sink, (Sink *)checked(), (Sink *)plain(), new Sink, new Other, new Both, checked(), plain(), &moved, &forged_object};
  Sink *volatile object = (Sink *)objects[arguments[1][0] - '0'];
  return object->put();
}
#endif

// --- right_member_pointers
// RUN: $ROOT/tests/cfi/build %s -O0 UNIT PLAIN_SHARED && ./program
// RUN: $ROOT/tests/cfi/build %s '-O3 -fno-rtti' UNIT PLAIN_SHARED && ./program
// RUN: $ROOT/tests/cfi/build %s '-Os -fvisibility=hidden' UNIT PLAIN_SHARED && ./program
struct __attribute__((visibility("default"))) Exported { int get(); };
struct Left { int quiet() noexcept { return 1; } virtual Left *self() { return this; } virtual int id() { return 2; } };
struct Right { int get() { return 3; } virtual int size() { return 4; } };
struct Both : Left, Right, Exported { Both *self() override { return this; } int id() noexcept override { return 5; } };
Left *foreign();
#if UNIT
int Exported::get() { return 6; }
#elif PLAIN_SHARED
namespace { struct Foreign : Left { int id() override { return 7; } }; }
Left *foreign() { return new Foreign; }
#else
namespace { struct Local : Left { int own() { return 8; } int id() override { return 9; } }; }
template <class T, class R> __attribute__((noinline)) R call(T *object, R (T::*volatile member)()) { return (object->*member)(); }
int main() {
  Both both;
  Local local;
  int (Both::*members[])() = {&Left::quiet, &Right::get, &Right::size, &Left::id, &Exported::get};
  int digits = 0;
  for (auto member : members)
    digits = 10 * digits + call(&both, member);
  return !(digits == 13456 && call<Left>(&both, &Left::self) == &both && call(foreign(), &Left::id) == 7 &&
           call(&local, &Local::own) == 8 && call(&local, &Local::id) == 9);
}
#endif

// --- wrong_member_pointers
// RUN: $ROOT/tests/cfi/build %s -O2 && $ROOT/tests/cfi/try 0 1 2
// RUN: $ROOT/tests/cfi/build %s '-O0 -fvisibility=hidden' && $ROOT/tests/cfi/try 0 1 2
// STDOUT: palisade: control-flow violation in main: expected int (A::*)(int), found B::f(int), of type int (B::*)(int)
// STDOUT: status 134
// STDOUT: palisade: control-flow violation in main: expected int (A::*)(int), found vtable for A + 24
// STDOUT: status 134
struct __attribute__((visibility("default"))) A { virtual int f(int) { return 0; } virtual int g(double) { return 0; } };
struct [[gnu::visibility("default")]] B { int f(int) { return 0; } };
using Member = int (A::*)(int);
int main(int count, char **arguments) {
  Member members[] = {&A::f, (Member)&B::f, (Member)&A::g};
  A *volatile object = new A;
  return (object->*members[arguments[1][0] - '0'])(0);
}

// --- local_classes_of_one_name_differ
// RUN: $ROOT/tests/cfi/build %s -O2 UNIT && $ROOT/tests/cfi/try
// STDOUT: palisade: control-flow violation in main: expected a local type such as that of vtable for (anonymous namespace)::Local, found vtable for (anonymous namespace)::Local + 16
// STDOUT: status 134
namespace { struct Local { virtual int f() { return 0; } }; }
void *make();
#if UNIT
void *make() { return new Local; }
#else
int main() {
  Local *volatile own = new Local;
  return own->f() + ((Local *)make())->f();
}
#endif

// --- the_standard_library_passes
// RUN: palisade c++ --cfi -O1 -c %s -o a.o && for o in -pie -static; do palisade c++ $o a.o && ./a.out; done
#include <sstream>
int main() {
  std::iostream *volatile stream = new std::stringstream;
  stream->exceptions(std::ios::failbit);
  try {
    int number;
    *stream >> number;
  } catch (const std::exception &error) {
    std::streambuf *volatile buffer = stream->rdbuf();
    int status = !*error.what() || buffer->pubsync();
    delete stream;
    return status;
  }
  return 1;
}

// --- exports_are_those_of_a_plain_build
// RUN: exports() { palisade c++ "$@" -O1 -fPIC -shared -xc++ - < %s && nm -DjC --defined-only a.out; }; exports > plain && exports --cfi > checked && diff plain checked && grep -c -e Secret -e 'take<Open>' -e 'vtable for Open' checked
// STDOUT: 2
struct Open { virtual void f(); };
struct __attribute__((visibility("hidden"))) Secret { virtual void f(); };
template <class T> void take(T *object) { object->f(); }
template void take(Open *);
template void take(Secret *);
void Open::f() {}
void Secret::f() {}

// --- visibility_is_an_ordinary_word
// RUN: for use in METHOD STRING; do palisade c++ --cfi -O1 -D$use %s 2>&1 | grep -c warning: && ./a.out || exit; done
// STDOUT: 1
// STDOUT: 1
#warning "once"
#if METHOD
struct Widget { int visibility() const { return 0; } };
int main() { return Widget().visibility(); }
#else
#define QUOTE(text) #text
#define EXPAND_AND_QUOTE(text) QUOTE(text)
const char *volatile text = EXPAND_AND_QUOTE(visibility(1));
int main() { return text[0] != 'v'; }
#endif

// --- precompiled_headers
// RUN: echo 'struct A { virtual int f() { return 0; } };' > a.h && palisade c++ --cfi -xc++-header a.h -o a.pch && palisade c++ --cfi -include-pch a.pch %s && ./a.out && palisade audit a.out | grep -c 'checked *A: 1 vtable'
// STDOUT: 1
A *object = new A;
int main() { return object->f(); }

// --- garbage_is_still_collected
// RUN: for linker in bfd lld; do palisade c++ --cfi -O1 -ffunction-sections -fdata-sections -Wl,--gc-sections -fuse-ld=$linker %s && ./a.out || exit; done
struct Base { virtual int f() { return 0; } };
int missing();
struct Unused : Base { int f() override; };
int Unused::f() { return missing(); }
static int unused() { return missing(); }
int (*unused_pointer)() = unused;
static int zero() { return 0; }
int (*volatile used_pointer)() = zero;
Base *volatile object = new Base;
int main() { return object->f() + used_pointer(); }

// --- on_arm
// RUN: export RUNNER='qemu-arm -L /usr/arm-linux-gnueabihf'; $ROOT/tests/cfi/build %s '--target=armv7-linux-gnueabihf -O2' && $ROOT/tests/cfi/try 0 1 2 3 && palisade audit program | grep -c ' checked '
// CHECK: palisade: control-flow violation in main: expected std::exception, found vtable for Other + 8
// CHECK-NEXT: status 134
// CHECK-NEXT: palisade: control-flow violation in main: expected int (Other::*)(), found vtable for Other + 12
// CHECK-NEXT: status 134
#include <new>
struct Own : std::exception { const char *what() const noexcept override { return "own"; } };
struct Other { virtual int get() { return 0; } virtual void put(int) {} };
int (Other::*volatile members[])() = {&Other::get, (int (Other::*)())&Other::put};
int main(int count, char **arguments) {
  int which = arguments[1][0] - '0';
  void *volatile objects[] = {new Own, new std::bad_alloc, new Other, new Own};
  return !((std::exception *)objects[which])->what() + (((Other *)objects[2])->*members[which == 3])();
}

// --- noexcept_methods_of_a_local_class
// RUN: for o in -O0 -O2; do $ROOT/tests/cfi/build %s $o && $ROOT/tests/cfi/try 0 1 2; done | cut -d: -f2
// STDOUT:  control-flow violation in main
// STDOUT: status 134
// STDOUT:  control-flow violation in main
// STDOUT: status 134
namespace {
struct Local {
  virtual int first() { return 1; }
  virtual int second() noexcept { return 0; }
  int plain() noexcept { return 0; }
  int other(int) noexcept { return 0; }
};
int (Local::*volatile methods[])() = {&Local::plain, &Local::second, (int (Local::*)())&Local::other};
}
int main(int, char **arguments) { return ((new Local)->*methods[arguments[1][0] - '0'])(); }

// --- c_has_no_nested_structures
// RUN: palisade cc --cfi -xc -c %s -o a.o && palisade c++ --cfi -O2 %s a.o && ./a.out
struct outer { struct inner { int a; } in; };
#ifdef __cplusplus
extern "C" int take(outer::inner *), apply(int (*)(outer::inner *));
static int callback(outer::inner *) { return 0; }
int (*volatile target)(outer::inner *) = take;
template <class T> T through_memory(T value) { volatile T copy = value; return const_cast<T &>(copy); }
int main() { return target(nullptr) + through_memory(&take)(nullptr) + apply(callback); }
#else
int take(struct inner *in) { return 0; }
int apply(int (*f)(struct inner *)) { return f(0); }
#endif

// --- calls_during_unwinding
// RUN: $ROOT/tests/cfi/build %s -O2 && $ROOT/tests/cfi/try 0 1
// STDOUT: palisade: control-flow violation in main: expected A, found vtable for B + 16
// STDOUT: status 134
struct A { virtual int f() { return 0; } };
struct B { virtual int f() { return 0; } };
void *volatile objects[] = {new A, new B};
int main(int, char **arguments) {
  try { throw 1; } catch (int) { return ((A *)objects[arguments[1][0] - '0'])->f(); }
}
