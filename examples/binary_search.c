// A binary search in a sorted table that may have billions of rows. It has a famous bug.

int key_at(int row);

// The first row whose key is not below `key`.
int search(int rows, int key) {
    int lo = 0, hi = rows;
    while (lo < hi) {
        int mid = (lo + hi) / 2;
        if (key_at(mid) < key)
            lo = mid + 1;
        else
            hi = mid;
    }
    return lo;
}
