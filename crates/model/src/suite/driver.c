/* Makes the call at `at`, and gives what follows it; or NULL if the test is over. */
static const long long *step(const long long *at, long test, long number, int *has_failed) {
    const struct action *action = &actions[at[0]];
    const long long *inputs = at + 2, *expected = inputs + action->inputs;
    long long allowed = at[1], outputs[MAX_OUTPUTS] = {0};
    call(at[0], inputs, outputs);
    for (long long way = 0; way < allowed; way++) {
        if (memcmp(outputs, expected + way * action->outputs, action->outputs * sizeof *outputs) != 0)
            continue;
        if (way == 0)
            return expected + allowed * action->outputs;
        printf("ok %ld # SKIP action %ld gave other outputs, which the model allows too\n", test, number);
        return NULL;
    }
    printf("not ok %ld - action %ld, %s, gave ", test, number, action->name);
    print_values(outputs, action->outputs);
    printf(" and the model gives ");
    print_values(expected, action->outputs);
    printf("\n");
    *has_failed = 1;
    return NULL;
}

static void print_actions(const long long *at, long count) {
    for (; count > 0; count--) {
        const struct action *action = &actions[at[0]];
        printf("#   %s", action->name);
        print_values(at + 2, action->inputs);
        printf("\n");
        at += 2 + action->inputs + at[1] * action->outputs;
    }
}

/* Prints TAP. With a number as its argument, it runs that test alone. */
int main(int count, char **arguments) {
    long only = count > 1 ? atol(arguments[1]) : 0, failures = 0;
    if (count > 1 && (only < 1 || only > TESTS)) {
        fprintf(stderr, "give the number of a test, from 1 to %d\n", TESTS);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    printf("TAP version 13\n1..%d\n", only ? 1 : TESTS);
    for (long test = 1; test <= TESTS; test++) {
        const long long *first = script + starts[test - 1], *at = first;
        long number = 0;
        int has_failed = 0;
        if (only && test != only)
            continue;
        printf("# test %ld\n", test);
        adapter_reset();
        while (at && at < script + starts[test])
            at = step(at, only ? 1 : test, ++number, &has_failed);
        if (at)
            printf("ok %ld\n", only ? 1 : test);
        if (has_failed)
            print_actions(first, number);
        failures += has_failed;
    }
    return failures > 0;
}
