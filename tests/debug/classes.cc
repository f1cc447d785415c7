// What gdb sees of C++.
// RUN: $ROOT/tests/debug/debug.sh %s -O0
namespace shapes {
struct Base { int id = 1; virtual int area() const { return 0; } };
template <class T, int N, class... Rest> struct Box : virtual Base {
  static const int sides = -N;
  static int made;
  T width = 3;
  int area() const override {
    return width * N;
  }
};
template <class T, int N, class... Rest> int Box<T, N, Rest...>::made = 9;
enum class Wide : unsigned long { Top = ~0ul };
int hidden = 8;
}

int main() {
  using namespace shapes;
  using Square = Box<short, 4, char>;
  Square box;
  Base &base = box;
  short Square::*field = &Square::width;
  Wide wide = Wide::Top;
  return base.area() + Square::made + hidden == 0;
}
// GDB: break shapes::Box<short, 4, char>::area
// GDB: run
// GDB: print width
// GDB: print this->id
// GDB: up
// GDB: print box.sides
// GDB: print box.made
// GDB: print field
// GDB: print wide
// GDB: print hidden
// GDB: delete
// GDB: print base.area()
// CHECK: shapes::Box<short, 4, char>::area (this=) at classes.cc:10
// CHECK: $1 = 3
// CHECK-NEXT: $2 = 1
// CHECK: $3 = -4
// CHECK-NEXT: $4 = 9
// CHECK-NEXT: $5 = &shapes::Box<short, 4, char>::width
// CHECK-NEXT: $6 = shapes::Wide::Top
// CHECK-NEXT: $7 = 8
// CHECK-NEXT: $8 = 12
