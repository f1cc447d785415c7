// RUN: palisade cc --sandbox -O1 -fno-exceptions %s -o program && palisade run program 2>&1
// STATUS: 126
// CHECK: the guest was stopped for an access through a null pointer, at 0x8
// CHECK-NEXT: shapes::area(shapes::Box const*)+
// CHECK-NEXT: shapes::twice(shapes::Box const*)+
// CHECK-NEXT: main+
namespace shapes {
struct Box {
    long long width, height;
};

[[gnu::noinline]] long long area(const Box *box) { return box->height; }
[[gnu::noinline]] long long twice(const Box *box) { return 2 * area(box); }
} // namespace shapes

int main() {
    shapes::Box *volatile box = nullptr;
    return shapes::twice(box) + 1;
}
