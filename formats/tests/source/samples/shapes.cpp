// Shapes and their areas.
namespace geometry {
template <typename Number, int Sides = 4>
struct Polygon {
    using Length = Number;
    Length lengths[Sides];
    constexpr Number perimeter() const noexcept {
        Number total{};
        for (const auto &length : lengths) total += length;
        return total;
    }
};

class Shape {
public:
    explicit Shape(int id) : id_(id), scale_(1.5) {}
    virtual ~Shape() = default;
    virtual double area() const = 0;
    bool operator<(const Shape &other) const { return area() < other.area(); }

protected:
    int id_;
    double scale_;
};

struct Square final : public Shape {
    Square(double side);
    double area() const override { return side * side * scale_; }
    double side = 1;
};

Square::Square(double side) : Shape(7), side(side) {}
} // namespace geometry

template <class T> auto twice(T value) -> T { return value + value; }

int main() {
    geometry::Polygon<long, 3> triangle{{3, 4, 5}};
    auto grow = [&triangle](long by) { return triangle.perimeter() + by; };
    try {
        geometry::Square square(2);
        if (square.area() > 100) throw R"(too { large)";
    } catch (const char *) {
        return 1;
    }
    static_assert(sizeof(long) >= 4, "narrow");
    return static_cast<int>(twice<long>(grow(1)));
}
