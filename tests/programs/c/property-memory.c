// property: valid-memsafety
// answer: TRUE
// Accesses are judged by whole objects, not by rows.
int main(void) {
    int grid[2][2] = {0}, i = 3;
    return grid[0][i];
}
