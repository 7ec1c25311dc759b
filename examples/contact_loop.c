/* A simulation loop whose contact step is replayed from a graph while the count changes. The two
 * lists swap roles each step, so there are two graphs. */
#include <warpmark/contacts.h>

#include "common.h"

enum { CAPACITY = 5000 };

int main(void) {
  static wm_contact contacts[CAPACITY];
  for (uint32_t i = 0; i < CAPACITY; i++)
    contacts[i] =
        (wm_contact){.shape = i, .force = 2, .threshold = 60, .a = i / 4, .b = WM_STATIC_BODY};

  cudaStream_t stream = NULL;
  CHECK(cudaStreamCreate(&stream));
  const float dt = 1.0F / 60;
  const wm_contacts_hint hint = {.highest_body = CAPACITY / 4};
  const wm_workspace workspace =
      new_workspace(wm_contacts_workspace_bytes(WM_TUNED, CAPACITY), stream);
  wm_contact *const lists[2] = {on_device(NULL, sizeof contacts), on_device(NULL, sizeof contacts)};
  uint64_t *const counts =
      on_device(NULL, 3 * sizeof *counts); /* of the two lists, then of the contacts */
  wm_contacts_args args = {.capacity = CAPACITY,
                           .hint = &hint,
                           .dt = on_device(&dt, sizeof dt),
                           .contacts = on_device(contacts, sizeof contacts),
                           .contact_count = &counts[2],
                           .events = on_device(NULL, 2 * sizeof contacts),
                           .counts = on_device(NULL, sizeof(wm_contact_counts))};

  cudaGraphExec_t steps[2];
  for (int side = 0; side < 2; side++) {
    args.previous = lists[side];
    args.previous_count = &counts[side];
    args.exceeded = lists[1 - side];
    args.exceeded_count = &counts[1 - side];
    cudaGraph_t graph = NULL;
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(wm_contacts(WM_TUNED, &args, workspace, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&steps[side], graph, 0));
  }

  static const uint64_t TOUCHING[] = {2000, 5000, 4000, 1000};
  for (int step = 0; step < 4; step++) {
    /* An engine's narrow phase would write the contacts and their count on the device. */
    CHECK(cudaMemcpyAsync(&counts[2], &TOUCHING[step], sizeof *counts, cudaMemcpyDefault, stream));
    CHECK(cudaGraphLaunch(steps[step % 2], stream));
    wm_contact_counts events;
    CHECK(cudaMemcpy(&events, args.counts, sizeof events, cudaMemcpyDefault));
    CHECK(events.status);
    printf("step %d: %ju contacts; %ju lost, %ju found, %ju persisting\n", step,
           (uintmax_t)TOUCHING[step], (uintmax_t)events.lost, (uintmax_t)events.found,
           (uintmax_t)events.persisting);
  }
  return 0;
}
