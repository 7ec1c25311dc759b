#ifndef WARPMARK_HARNESS_TOOL_H
#define WARPMARK_HARNESS_TOOL_H

/* A tool that this process runs under. Such tools may serialise launches, which would stall the
 * gate, they hold CUPTI, and they make anything slow. */
typedef enum {
  TOOL_NONE,
  TOOL_SANITIZER,
  TOOL_NSIGHT_COMPUTE,
  TOOL_NSIGHT_SYSTEMS,
  TOOL_OTHER
} tool;

tool attached_tool(void);
const char *tool_name(tool which);

#endif
