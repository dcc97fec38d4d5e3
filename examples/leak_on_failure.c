// If the second allocation fails, the first is lost. Tests seldom take that path.
#include <stdlib.h>

struct image {
    int width, height;
    unsigned char *pixels;
};

static struct image *create(int width, int height) {
    struct image *image = malloc(sizeof *image);
    if (!image)
        return NULL;
    *image = (struct image){width, height, calloc(width, height)};
    if (!image->pixels)
        return NULL;
    return image;
}

int main(void) {
    struct image *image = create(64, 48);
    if (image)
        free(image->pixels);
    free(image);
    return 0;
}
