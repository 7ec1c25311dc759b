#include "harness/run/environment.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/utsname.h>
#include <time.h>

#include "build_info.h"
#include "harness/process.h"
#include "harness/tool.h"
#include "support/text.h"

static char *cpu_name(void) {
  static const char LABEL[] = "model name";
  char *name = NULL, line[256];
  FILE *const file = fopen("/proc/cpuinfo", "r");
  while (file && !name && fgets(line, sizeof line, file))
    if (strncmp(line, LABEL, strlen(LABEL)) == 0 && strchr(line, ':'))
      name = format("%s", trim(strchr(line, ':') + 1));
  if (file)
    fclose(file);
  struct utsname system;
  return name ? name : format("%s CPU", uname(&system) == 0 ? system.machine : "unknown");
}

/* Outside a repository the commit is empty. */
static void add_commit(cJSON *run, const char *given) {
  static const char *const HEAD[] = {"git", "rev-parse", "--verify", "--quiet", "HEAD", NULL};
  static const char *const CHANGES[] = {"git",         "--no-optional-locks",  "status",
                                        "--porcelain", "--untracked-files=no", NULL};
  wm_error head, changes;
  const bool known = !given && run_program(HEAD, NULL, &head) == 0;
  const char *const commit = known ? trim(head.text) : "";
  cJSON_AddStringToObject(run, "commit", given ? given : commit);
  cJSON_AddBoolToObject(run, "dirty",
                        known && run_program(CHANGES, NULL, &changes) == 0 && *changes.text);
}

static void add_command(cJSON *run, const options *given) {
  char *command = NULL;
  size_t size = 0;
  FILE *const out = must(open_memstream(&command, &size));
  for (int i = 0; i < given->argc; i++) {
    fputs(i ? " " : "", out);
    print_shell_word(out, given->argv[i]);
  }
  fclose(out);
  cJSON_AddStringToObject(run, "command", command);
  free(command);
}

void describe_environment(cJSON *run, const options *given, const cJSON *hello) {
  char started[32];
  struct tm utc;
  const time_t now = time(NULL);
  strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
  cJSON_AddStringToObject(run, "started", started);
  add_commit(run, given->commit);
  cJSON_AddBoolToObject(run, "complete", false);
  json_add_whole(run, "seed", given->seed);
  cJSON_AddStringToObject(run, "version", WM_VERSION);
  add_command(run, given);
  cJSON_AddStringToObject(run, "cache", strcasecmp(given->cache, "cold") == 0 ? "cold" : "warm");
  if (attached_tool())
    cJSON_AddStringToObject(run, "profiler", tool_name(attached_tool()));

  char *const cpu = cpu_name();
  const cJSON *const from_worker = cJSON_GetObjectItem(hello, "run");
  for (const cJSON *item = from_worker ? from_worker->child : NULL; item; item = item->next)
    cJSON_AddItemToObject(run, item->string, cJSON_Duplicate(item, true));
  if (!from_worker) {
    cJSON *const device = cJSON_AddObjectToObject(run, "device");
    cJSON_AddStringToObject(device, "name", cpu);
    cJSON_AddBoolToObject(device, "gpu", false);
  }
  cJSON_AddStringToObject(run, "cpu", cpu);
  free(cpu);
  cJSON_AddNumberToObject(run, "cpu_threads", omp_get_max_threads());
  cJSON_AddStringToObject(run, "compiler", BUILD_COMPILER);
  cJSON_AddStringToObject(run, "c_flags", BUILD_C_FLAGS);
  cJSON_AddStringToObject(run, "cuda_flags", BUILD_CUDA_FLAGS);
}
