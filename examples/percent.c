// A float that does not fit an `int` has no defined conversion. Nor does 0/0, which is NaN.

int percent(unsigned done, unsigned total) {
    if (done > total)
        return 100;
    return (int)(100.0f * done / total);
}
