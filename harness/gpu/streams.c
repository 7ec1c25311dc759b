/* Finds work that is not ordered by the caller's stream. One call is queued behind the gate, and
 * whatever touches the case's memory while the gate is shut, or after the stream has finished, ran
 * on another stream. */
#include "harness/gpu/internal.h"

/* How long stray work gets to show itself. The card measures it, so that it also holds when other
 * processes have the card for most of the time. */
enum { HOLD_NS = 300000 };

/* Doing it twice gives the bytes back. */
static void scramble_all(const stream_probe *probe) {
  launch_scramble(probe->written, probe->written_count, card.stream);
  launch_scramble(probe->inputs, probe->input_count, card.stream);
}

stream_use probe_streams(const job *work, const stream_probe *probe) {
  enum { AT_START, BEFORE_CALL, AFTER_CALL, AT_END };
  work->reset(work->context);
  if (probe->scrambled)
    scramble_all(probe);
  queue_digest(probe->written, probe->written_count, AT_START);
  note(cudaStreamSynchronize(card.stream));

  close_gate(probe->patient);
  launch_spin(HOLD_NS, card.stream);
  queue_digest(probe->written, probe->written_count, BEFORE_CALL);
  if (probe->scrambled) {
    scramble_all(probe);
    spoil_shared_memory();
  }
  work->call(work->context);
  queue_digest(probe->written, probe->written_count, AFTER_CALL);
  open_gate();
  note(cudaDeviceSynchronize());
  queue_digest(probe->written, probe->written_count, AT_END);

  uint64_t digests[DIGEST_SLOTS] = {0};
  read_digests(digests);
  return (stream_use){.early = digests[BEFORE_CALL] != digests[AT_START],
                      .late = digests[AFTER_CALL] != digests[AT_END],
                      .synchronises = gate_gave_up()};
}
