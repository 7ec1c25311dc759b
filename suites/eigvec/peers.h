/* The hooks of the eigvec family's peers. */
#ifndef WARPMARK_SUITES_EIGVEC_PEERS_H
#define WARPMARK_SUITES_EIGVEC_PEERS_H

#include "suites/eigen/peers.h"

#ifdef __cplusplus
extern "C" {
#endif

const char *lapack_vectors_unsupported(const wm_task *task);
size_t lapack_vectors_bytes(const wm_task *task);
int lapack_vectors_set_up(wm_task *task);
int lapack_vectors_run(const wm_task *task);

const char *cusolver_vectors_unsupported(const wm_task *task);
size_t cusolver_vectors_bytes(const wm_task *task);
int cusolver_vectors_run(const wm_task *task);

#ifdef __cplusplus
}
#endif
#endif
