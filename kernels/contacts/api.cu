#include "kernels/contacts/contacts.cuh"

static const wm::Algorithms<wm_contacts_args> CONTACTS = {
    "contacts", {&wm::CONTACTS_CLASSIC, &wm::CONTACTS_TUNED}};

static bool valid(const wm_contacts_args &args) {
  return args.dt && args.contact_count && args.previous_count && args.exceeded_count &&
         args.counts && args.exceeded_count != args.previous_count &&
         (args.capacity == 0 || (args.contacts && args.previous && args.exceeded && args.events &&
                                 args.exceeded != args.previous && args.exceeded != args.contacts));
}

size_t wm_contacts_workspace_bytes(wm_algorithm algorithm, uint64_t max_capacity) {
  wm_contacts_args largest{};
  largest.capacity = max_capacity;
  return CONTACTS.workspace_bytes(algorithm, largest);
}

wm_status wm_contacts(wm_algorithm algorithm, const wm_contacts_args *args, wm_workspace workspace,
                      wm_stream stream) {
  if (!args || !valid(*args))
    return WM_ERROR_ARGUMENT;
  if (args->capacity > WM_CONTACTS_MAX_CAPACITY)
    return WM_ERROR_LIMIT;
  return CONTACTS.run(algorithm, *args, workspace, stream);
}
