#include "harness/protocol.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

bool send_message(int socket, const cJSON *message) {
  char *const line = must(cJSON_PrintUnformatted(message));
  const size_t length = strlen(line) + 1;
  line[length - 1] = '\n';
  size_t sent = 0;
  while (sent < length) {
    const ssize_t step = send(socket, line + sent, length - sent, MSG_NOSIGNAL);
    if (step < 0 && errno != EINTR)
      break;
    sent += step > 0 ? (size_t)step : 0;
  }
  free(line);
  return sent == length;
}
