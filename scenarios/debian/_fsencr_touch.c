/* touch load|store FILE: maps the file, and makes four accesses of 8 bytes for each page of it, at random places. */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int count, char** words) {
    if (count != 3)
        errx(2, "usage: touch load|store FILE");
    const int stores = strcmp(words[1], "store") == 0, file = open(words[2], O_RDWR);
    const size_t size = (size_t)lseek(file, 0, SEEK_END);
    void* mapped = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        err(1, "%s", words[2]);
    for (size_t access = 0; access < size / 1024; ++access) {
        volatile uint64_t* word = (uint64_t*)mapped + (size_t)random() % (size / sizeof *word);
        if (stores)
            *word = access;
        else if (*word == 0)
            errx(1, "the file's text is missing");
    }
    if (msync(mapped, size, MS_SYNC) != 0)
        err(1, "msync");
    return 0;
}
