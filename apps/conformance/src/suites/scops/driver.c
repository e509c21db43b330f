/* Reads lines of ten tab-separated relations: schedule, reads, certain writes, uncertain writes, and then the claimed
 * flow, anti and output dependences, first memory-based and then value-based. Prints one letter for each claim:
 * y if it equals what isl computes, n if not, and e if isl cannot read the line. */
#define _POSIX_C_SOURCE 200809L
#include <isl/ctx.h>
#include <isl/flow.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/space.h>
#include <isl/union_map.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COPY isl_union_map_copy

static isl_stat add_negated(isl_map *map, void *result) {
  isl_union_map **all = result;
  *all = isl_union_map_add_map(*all, isl_map_neg(map));
  return isl_stat_ok;
}

/* From the writes to the later sinks that touch their element. Only a certain write hides those before it. */
static isl_union_map *reaching(isl_union_map *sinks, isl_union_map *certain, isl_union_map *uncertain,
                               isl_union_map *schedule, int hides) {
  isl_union_access_info *info = isl_union_access_info_from_sink(COPY(sinks));
  if (hides) info = isl_union_access_info_set_must_source(info, COPY(certain));
  info = isl_union_access_info_set_may_source(info, hides ? COPY(uncertain) : isl_union_map_union(COPY(certain), COPY(uncertain)));
  isl_union_flow *flow = isl_union_access_info_compute_flow(isl_union_access_info_set_schedule_map(info, COPY(schedule)));
  isl_union_map *pairs = isl_union_flow_get_may_dependence(flow);
  isl_union_flow_free(flow);
  return pairs;
}

int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  isl_ctx *context = isl_ctx_alloc();
  isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
  while (getline(&line, &capacity, stdin) > 0) {
    isl_union_map *field[10];
    for (int k = 0; k < 10; k++) field[k] = isl_union_map_read_from_str(context, strtok(k ? NULL : line, "\t\n"));
    isl_union_map *schedule = field[0], *reads = field[1], *certain = field[2], *uncertain = field[3];
    isl_union_map *writes = isl_union_map_union(COPY(certain), COPY(uncertain));
    isl_union_map *backwards = isl_union_map_empty(isl_union_map_get_space(schedule));
    isl_union_map_foreach_map(schedule, add_negated, &backwards);
    for (int claim = 0; claim < 6; claim++) {
      int kind = claim % 3, hides = claim / 3;
      isl_union_map *pairs = reaching(kind == 2 ? writes : reads, certain, uncertain, kind == 1 ? backwards : schedule, hides);
      if (kind == 1) pairs = isl_union_map_reverse(pairs);
      putchar("eny"[1 + isl_union_map_is_equal(pairs, field[4 + claim])]);
      isl_union_map_free(pairs);
    }
    putchar('\n');
    for (int k = 0; k < 10; k++) isl_union_map_free(field[k]);
    isl_union_map_free(writes);
    isl_union_map_free(backwards);
  }
  return 0;
}
