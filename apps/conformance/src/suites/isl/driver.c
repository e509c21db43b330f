/* Reads lines of "operation TAB first TAB second TAB claim". For each it prints whether isl's result equals the
 * claim, a tab, and isl's result. Sets are handled as relations with an empty domain. */
#define _POSIX_C_SOURCE 200809L
#include <isl/ctx.h>
#include <isl/options.h>
#include <isl/union_map.h>
#include <isl/union_set.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_OPERATIONS 300000

static isl_union_map *evaluate(const char *name, isl_union_map *a, isl_union_map *b) {
  if (!strcmp(name, "union")) return isl_union_map_union(a, b);
  if (!strcmp(name, "intersect")) return isl_union_map_intersect(a, b);
  if (!strcmp(name, "subtract")) return isl_union_map_subtract(a, b);
  if (!strcmp(name, "compose")) return isl_union_map_apply_range(a, b);
  if (!strcmp(name, "order")) return isl_union_map_lex_lt_union_map(a, b);
  isl_union_map_free(b);
  if (!strcmp(name, "inverse")) return isl_union_map_reverse(a);
  if (!strcmp(name, "lexmin")) return isl_union_map_lexmin(a);
  if (!strcmp(name, "lexmax")) return isl_union_map_lexmax(a);
  if (!strcmp(name, "domain")) return isl_union_map_from_range(isl_union_map_domain(a));
  if (!strcmp(name, "range")) return isl_union_map_from_range(isl_union_map_range(a));
  if (!strcmp(name, "deltas")) return isl_union_map_from_range(isl_union_map_deltas(a));
  return a; /* "read" */
}

int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    isl_ctx *context = isl_ctx_alloc();
    isl_options_set_on_error(context, ISL_ON_ERROR_CONTINUE);
    isl_ctx_set_max_operations(context, MOST_OPERATIONS);
    const char *name = strtok(line, "\t");
    isl_union_map *first = isl_union_map_read_from_str(context, strtok(NULL, "\t"));
    isl_union_map *second = isl_union_map_read_from_str(context, strtok(NULL, "\t"));
    isl_union_map *claim = isl_union_map_read_from_str(context, strtok(NULL, "\n"));
    isl_union_map *result = evaluate(name, first, second);
    char *text = isl_union_map_to_str(result);
    isl_bool equal = isl_union_map_is_equal(result, claim);
    int gaveUp = isl_ctx_last_error(context) == isl_error_quota;
    const char *verdict = equal > 0 ? "equal" : gaveUp ? "gave up" : equal < 0 ? "error" : "different";
    printf("%s\t%s\n", verdict, text ? text : "");
    free(text);
    isl_union_map_free(result);
    isl_union_map_free(claim);
    isl_ctx_free(context);
  }
  free(line);
  return 0;
}
