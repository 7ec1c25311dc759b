#include "harness/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_write(const char *path, wm_error *error) {
  wm_fail(error, "cannot write %s: %s", path, strerror(errno));
  return false;
}

bool is_stream(const char *path) {
  struct stat about;
  return stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode);
}

bool output_open(output_file *file, const char *path, wm_error *error) {
  struct stat about;
  const bool exists = stat(path, &about) == 0;
  if (exists && S_ISDIR(about.st_mode)) {
    errno = EISDIR;
    return fail_write(path, error);
  }
  if (exists && access(path, W_OK) != 0)
    return fail_write(path, error);
  /* A link stays a link: its target is what gets replaced. */
  char *const target = exists && !is_stream(path) ? realpath(path, NULL) : NULL;
  *file = (output_file){.path = target ? target : format("%s", path)};
  if (!is_stream(path))
    file->temporary = format("%s.%ld.tmp", file->path, (long)getpid());
  file->stream = fopen(file->temporary ? file->temporary : path, "we");
  if (file->stream)
    return true;
  fail_write(path, error);
  output_discard(file);
  return false;
}

bool output_commit(output_file *file, wm_error *error) {
  bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
  ok = fclose(file->stream) == 0 && ok;
  file->stream = NULL;
  ok = ok && (!file->temporary || rename(file->temporary, file->path) == 0);
  if (!ok)
    fail_write(file->path, error);
  output_discard(file);
  return ok;
}

void output_discard(output_file *file) {
  if (file->stream)
    fclose(file->stream);
  if (file->temporary)
    unlink(file->temporary);
  free(file->temporary);
  free(file->path);
  *file = (output_file){0};
}

bool write_text(const char *path, const char *text, wm_error *error) {
  output_file file;
  if (!output_open(&file, path, error))
    return false;
  fputs(text, file.stream);
  return output_commit(&file, error);
}

bool make_folders(const char *path, wm_error *error) {
  char *const partial = format("%s/", path);
  bool ok = true;
  for (char *slash = strchr(partial + 1, '/'); ok && slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    ok = mkdir(partial, 0777) == 0 || errno == EEXIST;
    *slash = '/';
  }
  if (!ok || access(partial, W_OK) != 0)
    ok = fail_write(path, error);
  free(partial);
  return ok;
}
