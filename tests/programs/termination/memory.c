// options: --checks termination
void *malloc(unsigned long);
void free(void *);
int any(void);

void cell(int n) {
    int *count = malloc(sizeof *count), *other = malloc(sizeof *other);
    if (!count || !other) return;
    for (*count = n; *count > 0; --*count) *other = 5; // proved: termination
}

void cell_twin(int n, _Bool is_alias) {
    int *count = malloc(sizeof *count), *other = is_alias ? count : malloc(sizeof *other);
    if (!count || !other) return;
    for (*count = n; *count > 0; --*count) *other = 5; // refuted: termination
}

void element(int k) {
    int a[8] = {0};
    a[3] = any();
    while (k > 3 && k < 8 && a[3] > 0) a[3]--, a[k] = 1; // proved: termination
}

void element_twin(int k) {
    int a[8] = {0};
    a[3] = any();
    while (k >= 3 && k < 8 && a[3] > 0) a[3]--, a[k] = 1; // refuted: termination
}

void string(int length) {
    char *s = length > 0 ? malloc(length) : 0;
    if (!s) return;
    s[length - 1] = 0;
    while (*s) s++; // proved: termination
}

void string_twin(void) {
    char text[4] = "abc", *s = text;
    while (*s) s = *s == 'c' ? text : s + 1; // refuted: termination
}

void new_each_round(void) {
    for (;;) { // refuted: termination
        int *p = malloc(sizeof *p);
        if (!p) return;
        *p = any();
        if (*p == 0) return;
        free(p);
    }
}

void counter_in_memory_runs_out(void) {
    unsigned char counters[2] = {200, 0};
    while (counters[0]) counters[0]--, counters[1]++; // proved: termination
}
