# Stacks of threads that wait for work. Patterns match a whole name, with each '/' read as '.'.
# A task that is blocked, sleeping or reading is not idle.
idle:
  - frame: (?:java\.util\.concurrent\.)?(?:ThreadPoolExecutor\.getTask|ForkJoinPool\.awaitWork)\b.*
