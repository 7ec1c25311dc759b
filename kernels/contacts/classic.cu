// The threshold stream after PhysX: composed.cuh over the classic primitives, sorting by b and then
// by a. Bound by its dozens of launches at small sizes, and by the sort's 32 blocks at large ones.
#include <algorithm>

#include "kernels/contacts/composed.cuh"

namespace wm {
namespace {

struct Classic {
  static constexpr bool SORTS_ONCE = false;

  static size_t workspace_bytes(uint64_t n) {
    return std::max({wm_sort_workspace_bytes(WM_CLASSIC, WM_U64, n),
                     wm_scan_workspace_bytes(WM_CLASSIC, WM_U32, 3 * n + 1),
                     wm_segsum_workspace_bytes(WM_CLASSIC, n),
                     wm_compact_workspace_bytes(WM_CLASSIC, n)});
  }
  static wm_status run(const wm_sort_args &args, wm_workspace workspace, wm_stream stream) {
    return wm_sort(WM_CLASSIC, &args, workspace, stream);
  }
  static wm_status run(const wm_scan_args &args, wm_workspace workspace, wm_stream stream) {
    return wm_scan(WM_CLASSIC, &args, workspace, stream);
  }
  static wm_status run(const wm_segsum_args &args, wm_workspace workspace, wm_stream stream) {
    return wm_segsum(WM_CLASSIC, &args, workspace, stream);
  }
  static wm_status run(const wm_compact_args &args, wm_workspace workspace, wm_stream stream) {
    return wm_compact(WM_CLASSIC, &args, workspace, stream);
  }
};

} // namespace

const Algorithm<wm_contacts_args> CONTACTS_CLASSIC = {composed_bytes<Classic>,
                                                      run_composed<Classic>};

} // namespace wm
