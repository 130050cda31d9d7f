#include "firmware/apps/posix/exercise/exercise.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static struct stat status_of(const char* path) {
    struct stat status;
    CHECK(stat(path, &status) == 0);
    return status;
}

/* It copies /in, which the scenario has written, to /out, and leaves that open for `exit` to flush. */
void exercise_streams(char** arguments) {
    (void)arguments;
    FILE* in = fopen("in", "r");
    if (!in) {
        perror("in");
        exit(1);
    }
    char word[8];
    double number;
    CHECK(fscanf(in, "%7s %lf", word, &number) == 2 && fgetc(in) == '\n' && fgetc(in) == EOF && feof(in));
    CHECK(fseek(in, -4, SEEK_END) == 0 && ftell(in) == 3 && fgetc(in) == '2' && fclose(in) == 0);

    FILE* draft = fopen("draft", "w+");
    for (int value = 0; value < 3000; ++value)
        CHECK(fwrite(&value, sizeof value, 1, draft) == 1);
    int value;
    CHECK(fseek(draft, 2500 * sizeof value, SEEK_SET) == 0 && fread(&value, sizeof value, 1, draft) == 1);
    CHECK(value == 2500 && freopen("draft", "w", draft) && fprintf(draft, "%s\n", word) > 0 && fclose(draft) == 0);
    CHECK(rename("draft", "out") == 0 && remove("in") == 0);
    CHECK(!fopen("draft", "r") && errno == ENOENT && !fopen("out", "wx") && errno == EEXIST);
    CHECK(fprintf(fopen("out", "a"), "%.3f\n", 2 * number) > 0);
    CHECK(getchar() == EOF && isatty(STDOUT_FILENO));
}

static void use_devices(void) {
    const int null = open("/dev/null", O_RDWR), zero = open("/dev/zero", O_RDONLY);
    const int random = open("/dev/urandom", O_RDONLY), console = dup(STDOUT_FILENO);
    long words[2] = {1, 1};
    CHECK(read(null, words, 8) == 0 && read(zero, words, 16) == 16 && words[0] == 0 && words[1] == 0);
    CHECK(read(random, words, 16) == 16 && words[0] != words[1] && S_ISCHR(status_of("/dev/null").st_mode));
    CHECK(dup2(null, STDOUT_FILENO) == STDOUT_FILENO && write(STDOUT_FILENO, "lost\n", 5) == 5);
    CHECK(write(console, "shown\n", 6) == 6 && !isatty(null));
    REFUSED(lseek(console, 0, SEEK_SET), ESPIPE);
    REFUSED(unlink("/dev/null"), EPERM);
}

void exercise_descriptors(char** arguments) {
    (void)arguments;
    const int fd = open("/file", O_RDWR | O_CREAT | O_EXCL, 0666), twin = fcntl(fd, F_DUPFD, 600);
    CHECK(fd == 3 && twin == 600 && dup(fd) == 4 && status_of("/file").st_mode == (S_IFREG | 0644));
    CHECK(writev(fd, (struct iovec[]){{"ab", 2}, {"", 0}, {"cd", 2}}, 3) == 4 && lseek(twin, 0, SEEK_CUR) == 4);
    CHECK(pwrite(fd, "z", 1, 6) == 1 && lseek(fd, 1, SEEK_SET) == 1);
    char text[9] = "";
    CHECK(readv(twin, (struct iovec[]){{text, 2}, {text + 2, 6}}, 2) == 6 && memcmp(text, "bcd\0\0z", 6) == 0);
    CHECK(read(fd, text, 1) == 0 && ftruncate(fd, 2) == 0 && fsync(fd) == 0 && fdatasync(fd) == 0);
    CHECK(fcntl(fd, F_SETFL, O_APPEND) == 0 && fcntl(twin, F_GETFL) == (O_RDWR | O_APPEND));
    CHECK(write(fd, "!", 1) == 1 && pread(fd, text, 8, 0) == 3 && memcmp(text, "ab!", 3) == 0);
    CHECK(posix_fallocate(fd, PAGE, PAGE) == 0 && status_of("/file").st_size == 2L * PAGE);
    CHECK(truncate("/file", 3) == 0 && fchmod(fd, 0400) == 0 && access("/file", R_OK) == 0);
    CHECK(fchown(fd, -1, getgid()) == 0 && status_of("/file").st_uid == getuid());
    REFUSED(chown("/file", 0, 0), EPERM);
    REFUSED(access("/file", W_OK), EACCES);
    REFUSED(open("/file", O_WRONLY), EACCES);
    REFUSED(write(open("/file", O_RDONLY), "x", 1), EBADF);
    REFUSED(lseek(fd, -1, SEEK_SET), EINVAL);
    REFUSED(ftruncate(fd, 1L << 40), EFBIG);

    struct stat status;
    CHECK(unlink("/file") == 0 && close(fd) == 0 && fstat(twin, &status) == 0);
    CHECK(status.st_nlink == 0 && status.st_size == 3 && umask(077) == 022);
    CHECK(creat("/private", 0666) == fd && status_of("/private").st_mode == (S_IFREG | 0600));
    REFUSED(close(700), EBADF);
    use_devices();
}

enum { ENTRY_COUNT = 12 };

/* In pieces, and removing each entry as it is found. */
static void empty_directory(int fd) {
    unsigned seen = 0, dots = 0;
    _Alignas(struct dirent64) char buffer[56];
    for (ssize_t size; (size = getdents64(fd, buffer, sizeof buffer)) != 0;) {
        CHECK(size > 0);
        for (char* at = buffer; at < buffer + size; at += ((struct dirent64*)at)->d_reclen) {
            const char* name = at + offsetof(struct dirent64, d_name);
            dots += *name == '.';
            if (*name != '.') {
                seen += 1U << (*name - 'a');
                CHECK(unlinkat(fd, name, 0) == 0);
            }
        }
    }
    CHECK(dots == 2 && seen == (1U << ENTRY_COUNT) - 1);
}

void exercise_directories(char** arguments) {
    (void)arguments;
    char path[PATH_MAX];
    CHECK(strcmp(getcwd(path, sizeof path), "/") == 0);
    CHECK(mkdir("a", 0777) == 0 && mkdir("a/b/", 0777) == 0 && chdir("./a//b") == 0 && rename("/a", "../../c") == 0);
    CHECK(strcmp(getcwd(path, sizeof path), "/c/b") == 0 && !getcwd(path, 4) && errno == ERANGE);
    CHECK(strcmp(realpath("../../../c/.", path), "/c") == 0);
    for (char name[] = "a"; *name < 'a' + ENTRY_COUNT; ++*name)
        CHECK(close(creat(name, 0600)) == 0);

    DIR* directory = opendir(".");
    size_t files = 0;
    for (const struct dirent* entry; (entry = readdir(directory));)
        files += entry->d_type == DT_REG && entry->d_ino == status_of(entry->d_name).st_ino;
    CHECK(files == ENTRY_COUNT && fsync(dirfd(directory)) == 0);
    REFUSED(read(dirfd(directory), path, 1), EISDIR);
    REFUSED(open("/c", O_WRONLY), EISDIR);
    REFUSED(open("a", O_RDONLY | O_DIRECTORY), ENOTDIR);
    REFUSED(renameat2(AT_FDCWD, "a", AT_FDCWD, "b", RENAME_NOREPLACE), EEXIST);
    REFUSED(mkdir("/c", 0777), EEXIST);
    REFUSED(rmdir("/c"), ENOTEMPTY);
    REFUSED(rmdir("a"), ENOTDIR);
    REFUSED(chdir("a"), ENOTDIR);
    REFUSED(unlink("/c"), EISDIR);
    rewinddir(directory);
    empty_directory(dirfd(directory));

    CHECK(remove("/c/b") == 0 && closedir(directory) == 0);
    REFUSED(creat("in a removed directory", 0600), ENOENT);
}
