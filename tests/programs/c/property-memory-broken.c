// property: valid-memsafety
// answer: FALSE(valid-deref)
// Accesses are judged by whole objects, not by rows.
int main(void) {
    int grid[2][2] = {0}, i = 4;
    return grid[0][i]; // refuted: pointer
}
