// RUN: clang++-22 -w -g -S -emit-llvm %s -o in.ll && palisade interpret in.ll
// STATUS: 126

// --- delete_of_an_array
int main() {
    int *row = new int[4];
    delete row;
}
// STDERR: delete_of_an_array.cc:3:5: error: undefined behaviour: `delete` is given memory that came from `new[]`
// STDERR:     in main at delete_of_an_array.cc:3:5
// STDERR: delete_of_an_array.cc:2:16: note: it was allocated here

// --- delete_through_a_base
struct Base { int one; };
struct Derived : Base { int two; };
int main() {
    Base *base = new Derived;
    delete base;
}
// STDERR: delete_through_a_base.cc:5:5: error: undefined behaviour: a block of 8 bytes is deleted as one of 4
// STDERR:     in main at delete_through_a_base.cc:5:5
// STDERR: delete_through_a_base.cc:4:18: note: it was allocated here

// --- reference_to_an_ended_exception
int main() {
    const int *kept;
    try {
        throw 1;
    } catch (const int &number) {
        kept = &number;
    }
    return *kept;
}
// STDERR: reference_to_an_ended_exception.cc:8:12: error: undefined behaviour: a read of 4 bytes through a pointer to memory that was freed
// STDERR:     in main at reference_to_an_ended_exception.cc:8:12
// STDERR: reference_to_an_ended_exception.cc:4:9: note: it was allocated here
// STDERR: reference_to_an_ended_exception.cc:7:5: note: it was freed here

// --- pure_virtual
struct Base {
    Base() { start(); }
    void start() { step(); }
    virtual void step() = 0;
};
struct Derived : Base { void step() override {} };
int main() {
    Derived derived;
}
// STDERR: pure_virtual.cc:3:20: error: undefined behaviour: a pure virtual function is called
// STDERR:     in start at pure_virtual.cc:3:20
// STDERR:     in Base at pure_virtual.cc:2:14
// STDERR:     in Derived at pure_virtual.cc:6:8
// STDERR:     in main at pure_virtual.cc:8:13

// --- uncaught
// STATUS: 134
#include <stdexcept>
static void fail() {
    throw std::runtime_error("no luck");
}
int main() {
    fail();
}
// STDERR: uncaught.cc:4:5: error: the program aborted: nothing catches an exception of type `St13runtime_error`: no luck
// STDERR:     in fail at uncaught.cc:4:5
// STDERR:     in main at uncaught.cc:7:5
