// The string functions give what glibc's do.
#define _GNU_SOURCE
#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

int main(void) {
    char text[16];
    assert(strcpy(text, "ab") == text && strcat(text, ",cd") == text && strlen(text) == 5);
    assert(!strcmp(strncat(text, ",,efgh", 4), "ab,cd,,ef") && strnlen(text, 3) == 3);
    assert(strcmp("a", "b") < 0 && strcmp("\xff", "a") > 0 && !strncmp("abc", "abd", 2));
    assert(!strcasecmp("aBc", "AbC") && memcmp("ab", "ac", 2) < 0);
    assert(strchr(text, ',') == text + 2 && strrchr(text, ',') == text + 6);
    assert(strchr(text, 0) == text + 9 && !strchr(text, 'z') && memchr(text, 'c', 4) == text + 3);
    assert(strstr(text, ",e") == text + 6 && strstr(text, "") == text && !strstr(text, "efg"));
    assert(strspn(text, "ba") == 2 && strcspn(text, "dc") == 3 && strpbrk(text, "fe") == text + 7);
    assert(!strcmp(strtok(text, ","), "ab") && !strcmp(strtok(NULL, ","), "cd"));
    assert(!strcmp(strtok(NULL, ","), "ef") && !strtok(NULL, ","));

    char padded[4] = "xxx";
    strncpy(padded, "a", 3);
    assert(!memcmp(padded, "a\0\0", 4) && stpcpy(text, "abc") == text + 3);
    assert(*(char *)memset(text, 0x141, 2) == 'A' && text[2] == 'c');

    char *copy = strndup("hello", 4);
    assert(!copy || !strcmp(copy, "hell"));
    free(copy);

    char c = text[0];
    assert(isupper(c) && isxdigit(c) && !isdigit(c) && !isspace(c) && (isalpha)(c) && !isprint(-1));
    assert(tolower(c) == 'a' && toupper(c + 32) == 'A' && ispunct(c - 1) && isspace(c - 55));
    assert(strlen(text) == 2); // refuted: assert
}
