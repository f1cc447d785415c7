// Uses no header, so that every release of clang can compile it.
struct Shape {
    virtual ~Shape() {}
    virtual double area() const = 0;
};

template <typename T> struct Square final : Shape {
    T side;
    unsigned flags : 3;
    explicit Square(T side) : side(side), flags(1) {}
    double area() const override { return side * side; }
};

namespace counts {
enum class Mode : long { Low = -1, High = 1L << 40 };
thread_local __int128 total;
}

void observe(const void *, counts::Mode);

double measure(const float *sides, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        Square<float> square(sides[i]);
        try {
            observe(&square, counts::Mode::High);
        } catch (int code) {
            counts::total += code;
        }
        sum += square.area();
    }
    return sum;
}
