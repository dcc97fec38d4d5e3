// options: --engine bmc --checks assert
// The transposition is wrong unless the matrix is square.
int __VERIFIER_nondet_int(void);
void reach_error(void);

int main(void) {
    int rows = __VERIFIER_nondet_int(), columns = __VERIFIER_nondet_int();
    if (rows < 6 || rows > 1000 || columns < 6 || columns > 1000) return 0;
    int from[rows * columns], to[rows * columns];
    for (int i = 0; i < rows * columns; i++) to[i] = from[i] = __VERIFIER_nondet_int();
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) to[j * rows + i] = from[i * columns + j];
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            if (to[j * columns + i] != from[i * columns + j]) reach_error(); // refuted: assert
    return 0;
}
