/* What the library's models build on. The files of this folder are one unit, which starts here.

   They are not preprocessed. The name of each public function starts a line. Objects with static
   storage start as zero. Every access is checked, on behalf of the user's call. */

typedef __typeof__(sizeof 0) size_t;
typedef unsigned char byte;
typedef unsigned long long uintmax_t;
typedef unsigned __attribute__((mode(SI))) uint32_t;
typedef __typeof__(L' ') wchar_t;
typedef __builtin_va_list va_list;

void __quod_require_readable(const void *, size_t);
void __quod_unmodelled(void);
/* Whether the program is being run, rather than checked. */
int __quod_is_run(void);
int __quod_is_big_endian(void);
/* Any number up to this one. */
size_t __quod_any_up_to(size_t);
/* Writes any bytes. */
void __quod_write_any(void *, size_t);
/* The bytes from here to the end of the object. */
size_t __quod_room(const void *);

int *__errno_location(void);
void *alloca(size_t);
void *malloc(size_t);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
int fputc(int, void *);
int tolower(int);
