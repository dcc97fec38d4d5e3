// options: --data-model LP64
// options: --data-model ILP32
// default: never-refuted
// reproduce: yes
#include <assert.h>
#include <stdio.h>

struct buffer { int used; char *data; };
void receive(double timeout, long long channel, struct buffer *into);

int main(void) {
    int first = 0, second = 0;
    char data[4] = {0};
    struct buffer buffer = {0, data};
    if (scanf("%d %d", &first, &second) != 2 || first != 3) return 0;
    receive(0.5, 1, &buffer);
    assert(second != 1 || data[2] != 1); // refuted: assert
}
