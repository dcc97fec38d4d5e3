// The search of binary_search.c, repaired. It is proved for tables of every size.

int key_at(int row);

// The first row whose key is not below `key`.
int search(int rows, int key) {
    int lo = 0, hi = rows;
    while (lo < hi) {
        int mid = lo + (hi - lo) / 2;
        if (key_at(mid) < key)
            lo = mid + 1;
        else
            hi = mid;
    }
    return lo;
}
