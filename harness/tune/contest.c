/* The order of a tuning: a search on each case, then fresh rounds for the leaders of a variant. */
#include <math.h>
#include <stdlib.h>

#include "harness/run/progress.h"
#include "harness/tune/tuning.h"

/* The leaders of one case, and the settings that are timed on every case of a variant. */
enum { OWN_FINALISTS = 4, MOST_SHARED_FINALISTS = 10 };
enum { FEWEST_FINAL_ROUNDS = 3, MOST_SEARCHES = 3 };
/* A setting that is this much slower than the best so far gets only two samples. */
static const double SLOW_RATIO = 1.25;

typedef struct {
  session *work;
  tuned_variant *group;
} contest;

/* The time of one round. It is infinite for a wrong setting, and NaN for one that was skipped. */
static double time_setting(const contest *self, tuned_case *own, uint32_t setting, double slow_us) {
  if (is_rejected(self->group, setting))
    return HUGE_VAL;
  case_spec spec = *own->spec;
  spec.setting = setting;
  result_case result =
      session_try(self->work, &spec, (attempt){&self->work->worker, .slow_us = slow_us});
  if (has_failed(&result)) {
    result.reproduce = case_command(&self->work->settings, &spec, "");
    reject(self->group, setting, result);
    return HUGE_VAL;
  }
  if (result.status == STATUS_SKIP)
    set_text(&own->skip_reason, result.reason);
  const double us = result.status == STATUS_PASS ? result.time.median_us : (double)NAN;
  case_free(&result);
  return us;
}

/* The same, once for each case and setting. One that passes becomes a candidate. */
static double try_setting(const contest *self, tuned_case *own, uint32_t setting, double slow_us) {
  const candidate *const known = find_candidate(own, setting);
  if (known)
    return known->search_us;
  const bool is_new = !is_rejected(self->group, setting);
  const double us = time_setting(self, own, setting, slow_us);
  own->tried += is_new && !isnan(us);
  if (isfinite(us)) {
    own->candidates = grow(own->candidates, own->candidate_count, sizeof *own->candidates);
    own->candidates[own->candidate_count++] = (candidate){.setting = setting, .search_us = us};
  }
  return us;
}

static bool may_win(const tuned_variant *group, uint32_t setting) {
  return is_allowed(group, setting) && !is_rejected(group, setting);
}

/* The fastest in the search that may win, and is not yet a finalist. NULL if there is none. */
static candidate *next_leader(const tuned_variant *group, const tuned_case *own) {
  candidate *best = NULL;
  for (size_t i = 0; i < own->candidate_count; i++) {
    candidate *const next = &own->candidates[i];
    if (!next->is_finalist && (!best || next->search_us < best->search_us) &&
        may_win(group, next->setting))
      best = next;
  }
  return best;
}

/* ---- The search on one case ---- */

static void run_search(const contest *self, tuned_case *own, search_state *search,
                       double deadline_s) {
  char *const id = id_of(own->spec, &self->work->cases.input);
  progress shown = progress_start(search->point_count);
  size_t point = 0;
  while (session_goes_on(self->work) && !own->out_of_time && search_next(search, &point)) {
    progress_show(&shown, search->visit_count + search->ruled_out, id);
    const candidate *const best = next_leader(self->group, own);
    const double us = try_setting(self, own, setting_at(self->group, point),
                                  best ? SLOW_RATIO * best->search_us : 0);
    if (isnan(us))
      search_rule_out(search);
    else
      search_report(search, point, us);
    own->out_of_time = !search->exhaustive && now_s() > deadline_s;
  }
  progress_clear(&shown);
  free(id);
}

/* Checks the leaders on the edge sizes until one passes. Returns whether the first one did. */
static bool confirm_leader(const contest *self, const tuned_case *own) {
  bool first = true;
  for (const candidate *leader = next_leader(self->group, own);
       leader && session_goes_on(self->work) &&
       !passes_edges(self->work, self->group, leader->setting);
       leader = next_leader(self->group, own))
    first = false;
  return first;
}

/* One disturbed try can keep the best setting from the finals. The leader in its place is most
 * likely next to it, so the leader's neighbours get a second try, with all its samples. */
static void retry_neighbours(const contest *self, tuned_case *own, const search_state *search) {
  size_t points[2 * WM_MAX_KNOBS];
  const size_t count = neighbours_of_fastest(search, points);
  for (size_t i = 0; i < count; i++) {
    candidate *const tried = find_candidate(own, setting_at(self->group, points[i]));
    if (tried)
      tried->search_us = fmin(tried->search_us, time_setting(self, own, tried->setting, 0));
  }
}

/* If the leaders are wrong at the edges, the search has been in the wrong valley, and goes on.
 * Returns the time that it took, without those checks. */
static double search_case(const contest *self, tuned_case *own, bool exhaustive, double budget_s) {
  /* Each case samples other settings, and their leaders meet in the final rounds. */
  const uint64_t seed =
      wm_random(self->work->settings.worker.seed, (uint64_t)(own - self->group->cases));
  search_state search = search_start(&self->group->grid, exhaustive, seed);
  double spent_s = 0;
  try_setting(self, own, DEFAULT_SETTING, 0);
  for (int pass = 0; pass < MOST_SEARCHES; pass++) {
    const double start_s = now_s();
    run_search(self, own, &search, start_s + budget_s - spent_s);
    spent_s += now_s() - start_s;
    if (confirm_leader(self, own))
      break;
    for (size_t i = 0; i < search.visit_count; i++)
      if (is_rejected(self->group, setting_at(self->group, search.visits[i].point)))
        search.visits[i].us = HUGE_VAL;
    search_extend(&search);
  }
  retry_neighbours(self, own, &search);
  search_free(&search);
  return spent_s;
}

/* ---- The final rounds ---- */

typedef double time_function(const tuned_case *own, uint32_t setting);

static double search_time_us(const tuned_case *own, uint32_t setting) {
  const candidate *const found = find_candidate(own, setting);
  return found ? found->search_us : (double)NAN;
}

/* Finds the setting that may win and has the least product of its times on these cases. A case on
 * which nothing ran has no say. */
static bool find_best(const tuned_variant *group, const tuned_case *cases, size_t count,
                      time_function *time_of, uint32_t *best) {
  while (count > 1 && cases->candidate_count == 0) {
    cases++;
    count--;
  }
  double least = HUGE_VAL;
  for (size_t i = 0; i < cases->candidate_count; i++) {
    const uint32_t setting = cases->candidates[i].setting;
    double score = 0;
    for (size_t k = 0; k < count; k++)
      score += cases[k].candidate_count ? log(time_of(&cases[k], setting)) : 0;
    if (score < least && may_win(group, setting)) {
      least = score;
      *best = setting;
    }
  }
  return least < HUGE_VAL;
}

static void share_finalist(const contest *self, uint32_t setting) {
  for (size_t i = 0; i < self->group->case_count; i++) {
    tuned_case *const own = &self->group->cases[i];
    try_setting(self, own, setting, 0);
    candidate *const passed = find_candidate(own, setting);
    if (passed)
      passed->is_finalist = true;
  }
}

/* The best single setting is among these: the default, the best of those that every search came to,
 * and the leaders of cases from all over the plan. */
static void choose_shared_finalists(const contest *self) {
  const tuned_variant *const group = self->group;
  uint32_t shared[MOST_SHARED_FINALISTS + 2] = {DEFAULT_SETTING};
  size_t count = 1;
  count += find_best(group, group->cases, group->case_count, search_time_us, &shared[count]);
  const size_t stride = ceil_div(group->case_count, MOST_SHARED_FINALISTS);
  for (size_t i = 0; i < group->case_count; i += stride)
    count += find_best(group, &group->cases[i], 1, search_time_us, &shared[count]);
  for (size_t i = 0; i < count; i++)
    share_finalist(self, shared[i]);
}

/* Returns whether any case that lacks a winner had more leaders. */
static bool choose_own_finalists(const tuned_variant *group) {
  bool chosen = false;
  for (size_t i = 0; i < group->case_count; i++)
    for (int place = 0; !group->cases[i].has_winner && place < OWN_FINALISTS; place++) {
      candidate *const leader = next_leader(group, &group->cases[i]);
      if (leader)
        leader->is_finalist = true;
      chosen |= leader != NULL;
    }
  return chosen;
}

/* Each round has a fresh worker, and times all the finalists side by side. */
static void run_final_round(const contest *self, size_t round) {
  remote_rest(&self->work->worker);
  for (size_t i = 0; i < self->group->case_count; i++) {
    tuned_case *const own = &self->group->cases[i];
    for (size_t k = 0; k < own->candidate_count; k++) {
      candidate *const next = &own->candidates[k];
      if (!next->is_finalist || next->final_us.count > round)
        continue;
      const double us = time_setting(self, own, next->setting, 0);
      if (isfinite(us))
        append_value(&next->final_us, us);
    }
  }
}

static bool find_verified(const contest *self, const tuned_case *cases, size_t count,
                          uint32_t *best) {
  while (session_goes_on(self->work) && find_best(self->group, cases, count, final_time_us, best))
    if (passes_edges(self->work, self->group, *best))
      return true;
  return false;
}

static void hold_finals(const contest *self) {
  tuned_variant *const group = self->group;
  const size_t rounds = max_u64(self->work->cases.rounds, FEWEST_FINAL_ROUNDS);
  choose_shared_finalists(self);
  choose_own_finalists(group);
  do {
    for (size_t round = 0; round < rounds; round++)
      run_final_round(self, round);
    for (tuned_case *own = group->cases; own < group->cases + group->case_count; own++)
      own->has_winner = find_verified(self, own, 1, &own->winner);
  } while (session_goes_on(self->work) && choose_own_finalists(group));
  group->has_single = find_verified(self, group->cases, group->case_count, &group->single);
}

void tuning_run(tuning *self) {
  for (size_t i = 0; i < self->variant_count; i++) {
    tuned_variant *const group = &self->variants[i];
    const contest held = {self->work, group};
    /* Each case has an equal share of what the earlier ones have left. */
    for (tuned_case *own = group->cases; own < group->cases + group->case_count; own++)
      self->budget_s -=
          search_case(&held, own, self->exhaustive, self->budget_s / (double)self->cases_left--);
    hold_finals(&held);
    for (tuned_case *own = group->cases; own < group->cases + group->case_count; own++)
      own->spec->setting = own->has_winner ? own->winner : DEFAULT_SETTING;
  }
}
