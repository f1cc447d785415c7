// The C++ runtime behaves as the system's does.
// RUN: $ROOT/tests/interpret/like-native %s
#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <unordered_map>
#include <vector>

using std::cout;

struct Noisy {
    std::string name;
    ~Noisy() { cout << "~" << name << std::uncaught_exceptions() << ' '; }
};

struct Root { virtual ~Root() = default; int root = 1; };
struct Left : virtual Root { int left = 2; };
struct Right : virtual Root { int right = 3; };
struct Hidden { virtual ~Hidden() = default; };
struct Both : Left, Right, private Hidden {};
struct Failure : std::runtime_error { using runtime_error::runtime_error; };

static void attempt(const std::function<void()> &action) {
    try {
        Noisy local{"local"};
        action();
    } catch (const Hidden &) {
        cout << "hidden";
    } catch (const Right &right) {
        cout << "right " << right.right << right.root;
    } catch (const Root *root) {
        cout << "pointer " << (root ? root->root : 0);
    } catch (const char *text) {
        cout << text;
    } catch (int number) {
        cout << number;
    } catch (const Failure failure) {
        cout << failure.what();
    } catch (const std::exception &error) {
        cout << typeid(error).name();
    } catch (...) {
        cout << "other";
    }
    cout << std::endl;
}

static void exceptions() {
    static Both both;
    attempt([] { throw 4; });
    attempt([] { throw "text"; });
    attempt([] { throw Noisy{"thrown"}; });
    attempt([] { throw Both(); });
    attempt([] { throw &both; });
    attempt([] { throw nullptr; });
    attempt([] { throw Failure(std::string(20, 'f')); });
    attempt([] { cout << std::vector<int>(2).at(2); });
    attempt([] { cout << std::string("ab").substr(3); });
    attempt([] { cout << std::stoi("x"); });
    attempt([] { std::function<void()>()(); });
    attempt([] { cout << static_cast<void *>(new char[size_t(1) << 55]); });
    attempt([] { Left left; Root &root = left; cout << dynamic_cast<Right &>(root).right; });
    attempt([] { try { throw 5; } catch (...) { attempt([] { throw 6; }); throw; } });
    std::exception_ptr kept;
    try { throw Noisy{"kept"}; } catch (...) { kept = std::current_exception(); }
    attempt([&] { std::rethrow_exception(kept); });
    attempt([] { std::rethrow_exception(std::make_exception_ptr(7)); });
    Left *volatile left = &both;
    Root *volatile root = left;
    cout << dynamic_cast<Right *>(left)->right << dynamic_cast<Both *>(root)->left << !dynamic_cast<Hidden *>(root) << '\n';
}

static void strings() {
    std::string text = "short", other = text + " and then much longer";
    text += '!';
    text.insert(0, other).replace(2, 3, "<>").erase(8, 2).append(3, '.');
    text.replace(1, 2, text.c_str() + 4, 5);
    other.resize(3);
    text.swap(other);
    std::string moved = std::move(other);
    other = moved.substr(4, 18) + std::to_string(-12);
    other.reserve(100);
    other.pop_back();
    std::string letters{'x', 'y'};
    letters.insert(letters.erase(letters.begin()), 'z');
    letters.append(moved.begin(), moved.end()).insert(1, other, 2, 3);
    letters.erase(std::remove(letters.begin(), letters.end(), 'n'), letters.end());
    std::once_flag once;
    std::call_once(once, [&] { cout << std::string(letters.rbegin(), letters.rend()) << std::string(std::string_view(text)); });
    cout << text << '|' << moved << '|' << other << ' ' << other.find("then") << ' ' << other.rfind('n') << ' '
         << other.find_first_of("xyzm") << ' ' << other.find_last_not_of("-1") << ' ' << other.find("none") << ' '
         << (text < other) << (text == "sho") << other.back() << ' ' << std::hash<std::string>()(moved) << '\n';
}

/// The number of black nodes on each path, or -1000 if the tree breaks a rule.
static int black_height(const std::_Rb_tree_node_base *node, bool is_below_red) {
    if (!node)
        return 0;
    bool is_red = node->_M_color == std::_S_red;
    int left = black_height(node->_M_left, is_red), right = black_height(node->_M_right, is_red);
    return left != right || (is_red && is_below_red) ? -1000 : left + !is_red;
}

static void containers() {
    std::map<int, int> map;
    std::unordered_map<int, int> table;
    unsigned state = 1, sum = 0, is_balanced = true;
    for (int step = 0; step < 600; step++) {
        int key = (state = state * 1103515245 + 12345) >> 16 & 63;
        if (!map.erase(key))
            map[key] = step;
        table[key * step % 101] += step;
        is_balanced &= black_height(map.end()._M_node->_M_parent, true) >= 0;
        if (!map.empty())
            sum = sum * 31 + map.begin()->first + map.rbegin()->second;
    }
    for (auto entry = map.rbegin(); entry != map.rend(); ++entry)
        cout << entry->first << ' ';
    while (!map.empty())
        map.erase(map.begin());
    cout << sum << ' ' << is_balanced << ' ' << table.size() << ' ' << table[0] << (map.begin() == map.end()) << '\n';

    std::list<int> list{5, 1, 4}, other{9, 2}, empty;
    list.splice(++list.begin(), other);
    list.sort();
    list.reverse();
    list.remove(4);
    list.swap(empty);
    for (int item : empty)
        cout << item << ' ';
    auto shared = std::make_shared<Noisy>();
    std::weak_ptr<Noisy> weak = shared;
    shared.reset();
    cout << list.size() << weak.expired() << '\n';
}

static void formats() {
    cout << std::setw(6) << 42 << std::left << std::setfill('*') << std::setw(4) << "ab" << std::internal << std::setw(5) << -3
         << ' ' << std::hex << std::showbase << 255 << ' ' << short(-1) << std::dec << ' ' << 1e-7 << ' ' << 2.5f << ' ' << std::fixed
         << std::setprecision(2) << 3.14159 << ' ' << std::scientific << 1234.5L << ' ' << std::boolalpha << true << std::flush;
}

static void string_streams() {
    std::ostringstream out, over("overwritten");
    out << "long enough for the heap " << 12 << ' ' << 0.5;
    over << 123;
    cout << '\n' << out.str() << over.str();
    out.str("");
    out << 'x';
    std::istringstream in(" 12 -7.5e1 word ff 99999\nrest,of it\nlast");
    int whole, hex;
    short small;
    double real;
    std::string word;
    in >> whole >> real >> word >> std::hex >> hex >> std::dec >> small;
    cout << out.str() << whole << real << word << hex << small << in.fail();
    in.clear();
    cout << in.get() << in.peek();
    in.ignore(9, 'e').ignore() >> std::ws;
    while (std::getline(in, word, ','))
        cout << '[' << word << ']' << in.eof();
    std::stringstream both;
    both << 4 << ' ' << 5;
    while (both >> whole)
        cout << whole;
    cout << !(std::cin >> whole) << std::cin.eof() << '\n';
}

Noisy global{"global"};

int main() {
    static Noisy late{"late"};
    exceptions(), strings(), containers(), formats(), string_streams();
}
