// options: --data-model LP64
// options: --data-model ILP32
// Structures are values: passing, returning and assigning them makes copies.
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

typedef struct { int x, y; char tag[3]; } Point;
struct link { struct link *next; };
struct item { long key; struct link link; };

static Point make(int x, int y) { return (Point){x, y, "pt"}; }
static Point flip(Point p) { int x = p.x; p.x = p.y; p.y = x; return p; }

static const struct { const char *name; Point at; } places[] = {{"home", {1, 2}}, [2] = {"far", .at.y = 9}};
static struct item first = {1, {&first.link}};
static int numbers[4] = {[1 ... 2] = 5}, *middle = numbers + 2;
static uintptr_t address = (uintptr_t)&numbers[1];

int main(void) {
    Point a = make(1, 2), b = flip(a);
    assert(a.x == 1 && b.x == 2 && flip(flip(b)).y == 1 && make(0, 0).tag[1] == 't');
    a = flip(a);
    assert(a.x == 2 && a.y == 1 && (a.x ? a : b).tag[2] == 0);
    a = (Point){a.y, a.x};
    assert(a.x == 1 && a.y == 2 && a.tag[0] == 0);
    for (int i = 0; i < 2 && make(i, 0).x < 5; i++) b = a = make(i, i);
    assert(b.y == 1 && ({ Point local = make(8, 9); local; }).y == 9);

    assert(places[2].name[2] == 'r' && !places[1].name && places[2].at.y == 9);
    struct item *owner = (struct item *)((char *)first.link.next - offsetof(struct item, link));
    assert(owner == &first && owner->key == 1);
    assert(*middle == 5 && middle[1] == 0 && middle - numbers == 2 && *(int *)address == 5);

    int rows = 2, columns = 3, grid[rows][columns], (*row)[columns] = grid;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) grid[i][j] = i * 10 + j;
    columns = 1;
    assert((*++row)[2] == 12 && sizeof grid == 6 * sizeof(int) && row - grid == 1);
    assert(b.x == 0); // refuted: assert
}
